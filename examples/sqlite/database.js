import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";

export const db = new Database(process.env.DATABASE || fileURLToPath(new URL("tickets.db", import.meta.url)));

// Lets the server read while another process writes.
db.pragma("journal_mode = WAL");

if (db.prepare("SELECT count(*) FROM sqlite_schema").pluck().get() === 0) {
  db.transaction(() => db.exec(readFileSync(new URL("schema.sql", import.meta.url), "utf8")))();
}
