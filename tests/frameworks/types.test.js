import { test } from "node:test";
import { assertCompiles } from "../support/typescript.js";

test("a server mounts in TypeScript as the docs show, with each framework's own types", () => {
  assertCompiles(new URL("tsconfig.json", import.meta.url));
});
