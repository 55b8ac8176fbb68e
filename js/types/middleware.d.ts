import type { Auth } from "./auth.js";
import type { Context } from "./context.js";

/** The request that middleware wraps. */
export interface MiddlewareRequest<A extends Auth = Auth> {
  /** The protocol's method, such as `"resources/read"` or `"tools/call"`. */
  readonly method: string;
  /** The name of the tool, prompt or resource, where the request is for one. */
  readonly name: string | undefined;
  /** The resource's URI, where the request has one. */
  readonly uri: string | undefined;
  /** The params as the client sent them, before any schema. */
  readonly params: Record<string, unknown>;
  /** The context that the handler gets. */
  readonly context: Context<A>;
}

/**
 * Runs around each read, call, prompt, list and completion. `next()` resolves to the handler's value,
 * which for a list is opaque. Return that value, or one to take its place.
 */
export type Middleware<A extends Auth = Auth> = (
  request: MiddlewareRequest<A>,
  next: () => Promise<unknown>,
) => unknown;
