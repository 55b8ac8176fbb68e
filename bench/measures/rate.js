/** @import { Contender, Heat, Json, Link, Measure } from "../types.js" */
import { assertContains, message, resultOf } from "../links/messages.js";
import { start } from "../links/start.js";
import { MiB, times } from "../payloads.js";
import { trafficOf } from "../workloads.js";

/**
 * Sends the nth request and checks the reply.
 * @param {Link} link
 * @param {Contender} contender
 * @param {Heat} heat
 * @param {number} n
 * @returns {Promise<Json>} What a second request had to add to the params, if one was needed.
 */
export async function check(link, contender, { workload, era }, n) {
  const { request, expected, answers, notifications = 0 } = trafficOf(workload.id);
  const { method, params } = request(n);
  /** @param {Json} [more] */
  const send = (more) =>
    link.process.within(link.exchange(message(era, n + 1, { method, params: { ...params, ...more } })), 5);
  let messages = await send();
  if (contender.id === "floor") return assertContains(resultOf(messages), expected(0));

  let retry;
  if (answers) {
    assertContains(resultOf(messages), { inputRequests: { confirm: { method: "elicitation/create" } } });
    retry = { inputResponses: answers, requestState: resultOf(messages).requestState };
    messages = await send(retry);
  }
  assertContains(resultOf(messages), expected(n));
  assertContains(messages.at(-1).id, n + 1, "id");
  assertContains(messages.length - 1, notifications, "the number of notifications");
  return retry;
}

/**
 * The requests to cycle through: enough that no id is in flight twice, and no more than a few MiB beyond that.
 * @param {Heat} heat
 * @param {Json} retry Added to every second request.
 */
function ring({ workload, era, transport }, retry) {
  const { request, window = 512, connections = 32 } = trafficOf(workload.id);
  const inFlight = ["stdio", "handle", "port"].includes(transport) ? window : connections;
  const fitting = Math.floor((4 * MiB) / JSON.stringify(request(0)).length);
  return times(Math.max(2 * inFlight, Math.min(4096, fitting)), (n) => {
    const { method, params } = request(n);
    return message(era, n + 1, { method, params: n % 2 ? { ...params, ...retry } : params });
  });
}

/**
 * Code is optimised by the number of its calls, so a warm-up of equal time would wrong the slower contenders.
 * Large messages spend their time in native code, and need few.
 * @param {Heat} heat
 */
function warmUpRequests({ workload }) {
  const { request, expected } = trafficOf(workload.id);
  return Math.min(15_000, (32 * MiB) / JSON.stringify([request(0), expected(0)]).length);
}

/** @type {Measure} */
export const rate = {
  unit: "req/s",
  async enter(contender, heat) {
    const link = await start(contender, heat);
    await check(link, contender, heat, 0);
    const load = await link.prepare(ring(heat, await check(link, contender, heat, 1234)));
    /** @param {number} seconds */
    const run = async (seconds) => {
      const tally = await link.process.within(load(seconds), seconds + 30);
      if (tally.errors > 0) throw new Error(`${tally.errors} errors in ${tally.replies} replies`);
      return tally;
    };
    return {
      process: link.process,
      sample: (seconds) => run(seconds).then((tally) => tally.replies / tally.seconds),
      async warmUp(seconds) {
        let due = warmUpRequests(heat);
        const end = performance.now() + 2500 * seconds;
        while (due > 0 && performance.now() < end) due -= (await run(seconds)).replies;
      },
    };
  },
};
