// The most that the transport and the load generator allow: one reply, encoded once, whatever was asked.
/** @import { Catalog, Served, Traffic } from "../types.js" */
import { Buffer } from "node:buffer";
import { countLines } from "../links/lines.js";

/** @param {Catalog} _ @param {Traffic} traffic @returns {Served} */
export function create(_, traffic) {
  const reply = { jsonrpc: "2.0", id: 1, result: traffic.expected(0) };
  const line = `${JSON.stringify(reply)}\n`;
  const bytes = Buffer.from(line);
  const headers = { "content-type": "application/json", "content-length": String(bytes.length) };
  // Short bodies are quicker as strings, which go out in one write with the headers.
  const body = bytes.length < 1024 ? line : bytes;

  /** Replies are cheaper when they leave together, once all sockets are read. @type {import("node:http").ServerResponse[]} */
  const due = [];
  /** @param {import("node:http").ServerResponse} response */
  function answerSoon(response) {
    if (due.push(response) > 1) return;
    setImmediate(() => {
      for (const each of due.splice(0)) each.writeHead(200, headers).end(body);
    });
  }

  /** @param {number} port @returns {Promise<string>} */
  async function listen(port) {
    const server = (await import("node:http")).createServer((request, response) => {
      request.on("end", () => answerSoon(response)).resume();
    });
    await new Promise((resolve) => server.listen(port, "127.0.0.1", () => resolve(undefined)));
    return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/mcp`;
  }

  return {
    async fetch(request) {
      await request.arrayBuffer();
      return new Response(body, { headers });
    },
    listen: "Deno" in globalThis || "Bun" in globalThis ? undefined : listen,
    stdio() {
      const batch = Buffer.alloc(bytes.length * (traffic.window ?? 512), bytes);
      process.stdin.on("data", (chunk) => {
        const count = countLines(chunk.toString("latin1"));
        if (count > 0) process.stdout.write(batch.subarray(0, count * bytes.length));
      });
    },
    connect: async (receive) => () => Promise.resolve(reply).then(receive),
    attach: (port) => port.on("message", () => port.postMessage(reply)),
  };
}
