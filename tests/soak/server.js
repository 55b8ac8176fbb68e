// The server under the soak: HTTP, and a pipe for each connection to a second port.
import { once } from "node:events";
import { createServer as createNetServer } from "node:net";
import { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createServer, McpError, ToolError } from "keelmcp";
import { obey, settledMemory } from "../support/child.js";

const errors = [];
let waiting = 0;
const server = createServer({ name: "soak", onError: (error) => errors.push(String(error)) });

server.resource("text://{mark}", { read: ({ mark }) => `é ${mark} 😀` });
server.resource("bytes://{mark}", { read: async ({ mark }) => Buffer.from(mark) });
server.resource("long://{mark}", { read: ({ mark }) => mark.repeat(8000) });
server.resource("missing://{mark}", { read: () => undefined });
server.prompt("greet", { run: ({ mark }) => `Hello ${mark}` });
server.tool("echo", {
  input: { type: "object", properties: { mark: { type: "string" } }, required: ["mark"] },
  run: ({ mark }) => mark,
});
server.tool("later", { run: ({ mark }) => nextTurn(mark) });
server.tool("nested", {
  run: async ({ mark }, context) => (await server.read(`text://${mark}`, context)).contents[0].text,
});
server.tool("refuse", { run: ({ mark }) => Promise.reject(new ToolError(mark)) });
server.tool("fail", { run: ({ mark }) => Promise.reject(new McpError(1, mark)) });
server.tool("wait", {
  async run(_, { signal, progress }) {
    waiting++;
    progress(0);
    if (!signal.aborted) await once(signal, "abort");
    waiting--;
    return "A reply that must reach no one";
  },
});

const pipes = createNetServer({ noDelay: true }, (socket) => server.attach(Duplex.toWeb(socket)));
await once(pipes.listen(0, "127.0.0.1"), "listening");
const { url } = await server.serve({ http: 0 });

obey(
  { url, pipeUrl: `tcp://127.0.0.1:${pipes.address().port}` },
  { stats: () => ({ ...server.stats(), waiting, errors }), memory: settledMemory },
);
