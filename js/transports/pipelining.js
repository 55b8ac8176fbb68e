// Responses that wait behind others on their connection, because the client did not wait for each reply.
import { SMALL_OUTPUT } from "../generated/layout.js";

/** @import { ServerResponse } from "node:http" */

/** @type {WeakMap<object, Set<() => void>>} */
const queuedOn = new WeakMap();

/**
 * Node does not tell such a response when its socket closes.
 * @param {import("node:net").Socket} socket
 * @param {ServerResponse} response
 * @param {() => void} onClose
 */
export function whileQueued(socket, response, onClose) {
  const queued = queuedOn.get(socket) ?? new Set();
  if (!queuedOn.has(socket)) {
    queuedOn.set(socket, queued);
    socket.once("close", () => {
      for (const close of queued) close();
    });
  }
  queued.add(onClose);
  response.once("close", () => queued.delete(onClose));
}

/** @type {WeakMap<object, number>} */
const queuedBytes = new WeakMap();

/**
 * Counts a small response that waits behind others. False if its connection now holds too much of those.
 * @param {import("node:net").Socket} socket
 * @param {ServerResponse} response
 * @param {number} limit
 */
export function countQueued(socket, response, limit) {
  const size = response.writableLength;
  /** @param {number} bytes */
  const count = (bytes) => queuedBytes.set(socket, (queuedBytes.get(socket) ?? 0) + bytes);
  if (size > SMALL_OUTPUT) return true;
  count(size);
  response.once("finish", () => count(-size));
  return (queuedBytes.get(socket) ?? 0) <= limit;
}
