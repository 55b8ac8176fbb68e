// The runtimes that have a process of their own: Node, Deno and Bun.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { get } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { eventually } from "../support/server.js";
import { json } from "./fixture/behaviour.js";
import { RUNTIMES, run, start, urlOf } from "./programs.js";
import { fullProject, temporaryFolder } from "./project.js";
import { assertGreets, checkBehavioursOver, overHttp, overStdio, sessionFor } from "./suite.js";

const cwd = await fullProject();
const { portTransport } = createRequire(join(cwd, "package.json"))("keelmcp/client");
const line = (id, method, params) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
// Without the second flag, Deno prints a notice about `request.signal`.
const DENO_SERVING = ["--allow-net=127.0.0.1", "--unstable-no-legacy-abort"];
const patient = { timeout: 30_000 };

for (const [runtime, command] of Object.entries(RUNTIMES)) {
  const fixture = [...command(...DENO_SERVING), "fixture/process.js"];

  async function serveHttp(t) {
    const program = start(t, [...fixture, "http"], { cwd });
    const url = await urlOf(program);
    return { program, url, ...(await sessionFor(t, overHttp(url))) };
  }

  test(`${runtime} behaves on stdio`, (t) => checkBehavioursOver(t, () => overStdio(fixture, cwd)));

  test(`${runtime} behaves on HTTP`, async (t) => {
    const { program, url, client } = await serveHttp(t);
    await checkBehavioursOver(t, () => overHttp(url));

    await t.test("a URI as long as limits.uriBytes fits in the headers", async () => {
      // Deno.serve takes 64 KiB for the whole head, and has no setting for it.
      const title = "x".repeat((runtime === "Deno" ? 63 : 64) * 1024 - "note://".length);
      const { contents } = await client.readResource({ uri: `note://${title}` });
      assert.equal(contents[0].text.length, `${title}|undefined`.length);
    });
    await t.test("a foreign Host is refused, and another path is not found", async () => {
      const statusOf = (target, headers) =>
        new Promise((resolve) =>
          get(target, { headers }, (response) => resolve(response.resume().statusCode)),
        );
      assert.equal(await statusOf(url, { host: "example.test" }), 403);
      assert.equal(await statusOf(new URL("/other", url)), 404);
    });
    await t.test("a port that is taken makes serve reject", async () => {
      const port = Number(new URL(url).port);
      const { content } = await client.callTool({ name: "listen", arguments: { port } });
      assert.equal(content[0].text, "EADDRINUSE");
    });
    await t.test("the runtime has complained of nothing", () => assert.equal(program.stderr, ""));
  });

  test(`${runtime}: nothing printed reaches stdout, and the process ends with stdin`, patient, async () => {
    const { stdout, stderr } = await run(fixture, { cwd, input: line(1, "tools/call", { name: "print" }) });
    assert.equal(stdout, '{"jsonrpc":"2.0","id":1,"result":{"content":[]}}\n');
    for (const name of ["log", "table", "write"]) assert.match(stderr, new RegExp(`printed by ${name}`));
  });

  test(`${runtime}: a folder is listed, read and watched, with no other permission`, patient, async (t) => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "a.txt"), "before");
    const { client } = await sessionFor(
      t,
      overStdio([...command("--allow-read"), "fixture/folder.js", folder], cwd),
    );
    const uri = "files://a.txt";
    assert.equal((await client.listResources()).resources[0].uri, uri);
    assert.equal((await client.readResource({ uri })).contents[0].text, "before");
    let heard;
    client.setNotificationHandler("notifications/resources/updated", ({ params }) => {
      heard = params.uri;
    });
    await client.listen({ resourceSubscriptions: [uri] });
    // The watch starts a moment after the subscription.
    await eventually(() => writeFileSync(join(folder, "a.txt"), crypto.randomUUID()) ?? heard);
    assert.equal(heard, uri);
  });

  test(`${runtime}: a closed stdout ends the server quietly`, patient, async (t) => {
    const program = start(t, fixture, { cwd });
    program.child.stdout.destroy();
    program.child.stdin.write(line(1, "ping"));
    assert.deepEqual([await program.status, program.stderr], [0, ""]);
  });

  const ENDINGS = {
    "close()": ({ client }) => client.callTool({ name: "close" }),
    SIGTERM: ({ program }) => program.child.kill("SIGTERM"),
  };
  for (const [ending, end] of Object.entries(ENDINGS)) {
    test(`${runtime}: ${ending} ends streams, cuts a stuck call short and exits`, patient, async (t) => {
      const { program, client } = await serveHttp(t);
      const subscription = await client.listen({ resourceSubscriptions: ["open://1"] });
      const stuck = client.callTool({ name: "wait", arguments: { key: "never" } }).catch((error) => error);
      await eventually(() => json(client, "count", { key: "never started" }));
      await end({ program, client });
      assert.equal(await subscription.closed, "graceful");
      assert.equal((await stuck).data.status, 503);
      assert.deepEqual([await program.status, program.stderr], [0, ""]);
    });
  }
}

test("node:worker_threads behaves", (t) =>
  checkBehavioursOver(t, (t) => {
    const worker = new Worker(join(cwd, "fixture/thread.js"));
    t.after(() => worker.terminate());
    return portTransport(worker);
  }));

const EXAMPLES = {
  "node-stdio": [process.execPath, "node-stdio/server.js"],
  deno: [...RUNTIMES.Deno(...DENO_SERVING, "--allow-env=PORT"), "deno/server.js"],
  bun: [...RUNTIMES.Bun(), "bun/server.js"],
};
for (const [name, command] of Object.entries(EXAMPLES)) {
  test(`the ${name} example greets`, patient, async (t) => {
    const transport = name.endsWith("stdio")
      ? overStdio(command, cwd)
      : overHttp(await urlOf(start(t, command, { cwd, env: { PORT: "0" } })));
    await assertGreets(t, transport);
  });
}

for (const [runtime, command] of Object.entries(RUNTIMES)) {
  test(`${runtime}: ports serve a client, and then let the process end`, patient, async () => {
    const { stdout } = await run([...command("--allow-read"), "fixture/ports.js"], { cwd });
    assert.equal(stdout, "port|read\n".repeat(runtime.includes("Node") ? 1 : 2));
  });

  test(`${runtime}: CommonJS can require the package`, async () => {
    const { stdout } = await run([...command("--allow-read"), "fixture/required.cjs"], { cwd });
    assert.equal(stdout, "required\n");
  });
}
