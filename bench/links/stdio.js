/** @import { Json, Link, Tally, Traffic } from "../types.js" */
/** @import { ServerProcess } from "./process.js" */
/** @import { Output } from "./output.js" */
import { countLines } from "./lines.js";

/** Ends both `"error":` and `"isError":`, and occurs in no workload's result. */
const ERROR = 'rror":';

/** An error is shorter than this. */
const LONG_LINE = 4096;

/**
 * The chunk as text, with only the newlines of the long lines at its start, and without a long end that has
 * none. Searching those would make the load generator slower than the quickest servers.
 * @param {Buffer} chunk
 */
function withoutLongLines(chunk) {
  let newlines = "";
  let start = 0;
  for (let end = chunk.indexOf(10); end - start > LONG_LINE; end = chunk.indexOf(10, start)) {
    newlines += "\n";
    start = end + 1;
  }
  const end = chunk.includes(10, start) ? chunk.lastIndexOf(10) + 1 : start;
  return newlines + chunk.toString("latin1", start, chunk.length - end > LONG_LINE ? end : chunk.length);
}

/** @param {ServerProcess} server @param {Output} output @param {Traffic} traffic @returns {Link} */
export function stdioLink(server, output, { window = 512, notifications = 0 }) {
  const { stdin } = server.child;
  /** @type {(chunk: Buffer) => void} */
  let receive = () => {};
  output.onChunk = (chunk) => receive(chunk);

  /** @param {Json} message @returns {Promise<Json[]>} */
  async function exchange(message) {
    stdin.write(`${JSON.stringify(message)}\n`);
    if (message.id === undefined) return [];
    /** @type {Buffer[]} */
    const chunks = [];
    return new Promise((resolve, reject) => {
      receive = (chunk) => {
        chunks.push(Buffer.from(chunk));
        if (chunk.at(-1) !== 10) return;
        try {
          const messages = JSON.parse(`[${Buffer.concat(chunks).toString().trim().replaceAll("\n", ",")}]`);
          if (!messages.at(-1).method) resolve(messages);
        } catch (error) {
          reject(error);
        }
      };
    });
  }

  /** @param {(count: number) => void} send @param {number} seconds @returns {Promise<Tally>} */
  function load(send, seconds) {
    const start = performance.now();
    let [sent, lines, errors, tail] = [1, 0, 0, ""];
    send(1);
    return new Promise((resolve) => {
      receive = (chunk) => {
        const text = withoutLongLines(chunk);
        if (text === "") return;
        lines += countLines(text);
        const replies = Math.floor(lines / (1 + notifications));
        const elapsed = (performance.now() - start) / 1000;
        if (elapsed < seconds) {
          // The window doubles with each round trip, or a very slow server would take minutes to drain it.
          const allowed = replies + Math.min(window, 1 + replies);
          send(allowed - sent);
          sent = allowed;
        }
        for (let at = text.indexOf(ERROR); at >= 0; at = text.indexOf(ERROR, at + 1)) errors++;
        if ((tail + text.slice(0, ERROR.length - 1)).includes(ERROR)) errors++;
        tail = text.slice(1 - ERROR.length);
        if (replies >= sent) resolve({ replies, errors, seconds: elapsed });
      };
    });
  }

  return {
    process: server,
    exchange,
    async prepare(ring) {
      const send = ringWriter(ring, stdin);
      return (seconds) => load(send, seconds);
    },
  };
}

/**
 * Gives a function that writes the ring's next requests in one piece. The ring is laid out twice, so that no
 * run of requests wraps around.
 * @param {Json[]} ring
 * @param {NodeJS.WritableStream} output
 */
function ringWriter(ring, output) {
  const once = ring.map((message) => Buffer.from(`${JSON.stringify(message)}\n`));
  const lines = [...once, ...once];
  const bytes = Buffer.concat(lines);
  const offsets = new Uint32Array(lines.length + 1);
  for (const [index, line] of lines.entries()) offsets[index + 1] = offsets[index] + line.length;
  let next = 0;
  return (/** @type {number} */ count) => {
    if (count > 0) output.write(bytes.subarray(offsets[next], offsets[next + count]));
    next = (next + count) % ring.length;
  };
}
