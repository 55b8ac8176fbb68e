// A server in a module worker, and the official client in its page.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { BROWSERS, launch, open, serveFolder } from "./browser.js";
import { fullProject, temporaryFolder } from "./project.js";
import { checkBehaviours } from "./suite.js";

const site = temporaryFolder();
await build({
  absWorkingDir: await fullProject(),
  entryPoints: ["fixture/page.js", "fixture/worker.js"],
  bundle: true,
  format: "esm",
  outdir: site,
});
writeFileSync(join(site, "index.html"), '<!doctype html><script type="module" src="page.js"></script>');

const policy = (scripts) => ({ "content-security-policy": `default-src 'none'; script-src ${scripts}` });

for (const name of BROWSERS) {
  test(name, async (t) => {
    const browser = await launch(t, name);
    const url = await serveFolder(t, site, policy("'self' 'wasm-unsafe-eval'"));

    async function connected(t, era) {
      const page = await open(t, browser, url);
      await page.evaluate((era) => suite.start(era), era);
      return page;
    }

    await t.test("behaves, under a policy that allows only 'wasm-unsafe-eval'", (t) =>
      checkBehaviours(t, async (t, era) => {
        const page = await connected(t, era);
        return (behaviour) => page.evaluate((behaviour) => suite.run(behaviour), behaviour);
      }),
    );

    await t.test("what cannot work here says what to write instead", async (t) => {
      const said = await (await connected(t, "modern")).evaluate(() => suite.call("misuse"));
      assert.match(said.serve, /server\.attach\(self\)/);
      assert.match(said.listener, /server\.fetch/);
    });

    await t.test("without 'wasm-unsafe-eval' the worker fails, and the error names the policy", async (t) => {
      const page = await open(t, browser, await serveFolder(t, site, policy("'self'")));
      const message = await page.evaluate(
        () =>
          new Promise((resolve) => {
            new Worker("worker.js", { type: "module" }).onerror = (event) => resolve(event.message);
          }),
      );
      assert.match(message, /Content Security policy|CSP/i);
    });
  });
}
