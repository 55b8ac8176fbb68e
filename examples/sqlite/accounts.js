import { createHash, randomBytes } from "node:crypto";
import { db } from "./database.js";

const selectTeams = db.prepare("SELECT team FROM members WHERE user = ? ORDER BY team").pluck();
const selectMembers = db.prepare("SELECT user FROM members WHERE team = ?").pluck();
const selectUser = db.prepare("SELECT user FROM tokens WHERE digest = ?").pluck();
const insertToken = db.prepare("INSERT INTO tokens (digest, user) VALUES (?, ?)");

// Only digests are stored, so a copy of the database lets nobody in.
const digestOf = (token) => createHash("sha256").update(token).digest("hex");

export const teamsOf = (user) => selectTeams.all(user);

export const membersOf = (team) => selectMembers.all(team);

export function issueToken(user) {
  const token = randomBytes(24).toString("base64url");
  insertToken.run(digestOf(token), user);
  return token;
}

export function verify(token) {
  const user = selectUser.get(digestOf(token));
  return user === undefined ? undefined : { subject: user, scopes: [] };
}
