// The program behind `cappedServer`.
import { createServer } from "keelmcp";
import { obey, settledMemory } from "./child.js";
import { failInstances, trapSoon } from "./traps.js";

const { stdio, valkey, rssBytes, defaultOnError, ownsSignal, ...options } = JSON.parse(process.argv[2]);

// V8 has no cap for buffers.
setInterval(() => {
  if (process.memoryUsage.rss() < rssBytes) return;
  console.error(`The process has passed its cap of ${rssBytes} bytes`);
  process.exit(70);
}, 20).unref();

if (valkey) {
  const [{ createClient }, { redisBus }] = await Promise.all([import("redis"), import("keelmcp/redis")]);
  options.bus = redisBus(await createClient(valkey).connect(), { onError() {} });
}

const seen = { started: 0, aborted: 0, errors: [] };
const releases = [];
if (!defaultOnError)
  options.onError = (error, { method }) => seen.errors.push(`${method}: ${error?.message}`);
if (ownsSignal) process.on("SIGTERM", () => Object.assign(seen, { signalled: true }));
const server = createServer({ name: "child", ...options });

server.resource("echo://{+text}", { read: ({ text }) => text });
server.resource("letters://{count}", { read: ({ count }) => "x".repeat(count) });
server.resource("loop://self", { read: (_, context) => server.read("loop://self", context) });
server.resource("rows://{row}", {
  read: ({ row }) => row,
  list: () => Array.from({ length: 4500 }, (_, row) => ({ params: { row: String(row) } })),
});
server.tool("length", { run: ({ text = "" }) => String(text.length) });
server.tool("never", { run: () => new Promise(() => seen.started++) });
server.tool("hold", {
  async run(args, { signal, progress }) {
    seen.started++;
    signal.addEventListener("abort", () => seen.aborted++);
    progress(0);
    await new Promise((resolve) => releases.push(resolve));
    if (args.changes) server.changed(args.changes);
    return `released ${args.name}`;
  },
});
server.tool("chatter", {
  async run({ count, size }, { progress }) {
    for (let done = 0; done < count; done++) {
      progress(done, count, "x".repeat(size));
      if (done % 16 === 0) await new Promise(setImmediate);
    }
    seen.started++;
    return "said";
  },
});
server.tool("pair", {
  async ask(_, client) {
    const schema = { type: "object", properties: { word: { type: "string" } } };
    const first = await client.elicit("first", { message: "One word?", schema });
    const second = await client.elicit("second", { message: "Another?", schema });
    return [first.content.word, second.content.word];
  },
  run: (_, { answer }) => answer.join(" "),
});
server.tool("trap", {
  run() {
    seen.started++;
    trapSoon();
  },
});

const { url } = await server.serve(stdio ? {} : { http: 0 });

obey(
  { url },
  {
    stats: () => ({ ...server.stats(), ...seen }),
    memory: settledMemory,
    failInstances,
    /** Gives `server.fetch` a body of so many pieces that never ends. */
    async fetchEndless(pieceBytes, pieces) {
      let pulled = 0;
      const pull = (controller) => pulled++ < pieces && controller.enqueue(new Uint8Array(pieceBytes));
      const init = { method: "POST", body: new ReadableStream({ pull }), duplex: "half" };
      const response = await server.fetch(new Request(url, init));
      return { status: response.status, pulled, ...(await response.json()) };
    },
    release() {
      for (const release of releases.splice(0)) release();
    },
    async change(uri, times = 1) {
      for (let done = 1; done <= times; done++) {
        server.changed(uri);
        if (done % 16 === 0) await new Promise(setImmediate);
      }
    },
  },
);
