// A server's stdout. It is a Unix socket, as `spawn` would make it, but read into one buffer: a fresh one for
// each 64 KiB would make the load generator slower than the quickest servers.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { scratch } from "./process.js";

/**
 * @typedef {object} Output
 * @property {import("node:net").Socket} end For the server to write to.
 * @property {(chunk: Buffer) => void} onChunk The chunk is overwritten once this returns.
 */

const buffer = Buffer.alloc(1024 * 1024);
let count = 0;

/** @returns {Promise<Output>} */
export async function openOutput() {
  const path = join(scratch, `output-${count++}`);
  const listener = createServer({ pauseOnConnect: true }).listen(path);
  /** @param {number} size */
  const callback = (size) => {
    output.onChunk(buffer.subarray(0, size));
    return true;
  };
  // A server that is killed may reset the connection. Its end is reported through its process.
  connect({ path, onread: { buffer, callback } }).on("error", () => {});
  const [end] = await once(listener, "connection");
  listener.close();
  /** @type {Output} */
  const output = { end, onChunk() {} };
  return output;
}
