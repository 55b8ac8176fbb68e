// What the server offers at the start.

/** @import { Params, ResourceOptions } from "keelmcp" */

/**
 * @typedef {object} Offer
 * @property {string} description
 * @property {string} mimeType
 * @property {(values: Params) => string | Promise<Uint8Array>} render
 * @property {ResourceOptions["list"]} [list]
 */

const WELCOME = `This server runs in a worker of this page, and the official client talks to it.

Type a URI above, or pick one on the left. Add templates that overlap, and see which one wins.

A resource is data: <b>this</b> is shown as it was written.`;

/** @type {(description: string) => Offer} */
export const echo = (description) => ({
  description,
  mimeType: "application/json",
  render: (values) => JSON.stringify(values),
});

/** @type {(members: Record<string, string>[]) => ResourceOptions["list"]} */
const listOf = (members) => () => members.map((params) => ({ params }));

/** @param {Params} values */
async function paintRings({ color }) {
  const canvas = new OffscreenCanvas(320, 200);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = String(color);
  pen.globalAlpha = 0.2;
  for (let radius = 200; radius > 0; radius -= 30) {
    pen.beginPath();
    pen.arc(160, 100, radius, 0, 2 * Math.PI);
    pen.fill();
  }
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}

/** @type {Record<string, Offer>} */
export const SAMPLES = {
  "docs://welcome": { description: "A fixed resource", mimeType: "text/plain", render: () => WELCOME },
  "repo://{owner}/{name}/issues/{number}{?view}": {
    description: "One issue, as JSON",
    mimeType: "application/json",
    render: ({ owner, name, number, view }) =>
      JSON.stringify({
        repository: `${owner}/${name}`,
        number,
        view,
        state: "open",
        labels: ["docs", "easy"],
      }),
    list: listOf([{ owner: "acme", name: "rocket", number: "42" }]),
  },
  "repo://{owner}/{name}/{+path}": {
    description: "Any other path, as text",
    mimeType: "text/plain",
    render: ({ owner, name, path }) => `This would be ${path}, from ${owner}/${name}.`,
    list: listOf([{ owner: "acme", name: "rocket", path: "src/engine.js" }]),
  },
  "rings://{color}.png": {
    description: "An image in any CSS colour",
    mimeType: "image/png",
    render: paintRings,
    list: listOf([{ color: "teal" }, { color: "tomato" }]),
  },
  "search://{index}{/tags*}{?q,limit}": echo("A list and a query"),
};
