import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.js";

/**
 * @param {string} folder
 * @returns {string[]}
 */
const walk = (folder) =>
  readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules")
    .flatMap((entry) => (entry.isDirectory() ? walk(`${folder}/${entry.name}`) : `${folder}/${entry.name}`));

/**
 * The project's files under some folders, relative to its root, in a stable order.
 * @param {string[]} folders
 * @param {RegExp} pattern
 */
export const filesIn = (folders, pattern) =>
  folders
    .flatMap(walk)
    .filter((file) => pattern.test(file))
    .sort();

/** A hash of all that js/generated is built from. */
export function sourcesHash() {
  const hash = createHash("sha256");
  const recipes = ["CMakeLists.txt", "scripts/build-core.js", "scripts/derive.js"];
  for (const file of [...filesIn(["src", "bindings"], /\.(cpp|hpp|js|cmake)$/), ...recipes]) {
    hash.update(`${file}\0${readFileSync(join(root, file), "utf8")}\0`);
  }
  return hash.digest("hex");
}
