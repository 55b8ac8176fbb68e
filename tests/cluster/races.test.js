// A subscription against a change on another instance, in each order. The test decides when the bus delivers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { LEGACY } from "../support/schema.js";
import { eventually, testServer } from "../support/server.js";
import { overHttp, urlOf } from "../support/wire.js";

/** Keeps one order for all, as Redis does, but delivers only in `deliver`. */
function slowBus() {
  const queue = [];
  const subscribers = [];
  return {
    publish: (message) => queue.push(message),
    subscribe(onMessage) {
      subscribers.push(onMessage);
      return () => {};
    },
    async deliver() {
      await new Promise(setImmediate);
      while (queue.length > 0) {
        const message = queue.shift();
        for (const onMessage of subscribers) onMessage(message);
        await new Promise(setImmediate);
      }
    },
  };
}

function instance(t, bus, options) {
  const server = testServer(t, { bus, ...options?.server });
  server.resource("notes://{id}", { read: ({ id }) => id, ...options?.resource });
  return server;
}

const hears = (wire, uri) => wire.next(({ params }) => params?.uri === uri);

/** A session whose stream is on `holder`, and whose further requests go to `other`. */
async function splitSession(t, bus, holder, other) {
  const wire = await overHttp(t, holder, { revision: LEGACY });
  await wire.openStream();
  await bus.deliver();
  return Object.assign(wire, { url: await urlOf(other) });
}

for (const [where, index] of [
  ["holds the stream", 0],
  ["took the subscription", 1],
  ["did neither", 2],
]) {
  test(`a change right after a subscription is heard, if made on the instance that ${where}`, async (t) => {
    const bus = slowBus();
    const servers = [0, 1, 2].map(() => instance(t, bus));
    const wire = await splitSession(t, bus, servers[0], servers[1]);
    await wire.result("resources/subscribe", { uri: "notes://1" });
    servers[index].changed("notes://1");
    await bus.deliver();
    await hears(wire, "notes://1");
  });
}

test("a change is heard if it comes before the stream's instance has started its watch", async (t) => {
  const bus = slowBus();
  const watchers = new Set();
  const watch = (changed) => {
    watchers.add(changed);
    return () => watchers.delete(changed);
  };
  const [holder, other] = [0, 1].map(() => instance(t, bus, { resource: { watch } }));
  const wire = await splitSession(t, bus, holder, other);
  await wire.result("resources/subscribe", { uri: "notes://1" });
  for (const changed of watchers) changed({ id: "1" });
  await bus.deliver();
  await hears(wire, "notes://1");
});

test("a change is heard if it comes while the listener's instance is still joining the bus", async (t) => {
  const bus = slowBus();
  let join;
  const subscribe = (onMessage) =>
    new Promise((resolve) => {
      join = () => resolve(bus.subscribe(onMessage));
    });
  const [joining, running] = [instance(t, { ...bus, subscribe }), instance(t, bus)];
  const wire = await overHttp(t, joining);
  await wire.subscribe("notes://1");
  running.changed("notes://1");
  await bus.deliver();
  join();
  await bus.deliver();
  await hears(wire, "notes://1");
});

test("a stream ends if its instance has no room for a subscription that another accepted", async (t) => {
  const bus = slowBus();
  const holder = instance(t, bus, { server: { limits: { subscriptions: 1 } } });
  const wire = await splitSession(t, bus, holder, instance(t, bus));
  for (const uri of ["notes://1", "notes://2"]) await wire.result("resources/subscribe", { uri });
  await bus.deliver();
  await eventually(() => holder.stats().listeners === 0);
  await wire.stream.ended;
});

test("a stream that moves leaves its old instance, and takes its subscriptions along", async (t) => {
  const bus = slowBus();
  const old = instance(t, bus);
  const wire = await overHttp(t, old, { revision: LEGACY });
  await wire.subscribe("notes://1");
  await bus.deliver();
  const late = instance(t, bus);
  wire.url = await urlOf(late);
  await wire.fetch("GET");
  late.changed("notes://1");
  await bus.deliver();
  await hears(wire, "notes://1");
  assert.deepEqual([old.stats().listeners, late.stats().listeners], [0, 1]);
});

test("a bus that fails costs no request, is reported once, and is followed by a catch-up", async (t) => {
  const bus = slowBus();
  let down = false;
  const publish = (message) => (down ? Promise.reject(new Error("down")) : bus.publish(message));
  const [failing, other] = [instance(t, { ...bus, publish }), instance(t, bus)];
  const wire = await overHttp(t, other);
  await wire.subscribe("notes://1");
  await bus.deliver();
  wire.received.length = 0;
  down = true;
  failing.changed("notes://1");
  await (await overHttp(t, failing, { revision: LEGACY })).result("logging/setLevel", { level: "info" });
  assert.deepEqual(
    failing.errors.map(({ method }) => method),
    ["bus"],
  );
  down = false;
  failing.changed("notes://2");
  await bus.deliver();
  await hears(wire, "notes://1");
});
