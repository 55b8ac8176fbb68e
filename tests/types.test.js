import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const tsc = fileURLToPath(new URL("../node_modules/typescript/bin/tsc", import.meta.url));

// "bare" has neither DOM nor Node types. Only "node" uses schema libraries and the official clients,
// and skips checking their declarations; the other three check ours.
for (const configuration of ["node16-bare", "bundler-bare", "node16-node", "bundler-dom"]) {
  test(`right code compiles and wrong code does not: ${configuration}`, () => {
    const project = fileURLToPath(new URL(`types/tsconfig.${configuration}.json`, import.meta.url));
    const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, "-p", project], {
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout + stderr);
  });
}
