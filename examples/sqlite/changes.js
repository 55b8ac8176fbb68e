import { membersOf } from "./accounts.js";
import { db } from "./database.js";

const POLL_MS = 100;

const selectLatest = db.prepare("SELECT coalesce(max(sequence), 0) FROM changes").pluck();
const selectAfter = db.prepare("SELECT * FROM changes WHERE sequence > ? ORDER BY sequence");

/** A template's `watch`. SQLite tells no process of another's writes, so this follows the triggers' log. */
export function watchTickets(changed, listChanged) {
  let seen = selectLatest.get();

  function poll() {
    const changes = selectAfter.all(seen);
    if (changes.length === 0) return;
    const logWasTrimmed = changes[0].sequence > seen + 1;
    seen = changes.at(-1).sequence;
    if (logWasTrimmed) {
      changed();
      listChanged();
      return;
    }
    for (const { team, id } of changes) changed({ team, id });
    // A list change names no URI for `filter` to judge, so it is addressed.
    const teams = new Set(changes.filter(({ listed }) => listed).map(({ team }) => team));
    for (const subject of new Set([...teams].flatMap(membersOf))) listChanged({ to: { subject } });
  }

  const timer = setInterval(poll, POLL_MS).unref();
  return () => clearInterval(timer);
}
