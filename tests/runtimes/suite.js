// Reports the behaviours of fixture/behaviour.js as subtests.
import assert from "node:assert/strict";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BEHAVIOURS, connect, ERAS } from "./fixture/behaviour.js";
import { QUIET } from "./programs.js";

export const overHttp = (url, fetch) => new StreamableHTTPClientTransport(new URL(url), { fetch });
export const overStdio = ([command, ...args], cwd) =>
  new StdioClientTransport({ command, args, cwd, env: QUIET });

/** A client that leaves when the test ends. */
export async function sessionFor(t, transport, era) {
  const session = await connect(transport, era);
  t.after(() => session.client.close());
  return session;
}

/** `start(t, era)` connects, and gives a function that runs the behaviour of a name. */
export async function checkBehaviours(t, start) {
  for (const era of ERAS) {
    await t.test(era, async (t) => {
      const run = await start(t, era);
      for (const [name, { expected }] of Object.entries(BEHAVIOURS))
        await t.test(name, { timeout: 30_000 }, async () => assert.deepEqual(await run(name), expected));
    });
  }
}

/** With the client in this process. `open(t)` gives a transport. */
export const checkBehavioursOver = (t, open) =>
  checkBehaviours(t, async (t, era) => {
    const session = await sessionFor(t, await open(t), era);
    return (name) => BEHAVIOURS[name].run(session);
  });

/** What each runtime's example offers. */
export async function assertGreets(t, transport) {
  const { client } = await sessionFor(t, transport);
  assert.equal((await client.readResource({ uri: "greeting://Zo%C3%AB" })).contents[0].text, "Hello, Zoë!");
}
