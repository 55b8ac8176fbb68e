// The benchmark's entry. It imports no package before it has installed them. See --help.
/** @import { Results, Row } from "./types.js" */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { arch, cpus, totalmem, type } from "node:os";
import { chart } from "./chart.js";
import { contenders } from "./contenders/index.js";
import { inBench } from "./links/process.js";
import { help, readOptions } from "./options.js";
import { report, summary } from "./report.js";

/** Transports that bring their own runtime, and so run once however many Nodes are asked for. */
const RUNTIMES = ["deno", "bun", "workerd"];

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
/** @param {string} name */
const manifestOf = (name) => inBench(`node_modules/${name}/package.json`);

/** @param {ReturnType<typeof readOptions>} options */
function prepare({ plan }) {
  const needsWrk = plan.some(
    ({ workload, transport }) => !workload.measure && ["http", ...RUNTIMES].includes(transport),
  );
  if (needsWrk && spawnSync("wrk", ["--version"]).error) {
    throw new Error(
      "HTTP load needs wrk: `apt install wrk` or `brew install wrk`. Or pass --transport stdio.",
    );
  }
  if (
    Object.keys(readJson(inBench("package.json")).dependencies).every((name) => existsSync(manifestOf(name)))
  )
    return;
  console.error("Installing the peers and the runtimes into bench/node_modules (about 650 MB)");
  execFileSync("npm", ["install"], { cwd: inBench(""), stdio: ["ignore", 2, 2] });
}

/** @param {ReturnType<typeof readOptions>} options @returns {Promise<Results>} */
async function measure(options) {
  prepare(options);
  const { race } = await import("./race.js");
  /** @type {Row[]} */
  const rows = [];
  for (const [index, which] of options.nodes.entries()) {
    const path = which === "newest" ? inBench("node_modules/node/bin/node") : process.execPath;
    const version = execFileSync(path, ["--version"], { encoding: "utf8" }).trim().slice(1);
    for (const { contenders, ...heat } of options.plan) {
      const { workload, transport, era } = heat;
      if (index > 0 && RUNTIMES.includes(transport)) continue;
      const seconds = options.seconds ?? (workload.group === "headline" ? 0.4 : 0.15);
      const node = { path, flags: options.nodeFlags };
      const outcome = await race({ ...heat, node }, contenders, { seconds, rounds: options.rounds });
      const { id, name, group, atMost, against, goal } = workload;
      const row = {
        id,
        name,
        group,
        node: version,
        transport,
        era,
        goal: goal?.[transport],
        atMost,
        against,
        ...outcome,
      };
      rows.push(row);
      console.error(summary(row));
    }
  }
  const packages = [
    ...contenders.flatMap((contender) => contender.package ?? []),
    "srvx",
    "zod",
    ...RUNTIMES,
  ];
  return {
    machine: `${cpus()[0].model}, ${cpus().length} cores, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()} ${arch()}`,
    versions: Object.fromEntries(packages.map((name) => [name, readJson(manifestOf(name)).version])),
    rows,
  };
}

/** @param {string[]} args */
async function main(args) {
  if (args.includes("--help")) return console.log(help);
  const options = readOptions(args);
  /** @type {Results} */
  const results = options.from ? readJson(options.from) : await measure(options);
  console.log(report(results));
  if (options.json) writeFileSync(options.json, `${JSON.stringify(results, null, 2)}\n`);
  if (options.chart) writeFileSync(options.chart, chart(results));
  if (results.rows.some(({ cells }) => cells.keelmcp?.failure)) process.exitCode = 1;
}

// Exiting in order stops the servers and removes the scratch folder.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
await main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
