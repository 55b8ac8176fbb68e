// A template's members on their way to the core. They go as tables, so that keys are neither written nor
// looked up again for each of them. See `send_outcome` in src/protocol/results.hpp.
import { withIsoTime } from "../content.js";
import { pickValues } from "../templates.js";

/** @import { Entry } from "../entries.js" */

/** @typedef {[template: number, keys: string[], ...values: unknown[]]} Table */

/**
 * @param {unknown[]} outcome
 * @param {Entry} template
 * @param {any[]} items What its `list` gave.
 * @param {number[]} shown The indices of those to add.
 */
export function addMembers(outcome, template, items, shown) {
  /** @type {Table | undefined} */
  let table;
  for (const at of shown) {
    const member = memberOf(template, withIsoTime(items[at]));
    if (table && addRow(table, member)) continue;
    table = [template.id, []];
    for (const key in member) table[1].push(key);
    addRow(table, member);
    outcome.push(table);
  }
}

/**
 * @param {Entry} template
 * @param {any} item
 */
function memberOf(template, item) {
  if (item.params === undefined) return typeof item.toJSON === "function" ? item.toJSON() : item;
  return {
    ...item,
    params: typeof item.uri === "string" ? null : pickValues(template.variables, item.params),
  };
}

/**
 * False if the member's keys are not the table's.
 * @param {Table} table
 * @param {any} member
 */
function addRow(table, member) {
  const { length, 1: keys } = table;
  let count = 0;
  for (const key in member) {
    if (key === keys[count++]) table.push(member[key]);
  }
  const fits = count === keys.length && table.length === length + count;
  if (!fits) table.length = length;
  return fits;
}
