import { parseArgs } from "node:util";
import { contenders } from "./contenders/index.js";
import { workloads } from "./workloads.js";

const groups = [...new Set(workloads.map(({ group }) => group))];
const choices = {
  group: groups,
  transport: ["stdio", "http", "handle", "port", "deno", "bun", "workerd"],
  era: ["modern", "legacy"],
  node: ["current", "newest"],
  contenders: contenders.map(({ id }) => id),
};

export const help = `Usage: npm run bench -- [options]

Each LIST is comma-separated, or "all".
  --group LIST        ${choices.group.join(", ")} (default: headline)
  --only TEXT,...     The workload with this id, or else all whose id or name holds the text, in any group
  --transport LIST    ${choices.transport.join(", ")}
  --era LIST          modern (2026-07-28), legacy (2025-11-25, or what the contender answers)
                      Outside headline most workloads take one route, unless one of these two is given.
  --node LIST         current (default), newest
  --contenders LIST   ${choices.contenders.join(", ")}
  --seconds N         The length of a round (default: 0.4 for headline, else 0.15). Warm-up grows with it.
  --rounds N          Rounds to take the median of (default: 3)
  --node-flags=FLAGS  For the servers, such as --node-flags=--cpu-prof
  --json FILE         Save the results
  --chart FILE        Draw the headline ratios as SVG
  --from FILE         Measure nothing: print, and draw, saved results
  --help

One row, in a few seconds:
  npm run bench -- --only read --transport stdio --era modern
One server by hand (HTTP prints its URL; Ctrl-C ends it in good order):
  node --cpu-prof bench/server.js keelmcp read http 3000

Workloads:
${workloads.map(({ group, id, name }) => `  ${group.padEnd(11)}${id.padEnd(16)}${name}`).join("\n")}`;

/** @param {string[]} args */
export function readOptions(args) {
  const names = [...Object.keys(choices), "only", "seconds", "rounds", "node-flags", "json", "chart", "from"];
  const options = Object.fromEntries(names.map((name) => [name, /** @type {const} */ ({ type: "string" })]));
  const values = /** @type {Record<string, string | undefined>} */ (parseArgs({ args, options }).values);

  /** @param {keyof typeof choices} name */
  const list = (name) => {
    const given = values[name] === "all" ? choices[name] : values[name]?.split(",");
    const unknown = given?.find((item) => !choices[name].includes(item));
    if (unknown !== undefined)
      throw new Error(`--${name} has no "${unknown}". Use ${choices[name].join(", ")} or all.`);
    return given;
  };
  /** @param {string} name */
  const positive = (name) => {
    if (values[name] === undefined) return undefined;
    if (!(Number(values[name]) > 0))
      throw new Error(`--${name} takes a number above 0, not "${values[name]}".`);
    return Number(values[name]);
  };

  const entrants = list("contenders") ?? choices.contenders;
  const plan = select(list("group"), values.only?.toLowerCase().split(","), list("transport"), list("era"))
    .map((row) => ({
      ...row,
      contenders: contenders.filter(
        ({ id }) => entrants.includes(id) && (row.workload.contenders?.includes(id) ?? true),
      ),
    }))
    .filter((row) => row.contenders.length > 0);
  if (plan.length === 0) throw new Error("No workload fits these options. --help lists them.");
  return {
    plan,
    nodes: list("node") ?? ["current"],
    nodeFlags: values["node-flags"]?.split(" ") ?? [],
    seconds: positive("seconds"),
    rounds: positive("rounds") ?? 3,
    json: values.json,
    chart: values.chart,
    from: values.from,
  };
}

/** @param {string[]} [inGroups] @param {string[]} [only] @param {string[]} [transports] @param {string[]} [eras] */
function select(inGroups, only, transports, eras) {
  const pool = workloads.filter(({ group }) => (inGroups ?? (only ? groups : ["headline"])).includes(group));
  const named = only?.flatMap((text) => {
    const exact = pool.filter(({ id }) => id === text);
    return exact.length > 0
      ? exact
      : pool.filter(({ id, name }) => `${id} ${name}`.toLowerCase().includes(text));
  });
  return [...new Set(named ?? pool)].flatMap((workload) =>
    (transports || eras ? workload.routes : (workload.usually ?? workload.routes))
      .map(
        (route) =>
          /** @type {[import("./types.js").Transport, import("./types.js").Era]} */ (route.split("/")),
      )
      .filter(
        ([transport, era]) => (transports?.includes(transport) ?? true) && (eras?.includes(era) ?? true),
      )
      .map(([transport, era]) => ({ workload, transport, era })),
  );
}
