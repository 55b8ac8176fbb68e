import type { AuthOptions } from "../../index.js";
import type { WebUrl } from "../../types/platform.js";

/** The options of `jwt`. */
export interface JwtOptions {
  /** The authorization server's identifier, exactly as its tokens give it in `iss`. */
  issuer: string;
  /** What `aud` must hold: normally this server's public URL, such as `https://example.com/mcp`. */
  audience: string;
  /** The issuer's public keys: the URL of its JSON Web Key Set, or the set itself. */
  jwks: string | WebUrl | { keys: readonly object[] };
  /** The scopes that a scope includes, such as `{ admin: ["write"], write: ["read"] }`. It is transitive. */
  implies?: Readonly<Record<string, readonly string[]>> | undefined;
  /** The scopes that clients are told to ask for. Each registration enforces its own `scopes`. */
  scopes?: readonly string[] | undefined;
  /** This server's public URL, for the metadata. Needed only where `audience` is something else. */
  resource?: string | undefined;
}

/** The caller of a verified token. Its claims are fields too, so `{ to: { org } }` can select by them. */
export interface JwtAuth {
  /** The claim `sub`, or `client_id` in a token without one. */
  subject: string;
  /** The scopes in the claim `scope` or else `scp`, and all that they imply. */
  scopes: string[];
  /** The claim `exp`. */
  expiresAt: number;
  [claim: string]: unknown;
}

/**
 * Builds the `auth` option for signed JWT access tokens. A token needs the issuer, the audience, an
 * expiry and a subject, or it gets 401. While the keys cannot be fetched, requests get 503.
 *
 * @throws If an option is missing, unknown or malformed.
 */
export function jwt(options: JwtOptions): AuthOptions<JwtAuth>;
