// A server in a process of its own, under caps on memory and time, and the line on which a test talks to it.
import { fork } from "node:child_process";
import { once } from "node:events";

export const KIB = 1024;
export const MIB = 1024 * KIB;

/**
 * Starts a module that calls `obey`. `order(name, ...args)` runs one of its commands, and rejects with the
 * process's stderr if it has ended.
 */
export function startChild(module, settings, { flags = [], timeout } = {}) {
  const child = fork(module, [JSON.stringify(settings)], {
    execArgv: ["--expose-gc", ...flags],
    stdio: ["pipe", "pipe", "pipe", "ipc"],
    killSignal: "SIGKILL",
    timeout,
  });
  const waiting = new Map();
  let sent = 0;
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  // Writing to a process that has ended fails. How it ended says more.
  child.stdin.on("error", () => {});
  child.on("message", ({ id, value }) => waiting.get(id)(value));
  const exited = Promise.all([once(child, "exit"), once(child.stderr, "end")]).then(([[code, signal]]) => ({
    code,
    signal,
    stderr,
  }));
  const died = exited.then((how) => Promise.reject(new Error(`The server ended: ${JSON.stringify(how)}`)));
  const answerTo = (id) => Promise.race([died, new Promise((resolve) => waiting.set(id, resolve))]);
  return {
    process: child,
    exited,
    ready: answerTo(0),
    order(name, ...args) {
      child.send({ id: ++sent, name, args }, () => {});
      return answerTo(sent);
    },
    kill(signal = "SIGKILL") {
      child.kill(signal);
      return exited;
    },
  };
}

/** The child's side: reports `ready`, and runs `commands` as they are ordered. */
export function obey(ready, commands) {
  process.on("message", async ({ id, name, args }) =>
    process.send({ id, value: await commands[name](...args) }),
  );
  process.on("disconnect", () => process.exit());
  process.send({ id: 0, value: ready });
}

/** What this process holds once its garbage is gone. `external` has the buffers and WebAssembly's memory. */
export async function settledMemory() {
  for (let pass = 0; pass < 2; pass++) {
    globalThis.gc();
    await new Promise(setImmediate);
  }
  const { heapUsed, external, rss } = process.memoryUsage();
  return { heapUsed, external, rss, retained: heapUsed + external };
}

/**
 * Starts child-server.js with 96 MiB of heap, 128 MiB for the core, 512 MiB in all, and one minute.
 * `settings` are `createServer`'s options, and those that child-server.js takes out of them.
 */
export async function cappedServer(t, { wasmBytes = 128 * MIB, ...settings } = {}) {
  const child = startChild(
    new URL("child-server.js", import.meta.url),
    { ...settings, rssBytes: 512 * MIB },
    { flags: ["--max-old-space-size=96", `--wasm-max-mem-pages=${wasmBytes / (64 * KIB)}`], timeout: 60_000 },
  );
  t.after(() => child.kill());
  return { ...child, ...(await child.ready), stats: () => child.order("stats") };
}
