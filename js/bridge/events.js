// The core's event records as objects. src/protocol/layout.hpp says what each event carries.
import { Field, Text } from "../generated/layout.js";

/** @type {(number | string)[]} */
const NO_VALUES = [];

export class CoreEvent {
  name = "";
  params = "";
  arguments = "";
  paramsRest = "";
  /** @type {string | undefined} */
  refusal = undefined;
  /** A variable's index, its text, the next index, and so on. */
  values = NO_VALUES;

  /**
   * @param {Int32Array} records
   * @param {number} at
   * @param {unknown} cause
   */
  constructor(records, at, cause) {
    this.type = records[at + Field.event];
    this.channel = records[at + Field.channel];
    this.handle = records[at + Field.handle];
    this.entry = records[at + Field.entry];
    this.task = records[at + Field.task];
    this.number = records[at + Field.number];
    this.cause = cause;
  }
}

/**
 * @param {Int32Array} records
 * @param {string} arena
 * @param {unknown} cause
 * @param {{ push(event: CoreEvent): unknown }} queue
 */
export function readEvents(records, arena, cause, queue) {
  let start = 0;
  for (let at = 0; at < records.length; ) {
    const event = new CoreEvent(records, at, cause);
    const end = at + Field.count + 2 * records[at + Field.texts];
    for (at += Field.count; at < end; at += 2) {
      const tag = records[at];
      const text = arena.slice(start, records[at + 1]);
      start = records[at + 1];
      if (tag >= Text.value) {
        // Values come last.
        if (event.values === NO_VALUES) event.values = new Array(end - at);
        const index = event.values.length - (end - at);
        event.values[index] = tag - Text.value;
        event.values[index + 1] = text;
      } else if (tag === Text.params) event.params = text;
      else if (tag === Text.name) event.name = text;
      else if (tag === Text.arguments) event.arguments = text;
      else if (tag === Text.paramsRest) event.paramsRest = text;
      else event.refusal = text;
    }
    queue.push(event);
  }
}
