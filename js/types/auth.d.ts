import type { Awaitable, WebHeaders } from "./platform.js";

/** Who is calling: the value of `verify`, which handlers see as `context.auth`. */
export interface Auth {
  /** A stable id of the user or service. Sessions and pending answers are bound to it. */
  subject: string;
  /** The scopes that the caller holds. */
  scopes?: readonly string[] | undefined;
  /** When the token expires, in seconds since the epoch. The caller's streams end then. */
  expiresAt?: number | undefined;
  // biome-ignore lint/suspicious/noExplicitAny: only `any` admits callers that are typed by an interface
  [field: string]: any;
}

/** Bearer-token authentication for HTTP. */
export interface AuthOptions<A extends Auth = Auth> {
  /**
   * Turns a token into the caller. `undefined` or a throw gives 401; an error with `status: 503`
   * gives 503, for when the token could not be checked at all.
   */
  verify: (token: string, request: { headers: WebHeaders }) => Awaitable<A | undefined>;
  /** This server's public URL. With `authorizationServers`, it turns on the protected-resource metadata. */
  resource?: string | undefined;
  /** The issuers from which clients can get a token. */
  authorizationServers?: readonly string[] | undefined;
  /** The scopes that clients are told to ask for. Each registration enforces its own `scopes`. */
  scopes?: readonly string[] | undefined;
}
