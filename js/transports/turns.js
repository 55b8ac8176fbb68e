// Kept from the start, so that a test's fake timers cannot stop the server.
const { setImmediate } = globalThis;

/** @type {Promise<void> | undefined} */
let reading;

/**
 * Resolves once the runtime has read what all its sockets hold. By then a small body has come whole. And
 * requests then go through each step together, while its code is in the processor's caches, which makes them
 * much cheaper than taking turns with the kernel. Each still has its own async context and its own reply.
 */
export function afterReading() {
  reading ??= new Promise((resolve) => {
    setImmediate(() => {
      reading = undefined;
      resolve();
    });
  });
  return reading;
}
