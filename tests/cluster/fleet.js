// Three server processes on one Valkey, behind a proxy that hands each request to the next.
import { request as forward } from "node:http";
import { pipeline } from "node:stream";
import { cappedServer } from "../support/child.js";
import { eventually } from "../support/server.js";
import { listenOnLoopback } from "../support/socket.js";
import { startValkey } from "./valkey.js";

export async function startFleet(t) {
  const valkey = await startValkey(t);
  const start = () => cappedServer(t, { valkey: valkey.clientOptions, secret: "the same on every instance" });
  const instances = await Promise.all([start(), start(), start()]);
  /** The instance of each request so far. */
  const served = [];

  const origin = await listenOnLoopback(t, (request, response) => {
    const instance = instances[(instances.indexOf(served.at(-1)) + 1) % instances.length];
    served.push(instance);
    const { method, headers } = request;
    const upstream = forward(instance.url, { method, headers, agent: false }, (reply) =>
      pipeline(reply, response.writeHead(reply.statusCode, reply.headers), () => {}),
    );
    request.pipe(upstream).on("error", () => response.destroy());
    response.on("close", () => upstream.destroy());
  });

  const fleet = {
    url: `${origin}/mcp`,
    valkey,
    instances,
    served,
    /** Takes an instance out of the proxy's turn, and ends it. */
    stop: (instance, signal) => instances.splice(instances.indexOf(instance), 1)[0].kill(signal),
    async add() {
      instances.push(await start());
      await fleet.linked();
    },
    /** The instance of which a count in `stats` is not zero. */
    holding: (count) =>
      eventually(async () => {
        const stats = await Promise.all(instances.map((instance) => instance.stats()));
        return instances[stats.findIndex((each) => each[count] > 0)];
      }, `an instance has ${count}`),
    /** Waits until every instance is subscribed to the bus. */
    async linked() {
      const client = await valkey.connect();
      await eventually(async () => (await client.pubSubNumSub("keelmcp")).keelmcp === instances.length);
      await client.close();
    },
  };
  await fleet.linked();
  return fleet;
}
