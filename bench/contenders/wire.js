// The results that the peers' handlers must build themselves, where keelmcp takes the plain value.
/** @import { Catalog, Json } from "../types.js" */
import { Buffer } from "node:buffer";

/**
 * @param {string} uri
 * @param {string | Uint8Array | object} value
 * @returns {Json}
 */
export function readResult(uri, value) {
  if (typeof value === "string") return { contents: [{ uri, mimeType: "text/plain", text: value }] };
  if (value instanceof Uint8Array) {
    const blob = Buffer.from(value.buffer, value.byteOffset, value.length).toString("base64");
    return { contents: [{ uri, mimeType: "application/octet-stream", blob }] };
  }
  return { contents: [{ uri, mimeType: "application/json", text: JSON.stringify(value) }] };
}

/**
 * @param {string | object} value
 * @returns {Json}
 */
export function toolResult(value) {
  if (typeof value === "string") return { content: [{ type: "text", text: value }] };
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

/**
 * @param {string} text
 * @returns {Json}
 */
export function promptResult(text) {
  return { messages: [{ role: "user", content: { type: "text", text } }] };
}

/**
 * A peer's read handler. The rules run inline, which is cheaper than any middleware.
 * @param {Catalog} catalog
 * @param {(params: Json) => string | Uint8Array | object} read
 * @returns {(uri: string | { href: string }, params?: Json) => Promise<Json>}
 */
export function readHandler({ wait, rules }, read) {
  return async (uri, params) => {
    rules?.audit();
    if (rules && !rules.allow()) throw new Error("Denied");
    if (wait) await wait();
    return readResult(typeof uri === "string" ? uri : uri.href, read(params));
  };
}
