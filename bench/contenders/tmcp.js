// tmcp answers every POST with SSE and has no switch for JSON. It converts a schema for each list, and for each
// modern call over HTTP, so it gets an adapter that remembers in place of @tmcp/adapter-zod.
/** @import { Catalog, Json, Served } from "../types.js" */
import { McpServer } from "tmcp";
import { JsonSchemaAdapter } from "tmcp/adapter";
import { promptResult, readHandler, toolResult } from "./wire.js";

/** @extends {JsonSchemaAdapter<Json>} */
class RememberingAdapter extends JsonSchemaAdapter {
  #known = new Map();

  /** @param {import("zod").ZodType} schema */
  async toJsonSchema(schema) {
    if (!this.#known.has(schema)) this.#known.set(schema, schema.toJSONSchema({ target: "draft-7" }));
    return this.#known.get(schema);
  }
}

/** @param {Catalog} catalog @returns {Served} */
export function create(catalog) {
  const server = build(catalog);
  /** @type {import("@tmcp/transport-http").HttpTransport | undefined} */
  let http;
  // Loaded at the first request, so that stdio does not pay for it.
  const load = async () => {
    const { HttpTransport } = await import("@tmcp/transport-http");
    http ??= new HttpTransport(server, { path: "/mcp" });
    return http;
  };
  return {
    fetch: async (request) =>
      (await (http ?? (await load())).respond(request)) ?? new Response(null, { status: 404 }),
    stdio: async () => new (await import("@tmcp/transport-stdio")).StdioTransport(server).listen(),
    connect: async (receive) => (message) => server.receive(message).then(receive),
    attach: (port) => port.on("message", async (message) => port.postMessage(await server.receive(message))),
  };
}

/** @param {Catalog} catalog */
function build(catalog) {
  const capabilities = { tools: {}, prompts: {}, completions: {}, resources: { subscribe: true } };
  const server = new McpServer(
    { name: "bench", version: "1.0.0" },
    { adapter: new RememberingAdapter(), capabilities },
  );
  for (const { uri, name, description = "", read, list, complete } of catalog.resources ?? []) {
    const handler = readHandler(catalog, read);
    if (!uri.includes("{")) {
      server.resource({ uri, name, description }, handler);
      continue;
    }
    const id =
      complete && (async (/** @type {string} */ value) => ({ completion: { values: complete(value) } }));
    server.template({ uri, name, description, list, complete: /** @type {Json} */ (id && { id }) }, handler);
  }
  for (const { name, description = "", input, output, steps = 0, confirm, touches, run } of catalog.tools ??
    []) {
    /** @type {Json} */
    const options = { name, description, schema: input, outputSchema: output, replayable: true };
    server.tool(options, async (/** @type {Json} */ args = undefined) => {
      for (let step = 1; step <= steps; step++) server.progress(step, steps);
      if (touches) server.changed("resource", touches);
      return toolResult(
        run(confirm ? (await server.elicitation("Sure?", confirm, { key: "confirm" })).content : args),
      );
    });
  }
  for (const { name, args, run } of catalog.prompts ?? []) {
    server.prompt({ name, description: "", schema: args }, async (given) => promptResult(run(given)));
  }
  return server;
}
