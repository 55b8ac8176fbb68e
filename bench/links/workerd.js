import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { inBench, ServerProcess, scratch } from "./process.js";

/**
 * Bundles a worker as its deployment would: minified, with any WASM as a file beside it.
 * @param {string} source A module whose imports are relative to the benchmark's folder.
 * @param {import("esbuild").BuildOptions} [options]
 */
export async function bundle(source, options) {
  const { outputFiles = [] } = await build({
    stdin: { contents: source, resolveDir: inBench("") },
    outdir: ".",
    entryNames: "worker",
    bundle: true,
    minify: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker"],
    loader: { ".wasm": "copy" },
    external: ["node:*"],
    logLevel: "silent",
    ...options,
  });
  return outputFiles.map(({ path, contents }) => ({ name: basename(path), contents }));
}

/** @param {string} contender @param {string} id */
export async function startWorkerd(contender, id) {
  const source = `
    import { create } from "./contenders/${contender}.js";
    import { trafficOf } from "./workloads.js";
    const traffic = trafficOf("${id}");
    export default { fetch: create(await traffic.catalog(), traffic).fetch };`;
  // In one file, the lazy import of Zod would leave the official SDK's own import of it uninitialised.
  const external = ["node:*", "@modelcontextprotocol/server/stdio", "@tmcp/transport-stdio"];
  const files = await bundle(source, { external, splitting: true });
  const folder = mkdtempSync(join(scratch, "worker-"));
  for (const { name, contents } of files) writeFileSync(join(folder, name), contents);
  const config = join(folder, "config.capnp");
  writeFileSync(config, configuration(files.map(({ name }) => name)));

  const server = new ServerProcess(
    inBench("node_modules/.bin/workerd"),
    ["serve", config, "--control-fd=3"],
    { extra: "pipe" },
  );
  const { port } = JSON.parse(
    await server.firstLine(/** @type {NodeJS.ReadableStream} */ (server.child.stdio[3])),
  );
  return { server, url: `http://127.0.0.1:${port}/mcp` };
}

/** tmcp needs `nodejs_compat`, and it gives the peers `Buffer`'s base64. @param {string[]} files */
function configuration(files) {
  const mainFirst = new Set(["worker.js", ...files]);
  const modules = [...mainFirst].map(
    (name) => `(name = "${name}", ${name.endsWith(".wasm") ? "wasm" : "esModule"} = embed "${name}")`,
  );
  return `
    using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "main", worker = (
        modules = [${modules.join(", ")}],
        compatibilityDate = "2026-01-01",
        compatibilityFlags = ["nodejs_compat"],
      ))],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`;
}
