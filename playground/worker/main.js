// The playground's server. Each content says in its `_meta` how its URI was routed.
import { createServer, ToolError, uriTemplate } from "keelmcp";
import { echo, SAMPLES } from "./samples.js";

/** @import { Handle } from "keelmcp" */
/** @import { Offer } from "./samples.js" */

/**
 * @typedef {object} Route
 * @property {string} owner The template that the server chose.
 * @property {import("keelmcp").Params} values
 * @property {string[]} rivals Other templates that match, less well.
 */

const server = createServer({ name: "playground", version: "1.0.0" });
/** @type {Map<string, Handle>} */
const handles = new Map();

/** @type {(template: string, uri: string) => boolean} */
function matches(template, uri) {
  try {
    return uriTemplate(template).match(uri) !== undefined;
  } catch {
    // It has the shape, but this template would refuse its values.
    return false;
  }
}

/** @type {(template: string, offer: Offer) => void} */
function add(template, { render, ...descriptor }) {
  const handle = server.resource(template, {
    ...descriptor,
    async read(values, { uri }) {
      const rivals = [...handles.keys()].filter((other) => other !== template && matches(other, uri));
      /** @type {Route} */
      const route = { owner: template, values, rivals };
      const value = await render(values);
      const body = typeof value === "string" ? { text: value } : { blob: value };
      return [{ uri, mimeType: descriptor.mimeType, ...body, _meta: { route } }];
    },
  });
  handles.set(template, handle);
}

for (const [template, offer] of Object.entries(SAMPLES)) add(template, offer);

const input = /** @type {const} */ ({
  type: "object",
  properties: { template: { type: "string" } },
  required: ["template"],
});

server.tool("add_template", {
  input,
  run({ template }) {
    try {
      add(String(template), echo("Yours: it answers with its values"));
    } catch (error) {
      throw new ToolError(/** @type {Error} */ (error).message);
    }
  },
});

server.tool("remove_template", {
  input,
  run({ template }) {
    handles.get(String(template))?.remove();
    handles.delete(String(template));
  },
});

server.attach(self);
