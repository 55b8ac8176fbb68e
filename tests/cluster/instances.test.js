import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { LEGACY, MODERN } from "../support/schema.js";
import { closeAtEnd, eventually } from "../support/server.js";
import { legacy } from "../support/socket.js";
import { overHttp } from "../support/wire.js";
import { startFleet } from "./fleet.js";
import { withoutValkey as skip } from "./valkey.js";

const updates = (wire) => wire.heard("notifications/resources/updated").map(({ uri }) => uri);
const hears = (wire, uri) => eventually(() => updates(wire).includes(uri), `the client hears of ${uri}`);
const otherThan = (fleet, instance) => fleet.instances.find((each) => each !== instance);

/** The instances that served the requests of `work`. */
async function instancesOf(fleet, work) {
  const before = fleet.served.length;
  await work();
  return new Set(fleet.served.slice(before));
}

/** What a client does when its stream has broken: a session opens it again, a modern client listens again. */
const resume = (wire, ...uris) => (wire.revision === MODERN ? wire.subscribe(...uris) : wire.fetch("GET"));

for (const revision of [MODERN, LEGACY]) {
  describe(`three instances in ${revision}`, { skip }, () => {
    test("behind a round-robin proxy they act as one", async (t) => {
      const fleet = await startFleet(t);

      await t.test("a change on any instance reaches the subscriber", async (t) => {
        const wire = await overHttp(t, fleet.url, { revision });
        const uris = fleet.instances.map((_, index) => `echo://${index}`);
        await wire.subscribe(...uris);
        for (const [index, instance] of fleet.instances.entries()) {
          await instance.order("change", "echo://unrelated");
          await instance.order("change", uris[index]);
          await hears(wire, uris[index]);
        }
        assert.deepEqual([...new Set(updates(wire))].sort(), uris);
      });

      await t.test("the official client answers two questions and pages through a list", async (t) => {
        const client = new Client(
          { name: "test", version: "1" },
          {
            capabilities: { elicitation: {} },
            versionNegotiation: { mode: revision === MODERN ? "auto" : "legacy" },
          },
        );
        client.setRequestHandler("elicitation/create", ({ params }) => ({
          action: "accept",
          content: { word: params.message },
        }));
        closeAtEnd(t, () => client.close());
        await client.connect(new StreamableHTTPClientTransport(new URL(fleet.url)));
        assert.equal(client.getNegotiatedProtocolVersion(), revision);
        const asking = await instancesOf(fleet, async () => {
          assert.equal((await client.callTool({ name: "pair" })).content[0].text, "One word? Another?");
        });
        const paging = await instancesOf(fleet, async () => {
          const uris = (await client.listResources()).resources.map(({ uri }) => uri);
          assert.deepEqual(uris, [
            "loop://self",
            ...Array.from({ length: 4500 }, (_, row) => `rows://${row}`),
          ]);
        });
        assert.deepEqual([asking.size, paging.size], [3, 3]);
      });

      await t.test("a cancellation reaches the instance that runs the call", async (t) => {
        const wire = await overHttp(t, fleet.url, { revision });
        const message = wire.message("tools/call", { name: "hold", _meta: { progressToken: 1 } });
        await wire.send(message);
        const runner = await fleet.holding("calls");
        if (revision === MODERN) {
          await wire.close();
        } else {
          await wire.notify("notifications/cancelled", { requestId: message.id });
          assert.notEqual(fleet.served.at(-1), runner);
        }
        await eventually(async () => (await runner.stats()).aborted === 1);
      });

      if (revision === LEGACY) {
        await t.test("a session that is ended on one instance is ended on all", async (t) => {
          const wire = await overHttp(t, fleet.url, { revision });
          await wire.subscribe("echo://a");
          await wire.fetch("DELETE");
          await wire.stream.ended;
          for (const { url } of fleet.instances) {
            wire.url = url;
            await eventually(async () => (await wire.send(legacy("ping"))).status === 404);
          }
        });
      }
    });

    test("through a Valkey restart and a killed instance, reads work and no change is missed", async (t) => {
      const fleet = await startFleet(t);
      const wire = await overHttp(t, fleet.url, { revision });
      const uris = ["echo://outage", "echo://restarted", "echo://killed"];
      await wire.subscribe(...uris);
      const holder = await fleet.holding("listeners");
      const readEverywhere = async () => {
        for (const _ of fleet.instances)
          assert.equal((await wire.result("resources/read", { uri: "echo://a" })).contents[0].text, "a");
      };

      await fleet.valkey.stop();
      await otherThan(fleet, holder).order("change", uris[0]);
      await readEverywhere();
      wire.received.length = 0;
      await fleet.valkey.start();
      await hears(wire, uris[0]);
      await fleet.linked();

      await fleet.stop(holder, "SIGKILL");
      await readEverywhere();
      wire.received.length = 0;
      await fleet.instances[0].order("change", uris[2]);
      await resume(wire, ...uris);
      // A modern client reads again by itself after a new listen. A session is told what it may have missed.
      if (revision === LEGACY) await hears(wire, uris[2]);
      wire.received.length = 0;
      await otherThan(fleet, await fleet.holding("listeners")).order("change", uris[1]);
      await hears(wire, uris[1]);
    });
  });
}

describe("a legacy session", { skip }, () => {
  test("keeps a subscription that was accepted elsewhere while Valkey was down", async (t) => {
    const fleet = await startFleet(t);
    const wire = await overHttp(t, fleet.url, { revision: LEGACY });
    await wire.openStream();
    const holder = await fleet.holding("listeners");
    await fleet.valkey.stop();
    await wire.result("resources/subscribe", { uri: "echo://a" });
    assert.notEqual(fleet.served.at(-1), holder);
    await holder.order("change", "echo://a");
    await fleet.valkey.start();
    await hears(wire, "echo://a");
  });

  test("keeps its subscriptions through a rolling restart", async (t) => {
    const fleet = await startFleet(t);
    const wire = await overHttp(t, fleet.url, { revision: LEGACY });
    await wire.subscribe("echo://a");
    const holder = await fleet.holding("listeners");
    for (const old of [...fleet.instances.filter((each) => each !== holder), holder]) {
      await fleet.add();
      await fleet.stop(old, "SIGTERM");
    }
    await wire.stream.ended;
    wire.received.length = 0;
    await resume(wire);
    await fleet.instances[0].order("change", "echo://a");
    await hears(wire, "echo://a");
  });
});

test("a change made by the last call before SIGTERM's exit reaches the other instances", {
  skip,
}, async (t) => {
  const fleet = await startFleet(t);
  const [leaving, staying] = fleet.instances;
  const subscriber = await overHttp(t, staying.url);
  await subscriber.subscribe("echo://a");
  const caller = await overHttp(t, leaving.url);
  await caller.subscribe();
  const reply = caller.result("tools/call", { name: "hold", arguments: { changes: "echo://a" } });
  await fleet.holding("calls");
  const exited = fleet.stop(leaving, "SIGTERM");
  await eventually(async () => (await leaving.stats()).listeners === 0);
  await leaving.order("release");
  await reply;
  assert.equal((await exited).code, 0);
  await hears(subscriber, "echo://a");
});
