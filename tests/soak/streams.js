// What an idle stream with one subscription costs, beyond what node:http spends on its socket.
import assert from "node:assert/strict";
import { once } from "node:events";
import { startChild } from "../support/child.js";
import { listenTo, openSocket, postOf } from "../support/socket.js";

export const ALLOWED_STREAM_BYTES = 20_000;
const OPENED_AT_ONCE = 100;

async function openStream(url, index) {
  const socket = await openSocket(url);
  socket.write(postOf(listenTo(`notes://${index}`)));
  assert.match(String(await once(socket, "data")), /^HTTP\/1.1 200 .*text\/event-stream/s);
  return socket;
}

async function bytesPerStream(count, settings) {
  const child = startChild(new URL("stream-server.js", import.meta.url), settings);
  const sockets = [];
  try {
    const { url } = await child.ready;
    const before = await child.order("memory");
    while (sockets.length < count) {
      const opening = Array.from({ length: OPENED_AT_ONCE }, (_, at) => openStream(url, sockets.length + at));
      sockets.push(...(await Promise.all(opening)));
    }
    const after = await child.order("memory");
    assert.equal(sockets.filter((socket) => socket.destroyed).length, 0, "streams were closed");
    const each = (part) => Math.round((after[part] - before[part]) / sockets.length);
    return { retained: each("retained"), rss: each("rss") };
  } finally {
    for (const socket of sockets) socket.resetAndDestroy();
    await child.kill();
  }
}

/** Bytes for each stream: `retained` is the heap, buffers and WebAssembly; `rss` is the whole process. */
export async function streamCost(count) {
  const bare = await bytesPerStream(count, { bare: true });
  const keelmcp = await bytesPerStream(count, {});
  return {
    bare,
    keelmcp,
    extra: { retained: keelmcp.retained - bare.retained, rss: keelmcp.rss - bare.rss },
  };
}
