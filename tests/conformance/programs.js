// Starts the server under test, and runs the official tools against it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually } from "../support/server.js";

export const toolsFolder = join(import.meta.dirname, "tools/node_modules");

function start(node, args, env) {
  const child = spawn(node, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  const program = { child, stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (program[name] += text));
  return program;
}

/** Serves until the test ends. `file` is relative to this folder. */
export async function serve(t, file) {
  const program = start(process.execPath, [join(import.meta.dirname, file)], { PORT: "0" });
  t.after(() => program.child.kill());
  program.url = await eventually(() => {
    assert.equal(program.child.exitCode, null, program.stderr);
    return program.stdout.match(/http:\S+\/mcp/)?.[0];
  });
  return program;
}

/** The tools need a newer Node than the library does. */
export async function runTool(name, args, env) {
  const program = start(
    process.env.NEWEST_NODE ?? process.execPath,
    [join(toolsFolder, ".bin", name), ...args],
    env,
  );
  [program.status] = await once(program.child, "close");
  return program;
}

export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "keelmcp-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
