// One HTTP request and its response, whichever server carries them. The core decides what is answered; this
// asks `verify`, gathers the body and keeps time.
import { ChannelKind, Denial, INTERNAL_ERROR, Step } from "../generated/layout.js";
import { Channel } from "../server/channel.js";

/** @import { Auth } from "../index.js" */
/** @import { Server } from "../server/server.js" */

/**
 * Where an HTTP server has put the endpoint.
 * @typedef {object} Endpoint
 * @property {string} path Empty for any.
 * @property {boolean} loopback Whether it is known to be bound to loopback.
 * @property {boolean} [closing]
 */

const KEEP_ALIVE_MS = 15_000;

/** What is answered when there is no core to answer. */
export const withoutCore = (/** @type {string} */ message) =>
  JSON.stringify({ jsonrpc: "2.0", error: { code: INTERNAL_ERROR, message } });

export class Exchange extends Channel {
  status = 200;
  /** Without any, the response is JSON. @type {Record<string, string> | undefined} */
  responseHeaders = undefined;
  /** Whether any of the response has been handed to the server. */
  responding = false;
  /** @type {Uint8Array[]} */
  #body = [];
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
   * @param {string} method
   * @param {string} target
   * @param {string} headers Names, in lower case, and values, each ended by a newline.
   */
  begin(method, target, headers) {
    const { core, id, endpoint } = this;
    if (core.dead) return this.onTrap();
    if (this.server.closing || endpoint.closing) core.engine.windDown(id);
    const step = core.engine.receiveHead(
      id,
      endpoint.loopback ? 1 : 0,
      core.put(`${method}\n${target}\n${endpoint.path}\n${headers}`),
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

  /** For a body that has not all arrived. */
  limitBodyTime() {
    this.#timer = setTimeout(() => this.core.engine.deny(this.id, Denial.slow), this.server.limits.bodyMs);
  }

  /**
   * False if the request has been refused.
   * @param {Uint8Array} piece
   */
  addBody(piece) {
    const held = this.core.engine.holdBody(this.id, piece.length) !== 0;
    if (held) this.#body.push(piece);
    else this.#body = [];
    return held;
  }

  endBody() {
    const { core, id } = this;
    this.stopTimer();
    const size = core.put(this.#body);
    this.#body = [];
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
        } else if (!this.closed) {
          if (this.backlog === 0) engine.keepAlive(this.id);
          this.keepAlive();
        }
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
    if (this.closed) return;
    this.respond(pieces, last);
    this.responding = true;
    if (last) this.close();
  }

  /**
   * Hands output to the server. If the first is not the last, the response is a stream.
   * @param {any[]} _pieces
   * @param {boolean} _last
   */
  respond(_pieces, _last) {}

  onTrap() {
    if (!this.responding) this.onHead(500, "content-type\napplication/json\n");
    this.#pass(this.responding ? [] : [withoutCore("Internal error")], true);
  }
}
