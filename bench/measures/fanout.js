/** @import { Era, Measure } from "../types.js" */
import { once } from "node:events";
import { HttpClient } from "../links/http.js";
import { initialize, message, resultOf } from "../links/messages.js";
import { startHttp } from "../links/start.js";
import { times } from "../payloads.js";
import { change, WATCHED } from "../traffic.js";
import { medianWithin, timed } from "./median.js";

/** @param {string} url @param {Era} era */
async function connect(url, era) {
  const client = new HttpClient(url);
  if (era === "legacy") await initialize(client.exchange);
  return client;
}

/**
 * @param {string} url
 * @param {Era} era
 * @param {() => void} onChange
 */
async function subscribe(url, era, onChange) {
  const client = await connect(url, era);
  /** @param {import("node:http").IncomingMessage} stream */
  const follow = (stream) =>
    stream
      .on("error", () => {}) // The server is killed in the end.
      .on("data", (chunk) => chunk.includes("resources/updated") && chunk.includes(WATCHED) && onChange());
  if (era === "legacy") {
    // Not awaited: the official SDK's stream has no head until its first message. One that fails never hears.
    client.open().then(follow, () => {});
    resultOf(
      await client.exchange(message(era, 1, { method: "resources/subscribe", params: { uri: WATCHED } })),
    );
  } else {
    const params = { notifications: { resourceSubscriptions: [WATCHED] } };
    await once(
      follow(await client.open(message(era, 1, { method: "subscriptions/listen", params }))),
      "data",
    );
  }
}

/**
 * The time from a call that announces a change until the last subscriber has heard of it.
 * @type {Measure}
 */
export const fanout = {
  unit: "ms",
  async enter(contender, heat) {
    const { server, url } = await startHttp(contender, heat);
    const {
      era,
      workload: { count = 0 },
    } = heat;
    /** @type {(index: number) => void} */
    let hear = () => {};
    let joined = 0;
    const join = async () => {
      while (joined < count) {
        const index = joined++;
        await subscribe(url, era, () => hear(index));
      }
    };
    await server.within(Promise.all(times(16, join)), 60);

    const caller = await connect(url, era);
    const announce = () => {
      const heard = new Set();
      const everyone = new Promise((resolve) => {
        hear = (index) => heard.add(index).size === count && resolve(undefined);
      });
      const call = caller.exchange(message(era, 1, change.request(0))).then(resultOf);
      return server.within(Promise.all([everyone, call]), 10);
    };
    return { process: server, sample: (seconds) => medianWithin(seconds, () => timed(announce)) };
  },
};
