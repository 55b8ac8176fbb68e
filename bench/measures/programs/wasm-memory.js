// Prints MiB of WASM memory: with "reply", its size after 100 MiB of text and of bytes; with "requests", what it
// gains over a million reads that follow the first thousand.
import { createServer } from "keelmcp";
import { message } from "../../links/messages.js";
import { MiB, text } from "../../payloads.js";

const server = createServer({ name: "bench" });
server.resource("data://text", { read: async () => text("prose", 100 * MiB) });
server.resource("data://bytes", { read: async () => new Uint8Array(100 * MiB) });
server.resource("users://{id}", { read: async ({ id }) => `User ${id}` });

/** @param {number} id @param {string} uri */
async function read(id, uri, leastLength = 0) {
  const reply = String(
    await server.handle(JSON.stringify(message("modern", id, { method: "resources/read", params: { uri } }))),
  );
  if (!reply.includes('"contents"') || reply.length < leastLength)
    throw new Error(`Wrong reply: ${reply.slice(0, 200)}`);
}

/** @param {number} from @param {number} count */
async function readUsers(from, count) {
  for (let id = from; id < from + count; id++) await read(id, `users://${id}`);
  return server.stats().memoryBytes;
}

if (process.argv[2] === "reply") {
  await read(1, "data://text", 95 * MiB);
  await read(2, "data://bytes", 133 * MiB);
  console.log(server.stats().memoryBytes / MiB);
} else {
  const before = await readUsers(0, 1000);
  console.log(((await readUsers(1000, 1_000_000)) - before) / MiB);
}
