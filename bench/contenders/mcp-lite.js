// mcp-lite in its stateless mode. It answers with SSE whenever the client accepts that, so its client accepts
// JSON only (see index.js), except where progress must arrive.
/** @import { Catalog, Json, Served } from "../types.js" */
import { McpServer, StreamableHttpTransport } from "mcp-lite";
import { promptResult, readHandler, toolResult } from "./wire.js";

/** @param {Catalog} catalog @returns {Served} */
export function create(catalog) {
  const schemaAdapter = (/** @type {Json} */ schema) => schema.toJSONSchema();
  const server = new McpServer({ name: "bench", version: "1.0.0", schemaAdapter });
  for (const { uri, name, description, read } of catalog.resources ?? []) {
    server.resource(uri, { name, description }, readHandler(catalog, read));
  }
  for (const { name, description, input, output, steps = 0, run } of catalog.tools ?? []) {
    server.tool(name, {
      description,
      inputSchema: input,
      outputSchema: output,
      handler: async (args, context) => {
        for (let progress = 1; progress <= steps; progress++)
          await context.progress?.({ progress, total: steps });
        return toolResult(run(args));
      },
    });
  }
  for (const { name, args, run } of catalog.prompts ?? []) {
    server.prompt(name, { arguments: args, handler: async (given) => promptResult(run(given)) });
  }
  const handler = new StreamableHttpTransport().bind(server);
  return { fetch: (request) => handler(request) };
}
