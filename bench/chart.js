/** @import { Results, Row } from "./types.js" */
import { contenders } from "./contenders/index.js";
import { ratio } from "./report.js";

const PANELS = { stdio: "stdio", http: "HTTP" };
const ERAS = { modern: "MCP 2026-07-28", legacy: "MCP 2025" };
const COLOURS = ["#0b5cad", "#7db4e8", "#b4530a", "#f0b27a"];
const [INK, MUTED] = ["#1f2328", "#59636e"];
const [WIDTH, MARGIN, LABELS, TOP, BAR, GAP] = [880, 24, 226, 128, 15, 14];

/** @param {number} x @param {number} y @param {string} content @param {string} [attributes] */
function text(x, y, content, attributes = "") {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${escaped}</text>`;
}

/** @param {number} x @param {number} y @param {number} width @param {number} height @param {string} fill */
const box = (x, y, width, height, fill) =>
  `<rect x="${x.toFixed(1)}" y="${y}" width="${width.toFixed(1)}" height="${height}" rx="2" fill="${fill}"/>`;

/**
 * The headline ratios as SVG: a panel for each transport, a bar for each era and Node. It has a ground of its
 * own, so that it reads on a dark page too.
 * @param {Results} results
 */
export function chart({ rows: all, machine }) {
  const rows = all.filter((row) => row.group === "headline" && ratio(row) !== undefined);
  if (rows.length === 0)
    throw new Error("Nothing to draw: the chart needs headline rows of keelmcp and a peer.");
  const seriesOf = (/** @type {Row} */ row) => `${ERAS[row.era]}, Node ${row.node.split(".")[0]}`;
  const series = [...new Set(rows.map(seriesOf))];
  const names = [...new Set(rows.map(({ name }) => name))];
  const panels = Object.entries(PANELS).filter(([transport]) =>
    rows.some((row) => row.transport === transport),
  );
  const pitch = series.length * BAR + GAP;
  const bottom = TOP + names.length * pitch - GAP;
  const panelWidth = (WIDTH - MARGIN - LABELS) / panels.length;

  const drawn = panels.flatMap(([transport, title], index) => {
    const own = rows.filter((row) => row.transport === transport);
    const left = LABELS + index * panelWidth;
    const unit = (panelWidth - 64) / Math.max(1, ...own.map((row) => ratio(row) ?? 0));
    const bars = own.flatMap((row) => {
      const [times, nth] = [ratio(row) ?? 0, series.indexOf(seriesOf(row))];
      const y = TOP + names.indexOf(row.name) * pitch + nth * BAR;
      const label = `${times.toFixed(times < 10 ? 1 : 0)}×`;
      return [
        box(left, y, times * unit, BAR - 2, COLOURS[nth]),
        text(left + Math.max(times, 1) * unit + 5, y + 11, label, 'font-size="12"'),
      ];
    });
    return [
      text(left, TOP - 14, title, 'font-size="15" font-weight="600"'),
      ...bars,
      `<path d="M${(left + unit).toFixed(1)} ${TOP - 6}V${bottom + 8}" stroke="${INK}" stroke-dasharray="3 3"/>`,
      text(left + unit - 4, bottom + 22, "1× = the best peer", `font-size="12" fill="${MUTED}"`),
    ];
  });

  const title = "keelmcp: requests a second, as a multiple of the best peer";
  const peers = contenders.filter(({ id, peer }) => peer && rows.some(({ cells }) => cells[id]?.value));
  const height = bottom + 64;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img" font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13" fill="${INK}">`,
    `<title>${title}</title>`,
    box(0, 0, WIDTH, height, "#fff"),
    text(MARGIN, 36, title, 'font-size="18" font-weight="600"'),
    text(
      MARGIN,
      57,
      `Peers: ${peers.map(({ label }) => label).join(", ")}. Longer is faster; each panel has its own scale.`,
      `fill="${MUTED}"`,
    ),
    ...series.flatMap((label, nth) => [
      box(MARGIN + nth * 210, 72, 12, 12, COLOURS[nth]),
      text(MARGIN + nth * 210 + 18, 83, label, 'font-size="12"'),
    ]),
    ...names.map((name, nth) =>
      text(LABELS - 12, TOP + nth * pitch + (pitch - GAP) / 2 + 4, name, 'text-anchor="end"'),
    ),
    ...drawn,
    text(MARGIN, height - 16, machine, `font-size="11" fill="${MUTED}"`),
    "</svg>\n",
  ].join("\n");
}
