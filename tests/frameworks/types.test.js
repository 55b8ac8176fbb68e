import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("a server mounts in TypeScript as the docs show, with each framework's own types", () => {
  const tsc = pathOf("../../node_modules/typescript/bin/tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, "-p", pathOf("tsconfig.json")], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
});
