import { createApi } from "../api.js";
import { handleFetch } from "../transports/fetch.js";
import { listener } from "../transports/node-http.js";
import { serve } from "../transports/serve.js";
import { compileWithBuffer } from "./inline.js";

export { audio, embed, image, link, McpError, ToolError, text } from "../api.js";

/** @type {import("../transports/serve.js").Listen} */
async function listen(server, endpoint, port, hostname) {
  const { Bun } = /** @type {any} */ (globalThis);
  const http = Bun.serve({
    port,
    hostname,
    // Bun would end a quiet stream, or a slow call, after ten seconds. The limits are the server's own.
    idleTimeout: 0,
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    fetch: (/** @type {Request} */ request) => handleFetch(server, endpoint, request),
  });
  return { port: http.port, stop: () => http.stop(), destroy: () => http.stop(true) };
}

export const { createServer, uriTemplate, $resource, $resourceTemplate } = createApi({
  compile: compileWithBuffer,
  serve: (server, options) => serve(server, options, listen),
  listener,
});
