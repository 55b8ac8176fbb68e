// Runs the fuzzers in build/native. Without `--seconds`, each makes a fixed number of runs from its seeds.
// See docs/fuzzing.md.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root, run, stop } from "./shell.js";
import { configure, useToolchain } from "./toolchain.js";

/** Each target in tests/fuzz, and the runs that take it a few seconds. */
const BRIEF_RUNS = { codecs: 20_000, engine: 4000, framing: 10_000, headers: 8000, uri: 6000 };
const USAGE = `Usage: npm run fuzz -- [--seconds N] [${Object.keys(BRIEF_RUNS).join(" | ")}]...`;

function readArguments() {
  try {
    return parseArgs({
      options: { seconds: { type: "string" }, build: { type: "boolean" } },
      allowPositionals: true,
    });
  } catch (error) {
    return stop(`${/** @type {Error} */ (error).message}\n${USAGE}`);
  }
}

/**
 * @param {string} target
 * @param {string | undefined} seconds
 * @param {NodeJS.ProcessEnv} env
 */
function fuzz(target, seconds, env) {
  const program = join(root, "build/native", `fuzz_${target}`);
  if (!existsSync(program)) stop(`${program} is missing. \`npm run fuzz\` builds it.`);
  // A long run goes on from the last one's corpus. A brief one starts from the seeds alone.
  const corpus = join("build/fuzz", seconds ? target : "brief");
  if (!seconds) rmSync(join(root, corpus), { recursive: true, force: true });
  mkdirSync(join(root, corpus), { recursive: true });
  // Traced comparisons would bring addresses into a brief run's inputs.
  const extent = seconds
    ? [`-max_total_time=${seconds}`, "-entropic_scale_per_exec_time=1", "-print_final_stats=1"]
    : [
        `-runs=${BRIEF_RUNS[/** @type {keyof typeof BRIEF_RUNS} */ (target)]}`,
        "-seed=1",
        "-use_cmp=0",
        "-verbosity=0",
      ];
  const options = [
    "-dict=tests/fuzz/words.dict",
    "-max_len=2048",
    "-timeout=25",
    "-reload=0",
    "-print_funcs=0",
  ];
  console.log(`Fuzzing ${target}`);
  run(
    program,
    [...extent, ...options, `-artifact_prefix=build/fuzz/${target}-`, corpus, `tests/fuzz/seeds/${target}`],
    { env },
  );
}

const { values, positionals } = readArguments();
const targets = positionals.length > 0 ? positionals : Object.keys(BRIEF_RUNS);
const unknown = targets.find((target) => !Object.hasOwn(BRIEF_RUNS, target));
if (unknown !== undefined) stop(`There is no fuzz target "${unknown}".\n${USAGE}`);
if (values.seconds !== undefined && !/^[1-9]\d{0,8}$/.test(values.seconds))
  stop(`--seconds must be a whole number from 1.\n${USAGE}`);

const env = useToolchain();
if (values.build) {
  const programs = targets.map((target) => `fuzz_${target}`);
  run("cmake", ["--build", configure("native", env), "--target", ...programs], { env });
}
for (const target of targets) fuzz(target, values.seconds, env);
