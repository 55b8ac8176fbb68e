import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./shell.js";

/**
 * Installs a folder's npm packages, unless they are there and newer than its lock file.
 * @param {string} folder Relative to the project's root.
 */
export function installPackages(folder = ".") {
  const cwd = join(root, folder);
  const installed = join(cwd, "node_modules/.package-lock.json");
  const locked = statSync(join(cwd, "package-lock.json")).mtimeMs;
  // npm reports on stderr, which leaves stdout to the program that runs next.
  if (!existsSync(installed) || statSync(installed).mtimeMs < locked - 2000) {
    run("npm", ["ci", "--no-audit", "--no-fund"], { cwd, stdio: ["ignore", 2, 2] });
  }
}
