// Streamable HTTP as `Request` to `Response`.
import { decode } from "../bridge/memory.js";
import { Bell } from "../server/steps.js";
import { Exchange, withoutCore } from "./exchange.js";

/** @import { Server } from "../server/server.js" */
/** @import { Endpoint } from "./exchange.js" */

/** @typedef {{ waitUntil?(promise: unknown): void }} Lifetime The third argument of `fetch` on workerd. */

/** A body or a reply up to this size is handled in one piece. */
const SMALL_BYTES = 64 * 1024;
const JSON_HEADERS = { "content-type": "application/json" };
const encoder = new TextEncoder();

/** Output may come from another request's work. It is only queued then, and this request takes it up. */
class FetchExchange extends Exchange {
  #request;
  #bell = new Bell();
  /** @type {(string | Uint8Array<ArrayBuffer>)[]} */
  #queue = [];
  #backlog = 0;
  #complete = false;
  #abandoned = false;
  #watching = false;
  #lifetime;
  /** @type {Promise<Response> | undefined} */
  #responded;

  /**
   * @param {Server} server
   * @param {Endpoint} endpoint
   * @param {Request} request
   * @param {unknown} env
   * @param {Lifetime} [lifetime]
   */
  constructor(server, endpoint, request, env, lifetime) {
    super(server, endpoint);
    this.#request = request;
    this.env = env;
    this.#lifetime = lifetime;
  }

  get backlog() {
    return this.#backlog;
  }

  readHeaders() {
    return this.#request.headers;
  }

  async readBody() {
    const request = this.#request;
    if (request.bodyUsed) return this.failForUsedBody("Pass server.fetch a clone() of the request");
    this.limitBodyTime();
    try {
      // Firefox has no `body`.
      if (Number(request.headers.get("content-length") ?? Infinity) <= SMALL_BYTES || !request.body) {
        if (!this.addBody(new Uint8Array(await request.arrayBuffer()))) return;
      } else if (!(await this.#readPieces(request.body.getReader()))) {
        return;
      }
    } catch {
      return this.close();
    }
    this.endBody();
    // A request's signal is costly to make, so a handler that does not really wait gets to reply first.
    await undefined;
    this.#watchClient();
  }

  #watchClient() {
    if (this.closed || this.#watching) return;
    this.#watching = true;
    const { signal } = this.#request;
    const onGone = () => {
      this.stopTimer();
      this.close();
    };
    if (signal.aborted) onGone();
    else signal.addEventListener("abort", onGone);
    // Without this, workerd may just stop a request whose client has gone, and its call would never end.
    if (!this.responding) this.#lifetime?.waitUntil?.(this.#responded);
  }

  /** @param {ReadableStreamDefaultReader<Uint8Array>} reader */
  async #readPieces(reader) {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      if (this.addBody(piece.value)) continue;
      reader.releaseLock();
      return false;
    }
    return true;
  }

  /** @param {Uint8Array} view */
  own(view) {
    return view.length <= SMALL_BYTES ? decode(view) : view.slice();
  }

  /**
   * @param {(string | Uint8Array<ArrayBuffer>)[]} pieces
   * @param {boolean} last
   */
  respond(pieces, last) {
    for (const piece of pieces) {
      this.#queue.push(piece);
      this.#backlog += piece.length;
    }
    this.#complete = last;
    this.#bell.ring();
  }

  abandon() {
    this.#abandoned = true;
    this.#queue = [];
    this.close();
  }

  close() {
    super.close();
    this.#bell.ring();
  }

  response() {
    this.#responded = this.#response();
    return this.#responded;
  }

  async #response() {
    while (!this.responding && !this.closed) await this.#bell.rung();
    this.stopTimer();
    // The client has gone, or its body could not be read.
    if (!this.responding) return new Response(null, { status: 400 });
    const init = { status: this.status, headers: this.responseHeaders ?? JSON_HEADERS };
    if (this.#complete && this.#queue.length <= 1) {
      this.close();
      return new Response(this.#queue[0], init);
    }
    if (this.#complete) this.limitReadingTime();
    else this.keepAlive();
    this.#watchClient();
    return new Response(this.#stream(), init);
  }

  #stream() {
    let cancelled = false;
    return new ReadableStream(
      {
        pull: async (controller) => {
          while (this.#queue.length === 0 && !this.#complete && !this.closed) await this.#bell.rung();
          if (cancelled) return;
          if (this.#abandoned)
            return controller.error(new Error("The response was not read within limits.bodyMs"));
          for (let size = 0; size < SMALL_BYTES && this.#queue.length > 0; ) {
            const piece = /** @type {string | Uint8Array} */ (this.#queue.shift());
            controller.enqueue(typeof piece === "string" ? encoder.encode(piece) : piece);
            size += piece.length;
            this.#backlog -= piece.length;
          }
          this.countUnread();
          if (this.#queue.length > 0 && this.#complete) this.limitReadingTime();
          if (this.#queue.length > 0 || (!this.#complete && !this.closed)) return;
          this.stopTimer();
          this.close();
          controller.close();
        },
        cancel: () => {
          cancelled = true;
          this.stopTimer();
          this.close();
        },
      },
      { highWaterMark: 0 },
    );
  }
}

/**
 * @param {Server} server
 * @param {Endpoint} endpoint
 * @param {Request} request
 * @param {unknown} [env]
 * @param {Lifetime} [lifetime]
 * @returns {Promise<Response>}
 */
export function handleFetch(server, endpoint, request, env, lifetime) {
  const { outage } = server;
  if (outage)
    return Promise.resolve(new Response(withoutCore(outage), { status: 503, headers: JSON_HEADERS }));
  let headers = "";
  for (const [name, value] of request.headers) headers += `${name}\n${value}\n`;
  const exchange = new FetchExchange(server, endpoint, request, env, lifetime);
  exchange.begin(request.method, request.url, headers);
  return exchange.response();
}
