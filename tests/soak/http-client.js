// A client over HTTP, with one request at a time on a kept connection. Its ids go round from 0 to 3.
import assert from "node:assert/strict";
import { headersOf, legacy, openSocket, post, postOf } from "../support/socket.js";
import { cancellationOf, nextRequest, WAIT } from "./requests.js";

export class HttpClient {
  #socket;
  #headers;
  #pending;

  constructor(url, format, random, tally) {
    Object.assign(this, { url, format, random, tally });
  }

  async send(count) {
    this.#headers ??= this.format === legacy ? await this.#startSession() : {};
    for (let done = 0; done < count; done++) {
      this.tally.sent++;
      await (this.random.below(200) > 0 ? this.#exchange(done % 4) : this.#giveUp(done % 4));
    }
  }

  close() {
    this.#socket?.removeAllListeners("close").destroy();
    this.#socket = undefined;
  }

  async #startSession() {
    const { headers } = await post(this.url, legacy("initialize", { protocolVersion: "2025-11-25" }));
    return { "mcp-session-id": headers.get("mcp-session-id") };
  }

  async #exchange(id) {
    this.#socket ??= await this.#connect();
    const request = nextRequest(this.random, this.format, id);
    const body = await new Promise((resolve, reject) => {
      this.#pending = { resolve, reject };
      this.#socket.write(postOf(request.message, this.#headers));
    });
    request.check(JSON.parse(body));
    this.tally.answered++;
  }

  /** Starts a call that waits. A session cancels it by a notification; a modern client hangs up. */
  async #giveUp(id) {
    const { message } = nextRequest(this.random, this.format, id, WAIT);
    message.params._meta = { ...message.params._meta, progressToken: id };
    const response = await fetch(this.url, {
      method: "POST",
      headers: { ...headersOf(message), ...this.#headers },
      body: JSON.stringify(message),
    });
    assert.equal(response.headers.get("content-type"), "text/event-stream");
    if (this.format === legacy) {
      await post(this.url, cancellationOf(id), this.#headers);
      assert.doesNotMatch(await response.text(), /"result"|"error"/);
      this.tally.cancelled++;
    } else {
      await response.body.cancel();
      this.tally.disconnects++;
      this.tally.abandoned++;
    }
  }

  async #connect() {
    const socket = await openSocket(this.url);
    let bytes = Buffer.alloc(0);
    // Between requests the server may close an idle connection. Nothing is pending then.
    socket.on("close", () => {
      this.#socket = undefined;
      this.#pending.reject(new Error("The server closed a connection"));
    });
    return socket.on("data", (chunk) => {
      bytes = bytes.length > 0 ? Buffer.concat([bytes, chunk]) : chunk;
      const start = bytes.indexOf("\r\n\r\n") + 4;
      const length = /content-length: (\d+)/.exec(bytes.toString("latin1", 0, start))?.[1];
      if (!length || bytes.length < start + Number(length)) return;
      this.#pending.resolve(bytes.toString("utf8", start));
      bytes = Buffer.alloc(0);
    });
  }
}
