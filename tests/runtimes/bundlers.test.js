// The examples, through each bundler with its default settings. Wrangler is in edge.test.js.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { launch, open, serveFolder } from "./browser.js";
import { json } from "./fixture/behaviour.js";
import { fullProject, temporaryFolder } from "./project.js";
import { assertGreets, overStdio, sessionFor } from "./suite.js";

const project = await fullProject();
const root = join(project, "browser-worker");

// Each output goes to a folder with no node_modules above it, so it must hold all that it needs.

async function withEsbuild(options) {
  const outdir = temporaryFolder();
  const { warnings } = await esbuild.build({ absWorkingDir: project, bundle: true, outdir, ...options });
  assert.deepEqual(warnings, []);
  return outdir;
}

async function withWebpack(options) {
  const path = temporaryFolder();
  const stats = await promisify(webpack)({
    context: project,
    mode: "production",
    output: { path },
    ...options,
  });
  const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
  // Its advice on size starts at 244 KiB, which the official client alone exceeds.
  assert.deepEqual(
    [...errors, ...warnings.filter(({ message }) => !/size limit|performance/.test(message))],
    [],
  );
  return path;
}

function withPage(folder) {
  writeFileSync(join(folder, "index.html"), readFileSync(join(root, "index.html")));
  return folder;
}

const FOR_NODE = {
  // The example awaits at its top level, which needs this format.
  esbuild: async () => {
    const options = { entryPoints: ["node-stdio/server.js"], platform: "node", format: "esm" };
    return join(await withEsbuild({ ...options, outExtension: { ".js": ".mjs" } }), "server.mjs");
  },
  webpack: async () =>
    join(await withWebpack({ entry: "./node-stdio/server.js", target: "node" }), "main.js"),
};
for (const [bundler, bundle] of Object.entries(FOR_NODE)) {
  test(`${bundler}: the stdio example greets`, async (t) =>
    assertGreets(t, overStdio([process.execPath, await bundle()])));
}

test("esbuild: a server bundled as CommonJS, its default for Node, validates a JSON Schema", async (t) => {
  const contents = 'import { server } from "./fixture/server.js"; server.serve();';
  const folder = await withEsbuild({ stdin: { contents, resolveDir: project }, platform: "node" });
  const { client } = await sessionFor(t, overStdio([process.execPath, join(folder, "stdin.js")]));
  assert.equal(await json(client, "measure", { text: "four" }), 4);
});

const FOR_BROWSERS = {
  async esbuild(t) {
    const entryPoints = ["browser-worker/main.js", "browser-worker/worker.js"];
    return serveFolder(t, withPage(await withEsbuild({ entryPoints, format: "esm" })));
  },
  webpack: async (t) => serveFolder(t, withPage(await withWebpack({ entry: "./browser-worker/main.js" }))),
  async "vite dev"(t) {
    const server = await vite.createServer({
      root,
      logLevel: "error",
      server: { host: "127.0.0.1", port: 0 },
    });
    t.after(() => server.close());
    return (await server.listen()).resolvedUrls.local[0];
  },
  async "vite build"(t) {
    await vite.build({ root, logLevel: "error" });
    return serveFolder(t, join(root, "dist"));
  },
};

test("the browser example greets", async (t) => {
  const browser = await launch(t, "Chromium");
  for (const [bundler, serve] of Object.entries(FOR_BROWSERS)) {
    await t.test(bundler, async (t) => {
      const page = await open(t, browser, await serve(t));
      const greeting = await page.waitForFunction(() => document.querySelector("output")?.textContent);
      assert.deepEqual([await greeting.jsonValue(), page.errors], ["Hello, browser!", []]);
    });
  }
});
