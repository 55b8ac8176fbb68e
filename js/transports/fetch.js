// Streamable HTTP as `Request` to `Response`.
import { decode } from "../bridge/memory.js";
import { Bell } from "../server/steps.js";
import { Exchange, withoutCore } from "./exchange.js";

/** @import { Server } from "../server/server.js" */
/** @import { Endpoint } from "./exchange.js" */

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

  /**
   * @param {Server} server
   * @param {Endpoint} endpoint
   * @param {Request} request
   * @param {unknown} env
   */
  constructor(server, endpoint, request, env) {
    super(server, endpoint);
    this.#request = request;
    this.env = env;
  }

  get backlog() {
    return this.#backlog;
  }

  readHeaders() {
    return this.#request.headers;
  }

  async readBody() {
    const request = this.#request;
    this.limitBodyTime();
    try {
      if (Number(request.headers.get("content-length") ?? Infinity) <= SMALL_BYTES) {
        if (!this.addBody(new Uint8Array(await request.arrayBuffer()))) return;
      } else if (request.body && !(await this.#readPieces(request.body.getReader()))) {
        return;
      }
    } catch (error) {
      if (
        error instanceof TypeError &&
        request.bodyUsed &&
        /used|unusable|consumed|locked/i.test(error.message)
      ) {
        this.server.report(
          new TypeError("The request's body has been read already. Pass server.fetch a clone()"),
          { method: "fetch" },
        );
      }
      return this.close();
    }
    this.endBody();
    // A request's signal is costly to make, so a handler that does not really wait gets to reply first.
    await undefined;
    if (this.closed) return;
    if (request.signal.aborted) this.close();
    else request.signal.addEventListener("abort", () => this.close());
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

  close() {
    super.close();
    this.#bell.ring();
  }

  async response() {
    while (!this.responding && !this.closed) await this.#bell.rung();
    this.stopTimer();
    // The client has gone, or its body could not be read.
    if (!this.responding) return new Response(null, { status: 400 });
    const init = { status: this.status, headers: this.responseHeaders ?? JSON_HEADERS };
    if (this.#complete && this.#queue.length <= 1) return new Response(this.#queue[0], init);
    if (!this.#complete) this.keepAlive();
    return new Response(this.#stream(), init);
  }

  #stream() {
    let cancelled = false;
    return new ReadableStream(
      {
        pull: async (controller) => {
          while (this.#queue.length === 0 && !this.closed) await this.#bell.rung();
          if (cancelled) return;
          for (const piece of this.#queue.splice(0))
            controller.enqueue(typeof piece === "string" ? encoder.encode(piece) : piece);
          this.#backlog = 0;
          if (!this.closed) return;
          this.stopTimer();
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
 * @returns {Promise<Response>}
 */
export function handleFetch(server, endpoint, request, env) {
  if (server.closed)
    return Promise.resolve(
      new Response(withoutCore("The server is closed"), { status: 503, headers: JSON_HEADERS }),
    );
  let headers = "";
  for (const [name, value] of request.headers) headers += `${name}\n${value}\n`;
  const exchange = new FetchExchange(server, endpoint, request, env);
  exchange.begin(request.method, request.url, headers);
  return exchange.response();
}
