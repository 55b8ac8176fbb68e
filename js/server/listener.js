// One client's stream of notifications. The core says what is due; the caller's rules decide what is sent.
import { Call } from "./call.js";
import { canRead, sees } from "./rules.js";
import { Bell } from "./steps.js";

/** @import { CoreEvent } from "../bridge/events.js" */
/** @import { Channel } from "./channel.js" */
/** @import { Entry } from "./entries.js" */

/** What lies behind a notification: who may be told, and for a list, the entry whose rules say so.
 * @typedef {{ to?: Record<string, unknown> | undefined, entry?: Entry | undefined }} Cause */

export class Listener {
  #id;
  #call;
  #bell = new Bell();
  /** What waits for the rules: URIs, and entries whose list has changed. @type {Set<string | Entry> | undefined} */
  #due;
  /** Its bytes since the reader last kept up. */
  #unread = 0;

  /**
   * @param {Channel} channel
   * @param {CoreEvent} event
   */
  constructor(channel, event) {
    this.#id = event.handle;
    this.#call = new Call(channel, event, 0);
    // Started here, so that rules run in the async context of the listener's own request.
    this.#consultRules();
  }

  stop() {
    this.#call.abort("The stream has ended");
    this.#bell.ring();
  }

  /** @param {CoreEvent} event */
  onDue(event) {
    const { server, channel } = this.#call;
    const { to, entry } = /** @type {Cause | undefined} */ (event.cause) ?? {};
    if (to && !Object.entries(to).every(([field, value]) => channel.auth?.[field] === value)) return;
    const guarded =
      event.entry === 0 ? entry : server.catalog.find(event.entry)?.guarded !== false && event.name;
    if (!guarded) return this.#send(event.entry === 0 ? event.number : event.name);
    this.#due ??= new Set();
    this.#due.add(guarded);
    this.#bell.ring();
  }

  async #consultRules() {
    const call = this.#call;
    while (!call.ended) {
      const due = this.#due;
      this.#due = undefined;
      if (due) await Promise.all([...due].map((subject) => this.#sendIfAllowed(subject)));
      else await this.#bell.rung();
    }
  }

  /** @param {string | Entry} subject */
  async #sendIfAllowed(subject) {
    const call = this.#call;
    try {
      if (typeof subject === "string" ? await canRead(call, subject) : await sees(call, subject)) {
        this.#send(typeof subject === "string" ? subject : subject.kind);
      }
    } catch (error) {
      if (!call.ended) call.server.report(error, call.source());
    }
  }

  /** @param {string | number} subject A URI, or the kind of a list. */
  #send(subject) {
    const { core, channel, server } = this.#call;
    const size =
      typeof subject === "string"
        ? core.engine.sendUpdated(this.#id, core.put(subject))
        : core.engine.sendListChanged(this.#id, subject);
    // What is unread of its own is at most what it has sent, and at most the channel's whole backlog.
    this.#unread = Math.min(this.#unread + size, channel.backlog);
    // Dropping a notification would hide a change. Ending the stream tells the client to look again.
    if (this.#unread > server.limits.backlogBytes) core.engine.endStream(this.#id);
  }
}
