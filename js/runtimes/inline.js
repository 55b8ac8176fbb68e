// The module from its inlined base64, for the runtimes that may compile it themselves.
import base64 from "../generated/inline.js";

/** Where Node's `Buffer` is at hand. */
export const compileWithBuffer = () => new WebAssembly.Module(Buffer.from(base64, "base64"));

export function compileWithAtob() {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new WebAssembly.Module(bytes);
}
