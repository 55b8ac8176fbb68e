import { createApi } from "../api.js";
import { handleNodeRequest, listener } from "../transports/node-http.js";
import { serve } from "../transports/serve.js";
import { compileWithBuffer } from "./inline.js";

export { audio, embed, image, link, McpError, ToolError, text } from "../api.js";

/** @type {import("../transports/serve.js").Listen} */
async function listen(server, endpoint, port, host) {
  // Loaded only here: a stdio server starts sooner without it.
  const { createServer } = await import("node:http");
  const { uriBytes } = server.limits;
  const http = createServer(
    // A URI is repeated in a header, perhaps in base64. The body's time is the server's own to limit.
    {
      maxHeaderSize: 16 * 1024 + Math.ceil(uriBytes / 3) * 4,
      requestTimeout: 0,
      headersTimeout: 60_000,
      keepAliveTimeout: 65_000,
    },
    (request, response) => handleNodeRequest(server, endpoint, request, response),
  );
  // Node's own list of idle connections leaves out those that have never sent a request.
  /** @type {Set<import("node:net").Socket>} */
  const sockets = new Set();
  http.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await new Promise((resolve, reject) =>
    http.once("error", reject).listen({ port, host, backlog: 4096 }, () => resolve(undefined)),
  );
  http.removeAllListeners("error").on("error", (error) => server.report(error, { method: "http" }));
  return {
    port: /** @type {import("node:net").AddressInfo} */ (http.address()).port,
    stop: () => new Promise((resolve) => http.close(resolve)),
    release() {
      for (const socket of sockets) socket.destroySoon();
    },
    destroy: () => http.closeAllConnections(),
  };
}

export const { createServer, uriTemplate, $resource, $resourceTemplate } = createApi({
  compile: compileWithBuffer,
  serve: (server, options) => serve(server, options, listen),
  listener,
});
