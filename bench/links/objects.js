// Message objects cannot leave a process, so their load generator lives in the server's, and takes orders by IPC.
/** @import { Json, Link, Served, Tally, Traffic } from "../types.js" */
import { once } from "node:events";
import { MessageChannel } from "node:worker_threads";

/**
 * @param {import("./process.js").ServerProcess} server
 * @param {Traffic} traffic
 * @returns {Promise<Link>}
 */
export async function objectLink(server, { window = 512 }) {
  await server.firstLine();
  /** @param {Json} order */
  const command = async (order) => {
    server.child.send(order);
    return (await once(server.child, "message"))[0];
  };
  return {
    process: server,
    exchange: (message) => command({ message }),
    async prepare(ring) {
      await command({ ring });
      return (seconds) => command({ seconds, window });
    },
  };
}

/**
 * The side of the server's process.
 * @param {Served} served
 * @param {string} transport "handle" or "port"
 */
export async function host(served, transport) {
  /** @type {(message: Json) => void} */
  let receive = () => {};
  const send = await connect(served, transport, (message) => message && receive(message));
  /** @type {Json[]} */
  let ring = [];

  /** @param {Json} message */
  const exchange = (message) =>
    new Promise((resolve) => {
      receive = (reply) => resolve([reply]);
      send(message);
      if (message.id === undefined) resolve([]);
    });

  /** @param {{ seconds: number, window: number }} order @returns {Promise<Tally>} */
  const load = ({ seconds, window }) =>
    new Promise((resolve) => {
      const start = performance.now();
      let [sent, replies, errors] = [0, 0, 0];
      receive = ({ result }) => {
        replies++;
        if (!result || result.isError) errors++;
        const elapsed = (performance.now() - start) / 1000;
        if (elapsed < seconds) send(ring[sent++ % ring.length]);
        else if (replies === sent) resolve({ replies, errors, seconds: elapsed });
      };
      while (sent < window) send(ring[sent++]);
    });

  process.on("message", async (/** @type {Json} */ order) => {
    ring = order.ring ?? ring;
    process.send?.(order.ring ? {} : await (order.message ? exchange(order.message) : load(order)));
  });
  console.log("Ready");
}

/** @param {Served} served @param {string} transport @param {(message: Json) => void} receive */
async function connect(served, transport, receive) {
  if (transport === "handle" && served.connect) return served.connect(receive);
  if (transport !== "port" || !served.attach)
    throw new Error(`This contender has no transport "${transport}".`);
  const { port1, port2 } = new MessageChannel();
  await served.attach(port2);
  port1.on("message", receive);
  return (/** @type {Json} */ message) => port1.postMessage(message);
}
