import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const tsc = fileURLToPath(new URL("../../node_modules/typescript/bin/tsc", import.meta.url));

/** `configuration` is the URL of a tsconfig file. */
export function assertCompiles(configuration) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, "-p", fileURLToPath(configuration)], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
}
