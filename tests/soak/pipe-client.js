// A client on a pipe. It sends rounds of requests, each round with the same ids.
import { openSocket } from "../support/socket.js";
import { cancellationOf, nextRequest, WAIT } from "./requests.js";

const ROUND = 50;
const lineOf = (message) => `${JSON.stringify(message)}\n`;

export class PipeClient {
  #socket;
  #onReply;
  #onClose;

  constructor(url, format, random, tally) {
    Object.assign(this, { url, format, random, tally });
  }

  async send(count) {
    for (let left = count; left > 0; left -= ROUND) {
      this.#socket ??= await this.#connect();
      await this.#round(Math.min(left, ROUND));
    }
  }

  close() {
    this.#socket?.removeAllListeners("close").destroy();
    this.#socket = undefined;
  }

  async #connect() {
    const socket = await openSocket(this.url);
    let rest = "";
    socket.on("close", () => this.#onClose());
    return socket.setEncoding("utf8").on("data", (text) => {
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      for (const line of lines) if (!socket.destroyed) this.#onReply(JSON.parse(line));
    });
  }

  /** At its first reply, when the calls are running, a round cancels the one that waits, or hangs up. */
  #round(size) {
    const { random, format, tally } = this;
    const waiter = size > 1 ? random.below(size) : -1;
    const open = new Map();
    let lines = "";
    for (let id = 0; id < size; id++) {
      open.set(id, nextRequest(random, format, id, id === waiter ? WAIT : undefined));
      lines += lineOf(open.get(id).message);
    }
    tally.sent += size;
    this.#socket.write(lines);

    return new Promise((resolve, reject) => {
      this.#onClose = () => reject(new Error("The server closed a pipe"));
      this.#onReply = (reply) => {
        if (!open.has(reply.id)) throw new Error(`No request waits for ${JSON.stringify(reply)}`);
        open.get(reply.id).check(reply);
        open.delete(reply.id);
        tally.answered++;
        if (open.has(waiter)) this.#interrupt(open, waiter);
        if (open.size === 0) resolve();
      };
    });
  }

  #interrupt(open, waiter) {
    if (this.random.below(50) > 0) {
      this.#socket.write(lineOf(cancellationOf(waiter)));
      this.tally.cancelled++;
      open.delete(waiter);
    } else {
      this.close();
      this.tally.disconnects++;
      this.tally.abandoned += open.size;
      open.clear();
    }
  }
}
