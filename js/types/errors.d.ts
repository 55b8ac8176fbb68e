/** A JSON-RPC error. Thrown by a handler, it reaches the client whatever `exposeErrors` says. */
export class McpError extends Error {
  /**
   * @param code The JSON-RPC code, such as -32002 (resource not found) or -32602 (invalid params).
   * @param message What the client is told.
   * @param data Details for the client, as JSON.
   */
  constructor(code: number, message: string, data?: unknown);
  /** The JSON-RPC code. */
  readonly code: number;
  /** The details, if any. */
  readonly data: unknown;
}

/** A tool's failure that the model should read. It becomes a result with `isError`. */
export class ToolError extends Error {
  /** @param message What went wrong, and what the model can try instead. */
  constructor(message: string);
}
