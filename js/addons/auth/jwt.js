/** @import { JWTPayload, JWTVerifyGetKey, JWTVerifyOptions } from "jose" */
/** @import { JwtAuth, JwtOptions } from "./index.js" */
import { createLocalJWKSet, createRemoteJWKSet, errors, jwtVerify } from "jose";

const OPTION_NAMES = ["issuer", "audience", "jwks", "implies", "scopes", "resource"];

/** Failures to find a key that are the token's fault. Any other says nothing about the token. */
const TOKEN_FAULTS = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];

/** @type {typeof import("./index.js").jwt} */
export function jwt(options) {
  checkOptions(options);
  const { issuer, audience, resource = audience, scopes } = options;
  const findKey = keyFinder(options.jwks);
  const implies = new Map(Object.entries(options.implies ?? {}));
  const expected = { issuer, audience, requiredClaims: ["exp"] };
  return {
    verify: async (token) => callerOf(await verifiedClaims(token, findKey, expected), implies),
    resource,
    authorizationServers: [issuer],
    ...(scopes && { scopes }),
  };
}

/** @param {JwtOptions} options */
function checkOptions(options) {
  const unknown = Object.keys(options ?? {}).find((name) => !OPTION_NAMES.includes(name));
  if (unknown) throw new TypeError(`jwt: unknown option "${unknown}". Use ${OPTION_NAMES.join(", ")}.`);
  // jose skips the check of a claim whose expected value is missing.
  if (!isText(options?.issuer)) throw new TypeError('jwt: set "issuer" to the "iss" claim of your tokens.');
  if (!isText(options.audience)) {
    throw new TypeError(
      'jwt: set "audience" to the "aud" claim of tokens for this server, normally its URL.',
    );
  }
  if (!isHttpUrl(options.resource ?? options.audience)) {
    throw new TypeError(
      `jwt: "${options.resource ?? options.audience}" is not an HTTP URL, which clients need to get a token. ` +
        'Set "resource" to the public URL of this server.',
    );
  }
  if (!isTextList(options.scopes ?? [])) throw new TypeError('jwt: "scopes" must be an array of strings.');
  if (!Object.values(options.implies ?? {}).every(isTextList)) {
    throw new TypeError('jwt: "implies" must map scopes to arrays of scopes, as in { write: ["read"] }.');
  }
}

/**
 * @param {JwtOptions["jwks"]} jwks
 * @returns {JWTVerifyGetKey}
 */
function keyFinder(jwks) {
  const keySet = openKeySet(jwks);
  return async (header, token) => {
    try {
      return await keySet(header, token);
    } catch (cause) {
      if (TOKEN_FAULTS.some((fault) => cause instanceof fault)) throw cause;
      const error = new Error(`jwt: cannot get the issuer's keys from "jwks": ${cause}`, { cause });
      throw Object.assign(error, { status: 503 });
    }
  };
}

/** @param {JwtOptions["jwks"]} jwks */
function openKeySet(jwks) {
  if (isHttpUrl(jwks)) return createRemoteJWKSet(new URL(String(jwks)));
  try {
    return createLocalJWKSet(/** @type {import("jose").JSONWebKeySet} */ (jwks));
  } catch (cause) {
    throw new TypeError('jwt: "jwks" must be the HTTP URL of a key set, or a set { keys: [...] }.', {
      cause,
    });
  }
}

/**
 * @param {string} token
 * @param {JWTVerifyGetKey} findKey
 * @param {JWTVerifyOptions} expected
 */
async function verifiedClaims(token, findKey, expected) {
  try {
    return (await jwtVerify(token, findKey, expected)).payload;
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    // While keys rotate, a token without "kid" fits several.
    for await (const key of error) {
      const verified = await jwtVerify(token, key, expected).catch(() => undefined);
      if (verified) return verified.payload;
    }
    throw error;
  }
}

/**
 * @param {JWTPayload} claims
 * @param {Map<string, readonly string[]>} implies
 * @returns {JwtAuth}
 */
function callerOf(claims, implies) {
  const subject = claims.sub ?? claims.client_id;
  if (!isText(subject)) throw new Error('jwt: the token names no caller in "sub" or "client_id".');
  return { ...claims, subject, scopes: heldScopes(claims, implies), expiresAt: Number(claims.exp) };
}

/**
 * @param {JWTPayload} claims
 * @param {Map<string, readonly string[]>} implies
 */
function heldScopes(claims, implies) {
  const granted = claims.scope ?? claims.scp;
  const held = new Set((typeof granted === "string" ? granted.split(" ") : [granted].flat()).filter(isText));
  // A Set's iterator also visits what is added meanwhile, once each, so cycles end.
  for (const scope of held) {
    for (const implied of implies.get(scope) ?? []) held.add(implied);
  }
  return [...held];
}

/**
 * @param {unknown} value
 * @returns {value is string}
 */
function isText(value) {
  return typeof value === "string" && value !== "";
}

/** @param {unknown} value */
function isTextList(value) {
  return Array.isArray(value) && value.every(isText);
}

/** @param {unknown} value */
function isHttpUrl(value) {
  return /^https?:/i.test(String(value)) && URL.canParse(String(value));
}
