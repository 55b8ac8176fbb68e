/** @import { Heat, Measure } from "../types.js" */
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { inBench, ServerProcess, scratch } from "../links/process.js";
import { start as startServer } from "../links/start.js";
import { bundle as bundleWorker } from "../links/workerd.js";
import { medianWithin } from "./median.js";
import { check } from "./rate.js";

/** Runs a program that prints one number. @param {Heat} heat @param {string[]} args */
async function reading({ node }, ...args) {
  const program = new ServerProcess(node.path, [...node.flags, ...args]);
  const line = await program.firstLine(undefined, 120);
  await program.ended;
  return Number(line);
}

/** @type {Measure} */
export const start = {
  unit: "ms",
  async enter(contender, heat) {
    const once = async () => {
      const before = performance.now();
      const link = await startServer(contender, heat);
      await check(link, contender, heat, 0);
      const elapsed = performance.now() - before;
      await link.process.stop();
      return elapsed;
    };
    return { sample: (seconds) => medianWithin(seconds, once) };
  },
};

/** @type {Measure} */
export const firstImport = {
  unit: "ms",
  async enter(_, heat) {
    const cwd = mkdtempSync(join(scratch, "project-"));
    const npm = (/** @type {string[]} */ ...args) =>
      execFileSync("npm", args, { cwd, encoding: "utf8", stdio: "pipe" });
    writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
    npm("install", "--prefer-offline", `./${npm("pack", "--silent", inBench("..")).trim()}`);
    const program = join(cwd, "first-read.js");
    copyFileSync(inBench("measures/programs/first-read.js"), program);
    return { sample: (seconds) => medianWithin(seconds, () => reading(heat, program)) };
  },
};

/** @param {"reply" | "requests"} load @returns {Measure} */
export const wasmMemory = (load) => ({
  unit: "MiB",
  exact: true,
  enter: async (_, heat) => ({
    sample: () => reading(heat, inBench("measures/programs/wasm-memory.js"), load),
  }),
});

/** @type {Measure} */
export const bundle = {
  unit: "kB",
  exact: true,
  async enter({ id }) {
    const files = await bundleWorker(`export { default } from "./measures/programs/worker-${id}.js";`);
    const bytes = files.reduce((sum, { contents }) => sum + gzipSync(contents, { level: 9 }).length, 0);
    return { sample: async () => bytes / 1000 };
  },
};
