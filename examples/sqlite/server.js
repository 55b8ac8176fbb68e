// Support tickets in SQLite. Each caller sees those of their own teams.
import { createServer, McpError, ToolError } from "keelmcp";
import { z } from "zod";
import { teamsOf, verify } from "./accounts.js";
import { watchTickets } from "./changes.js";
import { db } from "./database.js";

const ROWS_PER_QUERY = 500;
const INVALID_PARAMS = -32602;
const MINE = "team IN (SELECT team FROM members WHERE user = :user)";

const selectTicket = db.prepare("SELECT * FROM tickets WHERE team = :team AND id = :id");
const selectPage = db.prepare(
  `SELECT * FROM tickets WHERE id > :after AND ${MINE} ORDER BY id LIMIT ${ROWS_PER_QUERY}`,
);
const selectIds = db
  .prepare("SELECT CAST(id AS TEXT) FROM tickets WHERE team = :team AND instr(id, :typed) = 1 ORDER BY id")
  .pluck();
const updateStatus = db.prepare(`UPDATE tickets SET status = :status WHERE id = :id AND ${MINE} RETURNING *`);

const server = createServer({ name: "tickets", version: "1.0.0", auth: { verify } });

const ticket = server.resource("tickets://{team}/{id}", {
  name: "ticket",
  description: "A support ticket",
  mimeType: "application/json",
  // One spelling for each id, so that a subscription to a ticket always hears of its changes.
  variables: z.object({ id: z.string().regex(/^[1-9]\d*$/) }),
  // This one rule covers reads, lists, completions and notifications. With the team in the URI, it
  // can still answer for a row that has been deleted.
  filter: ({ team }, { auth }) => teamsOf(auth.subject).includes(team),
  read: ({ team, id }) => selectTicket.get({ team, id }),
  list: listTickets,
  complete: {
    team: (typed, { auth }) => teamsOf(auth.subject).filter((team) => team.startsWith(typed)),
    id: (typed, { arguments: { team = "" } }) => selectIds.all({ team, typed }),
  },
  watch: watchTickets,
});

/** Pages by key, not by offset: a late page costs no more than the first, and deletions shift nothing. */
function listTickets({ cursor = "0" }, { auth }) {
  if (!/^\d+$/.test(cursor)) throw new McpError(INVALID_PARAMS, "Invalid cursor. List again from the start.");
  const rows = selectPage.all({ after: Number(cursor), user: auth.subject });
  return {
    resources: rows.map(({ team, id, title }) => ({ params: { team, id }, name: title })),
    nextCursor: rows.length === ROWS_PER_QUERY ? String(rows.at(-1).id) : undefined,
  };
}

server.tool("set_status", {
  description: "Opens or closes a ticket of one of your teams",
  input: z.object({ id: z.int(), status: z.enum(["open", "closed"]) }),
  run: ({ id, status }, { auth }) => {
    const row = updateStatus.get({ id, status, user: auth.subject });
    if (!row) throw new ToolError(`Your teams have no ticket ${id}. List the resources to see their ids.`);
    return ticket.link({ team: row.team, id }, { name: row.title });
  },
});

const { url } = await server.serve({ http: Number(process.env.PORT || 3000) });
console.log(`The tickets are at ${url}\nClients need a bearer token. To make one: node token.js accountant`);
