import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, stop } from "./shell.js";

/**
 * Writes the files of js/generated that have changed. With --check it fails on the first instead.
 * @param {Record<string, string | Buffer>} files
 */
export function writeGenerated(files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, "js/generated", name);
    if (existsSync(path) && readFileSync(path).equals(Buffer.from(content))) continue;
    if (process.argv.includes("--check"))
      stop(`js/generated/${name} is out of date. Run npm run build:core and commit it.`);
    writeFileSync(path, content);
  }
}
