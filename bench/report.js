/** @import { Cell, Results, Row } from "./types.js" */
import { contenders } from "./contenders/index.js";

/** @param {number} value */
const figure = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

/**
 * How many times better keelmcp did than the best peer.
 * @param {Row} row
 */
export function ratio({ cells, unit }) {
  const own = cells.keelmcp?.value;
  const peers = contenders.flatMap(({ id, peer }) => (peer ? (cells[id]?.value ?? []) : []));
  if (own === undefined || peers.length === 0) return undefined;
  return unit === "req/s" ? own / Math.max(...peers) : Math.min(...peers) / own;
}

/** @param {Cell | undefined} cell @param {Row["unit"]} unit */
function valueText(cell, unit) {
  if (cell?.value === undefined) return cell?.failure ? "failed" : cell?.lacks ? "n/a" : "";
  return unit === "req/s" ? figure(cell.value) : `${figure(cell.value)} ${unit}`;
}

/** @param {Row} row */
function ratioText(row) {
  const times = ratio(row);
  return times === undefined ? "" : `${figure(times)}×`;
}

/** @param {Row} row */
function goalText(row) {
  const { goal, atMost, unit, cells } = row;
  const verdict = (/** @type {boolean} */ met) => (met ? " met" : " **missed**");
  const [own, times] = [cells.keelmcp?.value, ratio(row)];
  if (atMost !== undefined) return `≤ ${atMost} ${unit}${own === undefined ? "" : verdict(own <= atMost)}`;
  return goal === undefined ? "" : `${goal}×${times === undefined ? "" : verdict(times >= goal)}`;
}

/** @param {Row} row */
function floorText({ cells, unit }) {
  const [own, floor] = [cells.keelmcp?.value, cells.floor?.value];
  return own && floor ? `${Math.round(100 * (unit === "req/s" ? own / floor : floor / own))}%` : "";
}

/** keelmcp's time for one operation, as a multiple of that at the smaller size. @param {Row} row @param {Row[]} rows */
function growthText({ against, transport, era, unit, cells }, rows) {
  const smaller = rows.find((row) => row.id === against && row.transport === transport && row.era === era);
  const [own, base] = [cells.keelmcp?.value, smaller?.cells.keelmcp?.value];
  return own && base ? `${figure(unit === "req/s" ? base / own : own / base)}×` : "";
}

/** @param {Row[]} rows */
function table(rows) {
  const present = contenders.filter(({ id }) => rows.some(({ cells }) => cells[id]));
  /** @param {Row} row */
  const memory = ({ cells }) => {
    const peaks = present.map(({ id }) => cells[id]?.rssMiB?.toFixed(0));
    return peaks.some(Boolean) ? peaks.map((peak) => peak ?? "–").join(" / ") : "";
  };
  /** @typedef {[title: string, text: (row: Row) => string]} Column */
  /** @type {Column[]} */
  const all = [
    ["Workload", (row) => row.name],
    ["Route", (row) => `${row.transport}, ${row.era}`],
    ...present.map(
      ({ id, label }) => /** @type {Column} */ ([label, (row) => valueText(row.cells[id], row.unit)]),
    ),
    ["To best peer", ratioText],
    ["Goal", goalText],
    ["Of floor", floorText],
    ["Time to smaller size", (row) => growthText(row, rows)],
    ["Peak RSS, MiB", memory],
  ];
  const columns = all.filter(([, text]) => rows.some(text));
  const lines = [
    columns.map(([title]) => title),
    columns.map((_, index) => (index < 2 ? "---" : "---:")),
    ...rows.map((row) => columns.map(([, text]) => text(row))),
  ];
  return lines.map((line) => `| ${line.join(" | ")} |`).join("\n");
}

/** Why cells are empty. @param {Row[]} rows */
function notes(rows) {
  const lines = contenders.flatMap(({ id, label }) => {
    const lacks = new Set(rows.flatMap(({ cells }) => cells[id]?.lacks ?? []));
    const failed = rows.filter(({ cells }) => cells[id]?.failure);
    return [
      ...(lacks.size > 0 ? [`- ${label} lacks: ${[...lacks].join(", ")}.`] : []),
      ...failed.map(
        (row) => `- ${label} failed ${row.id} (${row.transport}, ${row.era}): \`${row.cells[id].failure}\``,
      ),
    ];
  });
  return lines.join("\n");
}

/** The results as Markdown. @param {Results} results */
export function report({ machine, versions, rows }) {
  /** @param {Row} row */
  const heading = ({ group, node }) => (group === "runtimes" ? group : `${group}, Node ${node}`);
  const sections = [...new Set(rows.map(heading))].flatMap((title) => {
    const section = rows.filter((row) => heading(row) === title);
    return [`### ${title}`, table(section), notes(section)];
  });
  const packages = Object.entries(versions).map(([name, version]) => `${name} ${version}`);
  return [
    "Medians, in requests a second unless a unit is given. Peak RSS is in the order of the contenders' columns.",
    ...sections,
    `Machine: ${machine}.`,
    `Versions: ${packages.join(", ")}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** One line of progress. @param {Row} row */
export function summary(row) {
  const cells = Object.entries(row.cells).map(([id, cell]) => `${id} ${valueText(cell, row.unit)}`);
  return `${row.id} ${row.transport}/${row.era}: ${cells.join("; ")}  ${ratioText(row)}`;
}
