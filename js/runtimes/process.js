// What Node, Deno and Bun have in common.
import base64 from "../generated/inline.js";
import { listener } from "../transports/node-http.js";
import { serve } from "../transports/serve.js";

/**
 * @param {import("../transports/serve.js").Listen} listen
 * @returns {import("../api.js").Runtime}
 */
export const withProcess = (listen) => ({
  compile: () => new WebAssembly.Module(Buffer.from(base64, "base64")),
  serve: (server, options) => serve(server, options, listen),
  listener,
  snapshot: () => process.getBuiltinModule("node:async_hooks").AsyncLocalStorage.snapshot(),
});
