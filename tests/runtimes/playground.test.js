// The playground, as a person uses it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/server.js";
import { launch, open } from "./browser.js";
import { start, urlOf } from "./programs.js";
import { checkout } from "./project.js";

const MARKUP = "<img src=x onerror=alert(1)><b>bold";

test("the playground", async (t) => {
  const url = await urlOf(start(t, ["npm", "run", "playground"], { cwd: checkout }));
  const page = await open(t, await launch(t, "Chromium"), url);

  const texts = (selector) => page.$$eval(selector, (found) => found.map((each) => each.textContent));
  const shows = (selector, text) =>
    eventually(
      async () => (await texts(selector)).some((each) => each.includes(text)),
      `${selector}: ${text}`,
    );
  const type = (uri) => page.locator("#uri").fill(uri);
  const pick = (uri) => page.locator(`#resources ::-p-text("${uri}")`).click();
  async function add(template) {
    await page.locator("#template").fill(template);
    await page.keyboard.press("Enter");
  }

  await t.test("opens on a URI's owner, its values, its rival and its JSON", async () => {
    await shows("#owner", "repo://{owner}/{name}/issues/{number}{?view}");
    assert.deepEqual(await texts(".value"), ['owner "acme"', 'name "rocket"', 'number "42"']);
    assert.equal((await texts("dd")).at(-1), "repo://{owner}/{name}/{+path}");
    assert.match((await texts("figure pre"))[0], /^{\n {2}"repository": "acme\/rocket",\n/);
  });

  await t.test("a closer template takes the URI over, and gives it back when removed", async () => {
    await add("repo://acme/{project}/issues/{id}");
    await shows("#owner", "repo://acme/{project}/issues/{id}");
    assert.deepEqual(await texts(".value"), ['project "rocket"', 'id "42"']);
    await page.locator('[aria-label="Remove repo://acme/{project}/issues/{id}"]').click();
    await shows("#owner", "repo://{owner}/{name}/issues/{number}{?view}");
  });

  await t.test("a bad template is explained, and stays in its field", async () => {
    await add("bad://{open");
    await shows("#problem", "bad://{open");
    assert.equal(await page.$eval("#template", ({ value }) => value), "bad://{open");
  });

  await t.test("a URI without an owner is not found", async () => {
    await type("nothing://here");
    await shows(".notice", "not found");
  });

  await t.test("an image is drawn", async () => {
    await pick("rings://teal.png");
    await page.waitForFunction(() => document.querySelector("figure img")?.naturalWidth === 320);
  });

  await t.test("markup in a resource, a value or a message stays text", async () => {
    await pick("docs://welcome");
    await shows("figure pre", "<b>this</b>");
    await type(`repo://a/b/${encodeURIComponent(MARKUP)}`);
    for (const selector of ["figure pre", ".value", "#messages pre"]) await shows(selector, MARKUP);
    assert.deepEqual(await texts("main img, pre b, .value b"), []);
  });

  await t.test("the messages show both directions, and can be cleared", async () => {
    await shows("#messages .sent summary", "resources/read");
    await shows("#messages .received summary", "notifications/resources/list_changed");
    await page.locator("#clear").click();
    assert.deepEqual(await texts("#messages li"), []);
  });

  await t.test("the page has thrown nothing", () => assert.deepEqual(page.errors, []));
});
