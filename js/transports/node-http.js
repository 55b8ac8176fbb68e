// Streamable HTTP straight on node:http, with no `Request` in between.
import { Exchange, withoutCore } from "./exchange.js";

/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @import { Server } from "../server/server.js" */
/** @import { Endpoint } from "./exchange.js" */

/** How long a refused client may go on sending. Closing at once would make it lose the refusal. */
const LINGER_MS = 2000;

class NodeExchange extends Exchange {
  #request;
  #response;
  #parsedBody;

  /**
   * @param {Server} server
   * @param {Endpoint} endpoint
   * @param {IncomingMessage} request
   * @param {ServerResponse} response
   * @param {unknown} parsedBody
   */
  constructor(server, endpoint, request, response, parsedBody) {
    super(server, endpoint);
    this.#request = request;
    this.#response = response;
    this.#parsedBody = parsedBody;
    response.on("close", () => {
      this.stopTimer();
      this.close();
    });
  }

  get backlog() {
    return this.#response.writableLength;
  }

  readHeaders() {
    const given = Object.entries(this.#request.headers).filter(([name]) => !name.startsWith(":"));
    return new Headers(given.map(([name, value]) => /** @type {[string, string]} */ ([name, String(value)])));
  }

  readBody() {
    const request = this.#request;
    if (request.readableEnded) return this.#takeParsedBody();
    this.limitBodyTime();
    request.on("data", (piece) => this.addBody(typeof piece === "string" ? Buffer.from(piece) : piece));
    request.on("end", () => this.endBody());
  }

  /** A framework has read the stream. */
  #takeParsedBody() {
    const body = this.#parsedBody;
    if (body === undefined) {
      const advice =
        "The request's body has been read already, and req.body is not set. Pass the framework's own request to server.listener";
      this.server.report(new TypeError(advice), { method: "listener" });
      return this.onTrap();
    }
    const bytes =
      body instanceof Uint8Array ? body : Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
    if (this.addBody(bytes)) this.endBody();
  }

  /**
   * @param {(string | Uint8Array)[]} pieces
   * @param {boolean} last
   */
  respond(pieces, last) {
    const response = this.#response;
    if (!this.responding) this.#writeHead(pieces, last);
    if (last && pieces.length <= 1) {
      response.end(pieces[0]);
    } else {
      for (const piece of pieces) response.write(piece);
      if (last) response.end();
    }
    if (last) this.#afterResponse();
    else if (!this.responding) this.keepAlive();
  }

  /**
   * @param {(string | Uint8Array)[]} pieces
   * @param {boolean} last
   */
  #writeHead(pieces, last) {
    /** @type {Record<string, string | number>} */
    const headers = this.responseHeaders ?? { "content-type": "application/json" };
    if (last && this.status !== 204) {
      let length = 0;
      for (const piece of pieces) length += piece.length;
      headers["content-length"] = length;
    }
    if (this.endpoint.closing) headers.connection = "close";
    this.#response.writeHead(this.status, headers);
  }

  /** Neither a client that goes on sending nor one that never reads may hold on to the server. */
  #afterResponse() {
    const request = this.#request;
    const response = this.#response;
    this.stopTimer();
    if (!request.complete) setTimeout(() => request.complete || request.socket.destroy(), LINGER_MS).unref();
    if (response.writableLength > 64 * 1024)
      response.setTimeout(this.server.limits.bodyMs, () => response.destroy());
  }
}

/**
 * @param {Server} server
 * @param {Endpoint} endpoint
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 * @param {unknown} [parsedBody]
 */
export function handleNodeRequest(server, endpoint, request, response, parsedBody) {
  if (server.closed) {
    response.writeHead(503, { "content-type": "application/json" }).end(withoutCore("The server is closed"));
    return;
  }
  let headers = "";
  for (const name in request.headers) headers += `${name}\n${request.headers[name]}\n`;
  new NodeExchange(server, endpoint, request, response, parsedBody).begin(
    request.method ?? "",
    request.url ?? "",
    headers,
  );
}

/** @param {string | undefined} address */
export const isLoopbackAddress = (address) => /^(localhost$|::1$|(::ffff:)?127\.)/.test(address ?? "");

/** @type {WeakMap<object, Endpoint>} */
const endpoints = new WeakMap();

/**
 * `server.listener`, for node:http and the frameworks on it.
 * @param {Server} server
 * @param {any} request
 * @param {any} response
 */
export function listener(server, request, response) {
  // Fastify wraps both, and must be told that the response is not its to send.
  response.hijack?.();
  const raw = request.raw ?? request;
  const httpServer = raw.socket?.server;
  let endpoint = endpoints.get(httpServer);
  if (!endpoint) {
    endpoint = { path: "", loopback: isLoopbackAddress(httpServer?.address()?.address) };
    if (httpServer) endpoints.set(httpServer, endpoint);
  }
  // The client may have left while middleware ran.
  if (!(response.raw ?? response).destroyed)
    handleNodeRequest(server, endpoint, raw, response.raw ?? response, request.body);
}
