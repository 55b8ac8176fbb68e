/** @import { Port } from "../../index.js" */
/** @import { ClientTransport, NodeWorker } from "./index.js" */

/**
 * @typedef {object} Connection
 * @property {Port | NodeWorker} port
 * @property {() => unknown} release Frees what the transport owns.
 */

/** @type {typeof import("./index.js").portTransport} */
export function portTransport(port) {
  if (typeof port?.postMessage !== "function") {
    throw new TypeError("portTransport: pass a MessagePort or a Worker. For a server, use memoryTransport.");
  }
  return transportOver(() => ({ port, release: () => "close" in port && port.close?.() }));
}

/** @type {typeof import("./index.js").memoryTransport} */
export function memoryTransport(server, caller) {
  if (typeof server?.attach !== "function") {
    throw new TypeError("memoryTransport: pass a server from createServer. For a port, use portTransport.");
  }
  return transportOver(() => {
    const { port1, port2 } = new MessageChannel();
    const serving = server.attach(port2, caller);
    const release = () => {
      port1.close();
      // Not every runtime tells a port that its peer has closed.
      return serving.close();
    };
    return { port: port1, release };
  });
}

/**
 * @param {() => Connection} connect Runs at `start`, so that an unused transport holds nothing.
 * @returns {ClientTransport}
 */
function transportOver(connect) {
  /** @type {Connection | undefined} */
  let connection;
  /** @type {(() => void)[]} */
  let removers = [];
  let closed = false;

  /** @type {ClientTransport} */
  const transport = {
    async start() {
      if (connection || closed) throw new Error("This transport has been used. Make one for each connect().");
      connection = connect();
      const { port } = connection;
      removers = [
        listen(port, "message", (message) => transport.onmessage?.(message)),
        ...["error", "messageerror"].map((type) =>
          listen(port, type, (cause) => transport.onerror?.(failure(type, cause))),
        ),
        ...["close", "exit"].map((type) => listen(port, type, transport.close)),
      ];
      if ("start" in port) port.start?.();
    },

    async send(message) {
      if (!connection || closed)
        throw new Error("This transport is not open. Connect a client to a new one.");
      connection.port.postMessage(message);
    },

    async close() {
      if (closed) return;
      closed = true;
      for (const remove of removers) remove();
      try {
        await connection?.release();
      } finally {
        transport.onclose?.();
      }
    },
  };
  return transport;
}

/**
 * Gives `listener` what each event carries, and returns the function that removes it.
 *
 * @param {Port | NodeWorker} port
 * @param {string} type
 * @param {(value: unknown) => void} listener
 * @returns {() => void}
 */
function listen(port, type, listener) {
  if (!("addEventListener" in port)) {
    port.on(type, listener);
    return () => port.off(type, listener);
  }
  /** @param {{ data?: unknown, error?: unknown, message?: string }} event */
  const unwrap = (event) => listener(event.data ?? event.error ?? event.message);
  port.addEventListener(type, unwrap);
  return () => port.removeEventListener(type, unwrap);
}

/**
 * @param {string} type
 * @param {unknown} cause
 */
function failure(type, cause) {
  if (cause instanceof Error) return cause;
  return new Error(`The server's port or worker reported "${type}": ${cause ?? "no details"}`, { cause });
}
