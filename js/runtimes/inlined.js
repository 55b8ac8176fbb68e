import base64 from "../generated/inline.js";

/** The module from its text, which survives every bundler. */
export const inlined = () => Buffer.from(base64, "base64");
