// Builds the core and writes js/generated. With --check it only compares, and fails on any difference.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { glueModule, glueTypes, inlineModule, layoutModule } from "./generate.js";
import { root, run, stop } from "./shell.js";
import { sourcesHash } from "./sources.js";
import { configure, useToolchain } from "./toolchain.js";

const env = useToolchain();
const build = configure("wasm", env);
run("cmake", ["--build", build], { env });

const wasm = readFileSync(join(build, "core.wasm"));
const files = {
  "core.wasm": wasm,
  "inline.js": inlineModule(wasm),
  "glue.js": glueModule(readFileSync(join(build, "core.js"), "utf8")),
  "glue.d.ts": glueTypes(readFileSync(join(root, "bindings/bindings.cpp"), "utf8")),
  "layout.js": layoutModule(readFileSync(join(root, "src/protocol/layout.hpp"), "utf8")),
  "sources.sha256": `${sourcesHash()}\n`,
};

mkdirSync(join(root, "js/generated"), { recursive: true });
for (const [name, content] of Object.entries(files)) {
  const path = join(root, "js/generated", name);
  if (existsSync(path) && readFileSync(path).equals(Buffer.from(content))) continue;
  if (process.argv.includes("--check"))
    stop(`js/generated/${name} is out of date. Run npm run build:core and commit it.`);
  writeFileSync(path, content);
}
console.log(`core.wasm: ${wasm.length} bytes`);
