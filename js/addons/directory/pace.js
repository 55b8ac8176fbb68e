import { setImmediate } from "node:timers/promises";

const SLICE_MS = 5;

/**
 * Metadata is read with synchronous calls, several times cheaper than a trip through the thread pool
 * for each file. A long walk therefore takes turns with the rest of the process.
 * @template T
 * @param {Iterable<T>} items
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<T>}
 */
export async function* paced(items, signal) {
  let deadline = performance.now() + SLICE_MS;
  for (const item of items) {
    yield item;
    if (performance.now() < deadline) continue;
    await setImmediate();
    signal?.throwIfAborted();
    deadline = performance.now() + SLICE_MS;
  }
}
