import type { Auth, Caller, Port, Server } from "../../index.js";

/** A `Worker` of `node:worker_threads`, which emits events in Node's way. */
export interface NodeWorker {
  /** Sends one message object to the worker. */
  postMessage(message: unknown): void;
  /** Adds a listener. */
  on(event: string, listener: (value: unknown) => void): unknown;
  /** Removes a listener. */
  off(event: string, listener: (value: unknown) => void): unknown;
}

/** What `Client.connect` of the official SDK takes, in versions 1 and 2. */
export interface ClientTransport {
  /** Starts receiving. The client calls it. */
  start(): Promise<void>;
  /** Sends one JSON-RPC message. */
  send(message: object): Promise<void>;
  /** Ends the connection. */
  close(): Promise<void>;
  /** Set by the client: gets each JSON-RPC message. */
  // biome-ignore lint/suspicious/noExplicitAny: each version of the SDK has its own type of message
  onmessage?: (message: any) => void;
  /** Set by the client: gets failures of the port or worker. */
  onerror?: (error: Error) => void;
  /** Set by the client: called once, when either side has ended the connection. */
  onclose?: () => void;
}

/**
 * Connects a client to a server that called `attach` on the other side of a port, or inside a worker.
 * Closing it closes a `MessagePort`; a worker is left running, for its owner to terminate.
 */
export function portTransport(port: Port | NodeWorker): ClientTransport;

/**
 * Connects a client to a server in the same thread. Its requests are made as `caller`.
 * Close the client when done: an open connection keeps the process alive.
 */
export function memoryTransport<A extends Auth>(
  server: Server<A>,
  caller?: Caller<NoInfer<A>>,
): ClientTransport;
