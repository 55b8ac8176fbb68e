// One HTTP request and its response, whichever server carries them. The core decides what is answered; this
// asks `verify`, gathers the body and keeps time.
import { ChannelKind, Denial, INTERNAL_ERROR, SMALL_OUTPUT, Step } from "../generated/layout.js";
import { Channel } from "../server/channel.js";

/** @import { Auth } from "../index.js" */
/** @import { Server } from "../server/server.js" */

/**
 * Where an HTTP server has put the endpoint.
 * @typedef {object} Endpoint
 * @property {string} path Empty for any.
 * @property {boolean} loopback Whether it is known to be bound to loopback.
 * @property {boolean} [direct] Nothing stands between the response and its socket.
 * @property {boolean} [closing]
 */

/** Output up to this size goes to the server as a string, which costs it less than a buffer of its own. */
export const STRING_BYTES = 16 * 1024;
const KEEP_ALIVE_MS = 15_000;
const NO_BODY = new Uint8Array();

/** What is answered when there is no core to answer. */
export const withoutCore = (/** @type {string} */ message) =>
  JSON.stringify({ jsonrpc: "2.0", error: { code: INTERNAL_ERROR, message } });

/**
 * @param {Uint8Array} bytes
 * @param {number} size
 */
function enlarged(bytes, size) {
  const larger = new Uint8Array(size);
  larger.set(bytes);
  return larger;
}

export class Exchange extends Channel {
  status = 200;
  /** Without any, the response is JSON. @type {Record<string, string> | undefined} */
  responseHeaders = undefined;
  /** Whether any of the response has been handed to the server. */
  responding = false;
  /** @type {Uint8Array} */
  #body = NO_BODY;
  #bodySize = 0;
  /** What the core has been told is unread, and whether the server then held too much. */
  #unread = 0;
  #crowded = false;
  #ended = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer = undefined;
  /** @type {Promise<unknown> | undefined} */
  #held = undefined;

  /**
   * @param {Server} server
   * @param {Endpoint} endpoint
   */
  constructor(server, endpoint) {
    super(server, ChannelKind.exchange);
    this.endpoint = endpoint;
  }

  /**
   * @param {string | undefined} method
   * @param {string | undefined} target
   * @param {unknown[]} headers A name, its value, the next name, and so on.
   */
  begin(method, target, headers) {
    const { core, id, endpoint } = this;
    if (core.dead) return this.onTrap();
    if (this.server.closing || endpoint.closing) core.engine.windDown(id);
    const step = core.engine.receiveHead(
      id,
      endpoint.loopback ? 1 : 0,
      core.put(`${method}\n${target}\n${endpoint.path}\n${headers.join("\n")}`),
    );
    if (step === Step.body) this.readBody();
    else if (step === Step.verify) this.#verify(core.answer());
  }

  /** @param {string} token */
  async #verify(token) {
    const { core, id, server } = this;
    const exchange = this;
    /** @type {Auth | undefined} */
    let auth;
    this.limitBodyTime(Denial.unavailable);
    try {
      auth = await server.auth?.verify(token, {
        get headers() {
          return /** @type {Headers} */ (exchange.headers);
        },
      });
    } catch (error) {
      if (/** @type {any} */ (error)?.status === 503) {
        server.report(error, { method: "auth" });
        return core.engine.deny(id, Denial.unavailable);
      }
    }
    // Without a subject, all callers would count as one.
    const named = Boolean(auth?.subject) && typeof auth?.subject !== "object";
    if (auth && !named)
      server.report(new TypeError("auth.verify must return { subject, ... }, or undefined"), {
        method: "auth",
      });
    this.auth = auth;
    if (!named || this.#msLeft() <= 0) return core.engine.deny(id, Denial.token);
    if (core.engine.admit(id, core.put(String(auth?.subject))) === Step.body) this.readBody();
  }

  #msLeft() {
    return (this.auth?.expiresAt ?? Infinity) * 1000 - Date.now();
  }

  /** Calls `addBody` for each piece and then `endBody`. */
  readBody() {}

  /** @param {string} advice */
  failForUsedBody(advice) {
    this.server.report(new TypeError(`The request's body has been read already. ${advice}`), {
      method: "http",
    });
    this.onTrap();
  }

  /** @param {number} denial What to answer if the body, or `verify`, takes longer than `limits.bodyMs`. */
  limitBodyTime(denial = Denial.slow) {
    this.stopTimer();
    this.#timer = setTimeout(() => this.core.engine.deny(this.id, denial), this.server.limits.bodyMs);
  }

  /**
   * False if the request has been refused.
   * @param {Uint8Array} piece
   */
  addBody(piece) {
    const held = this.core.engine.holdBody(this.id, piece.length) !== 0;
    const size = this.#bodySize + piece.length;
    if (!held || this.#bodySize === 0) {
      this.#body = held ? piece : NO_BODY;
    } else {
      // In one buffer: kept one by one, tiny pieces would take many times their size.
      if (size > this.#body.length) this.#body = enlarged(this.#body, 2 * size);
      this.#body.set(piece, this.#bodySize);
    }
    this.#bodySize = size;
    return held;
  }

  endBody() {
    const { core, id } = this;
    if (this.#ended || this.closed) return;
    this.stopTimer();
    const size = core.put(
      this.#bodySize < this.#body.length ? this.#body.subarray(0, this.#bodySize) : this.#body,
    );
    this.#body = NO_BODY;
    core.engine.receive(id, size);
    this.startCalls();
  }

  /** Keeps a stream open through proxies, and ends it when its token expires. */
  keepAlive() {
    const { engine } = this.core;
    this.stopTimer();
    this.#timer = setTimeout(
      () => {
        if (this.#msLeft() <= 0) {
          engine.windDown(this.id);
          engine.cutShort(this.id);
        } else if (this.backlog === 0) {
          engine.keepAlive(this.id);
        }
        if (this.closed) return;
        if (this.#ended) this.limitReadingTime();
        else this.keepAlive();
      },
      Math.min(KEEP_ALIVE_MS, this.#msLeft()),
    );
  }

  /** Only from the exchange's own async context: on workerd a timer belongs to its request. */
  stopTimer() {
    if (this.#timer !== undefined) clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  /**
   * @param {number} status
   * @param {string} headers
   */
  onHead(status, headers) {
    this.status = status;
    this.responseHeaders = {};
    for (const [, name, value] of headers.matchAll(/([^\n]+)\n([^\n]*)\n/g))
      this.responseHeaders[name] = value;
  }

  /** @param {Promise<unknown>} published */
  holdReply(published) {
    if (!this.responding) this.#held = published;
  }

  /**
   * @param {any[]} pieces
   * @param {boolean} last
   */
  deliver(pieces, last) {
    if (this.#held) this.#held = this.#held.then(() => this.#pass(pieces, last));
    else this.#pass(pieces, last);
  }

  /**
   * @param {any[]} pieces
   * @param {boolean} last
   */
  #pass(pieces, last) {
    if (this.closed || this.#ended) return;
    this.#ended = last;
    this.respond(pieces, last);
    this.responding = true;
    this.countUnread();
    // With much unread, it stays open and counted until that is taken.
    if (last && this.#unread === 0) this.close();
  }

  /** Output that waits for its reader counts against `limits.heldBytes`. */
  countUnread() {
    const { backlog } = this;
    const unread = backlog > SMALL_OUTPUT ? backlog : 0;
    if (unread !== this.#unread) this.#crowded = this.core.engine.holdOutput(this.id, unread) === 0;
    this.#unread = unread;
  }

  get backlogLimit() {
    return this.#crowded ? Math.min(SMALL_OUTPUT, super.backlogLimit) : super.backlogLimit;
  }

  /** For a complete response that waits for its reader. */
  limitReadingTime() {
    this.stopTimer();
    this.#timer = setTimeout(() => this.abandon(), this.server.limits.bodyMs);
  }

  /** Drops the output that was never read. */
  abandon() {}

  /**
   * Hands output to the server. If the first is not the last, the response is a stream.
   * @param {any[]} _pieces
   * @param {boolean} _last
   */
  respond(_pieces, _last) {}

  onTrap() {
    if (!this.responding) this.onHead(500, "content-type\napplication/json\n");
    this.#pass(this.responding ? [] : [withoutCore("Internal error")], true);
    this.close();
  }
}
