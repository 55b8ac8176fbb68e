// stdio, on the runtimes that have Node's `process`.
import { ChannelKind } from "../generated/layout.js";
import { Pipe } from "./pipe.js";

/** @import { Server } from "../server/server.js" */

let taken = false;

/**
 * @param {Server} server
 * @param {(failed: boolean) => void} onGone The client has left, or the core has trapped.
 */
export function serveStdio(server, onGone) {
  if (taken)
    throw new Error("stdio is being served already. Call serve() once, and use serve({ http }) for more");
  const { stdin, stdout } = process;
  const write = stdout.write.bind(stdout);
  let gone = false;

  /** @param {Uint8Array} chunk */
  const onData = (chunk) => pipe.receive(chunk);
  const onEnd = () => {
    gone = true;
    pipe.endInput();
  };
  const onBroken = () => {
    gone = true;
    pipe.close();
  };
  /** @type {Pipe} */
  const pipe = new Pipe(server, ChannelKind.stdio, {
    write(pieces, done) {
      stdout.cork();
      for (const [at, piece] of pieces.entries()) write(piece, at === pieces.length - 1 ? done : undefined);
      stdout.uncork();
    },
    pause: (paused) => (paused ? stdin.pause() : stdin.resume()),
    defer: setImmediate,
    close(trap) {
      stdin.off("data", onData).off("end", onEnd).pause();
      restoreOutput();
      taken = false;
      if (gone || trap !== undefined) onGone(trap !== undefined);
    },
  });
  taken = true;
  const restoreOutput = divertOutput();
  stdin.on("data", onData).on("end", onEnd).on("error", onEnd).resume();
  stdout.on("error", onBroken);
  return pipe.serving();
}

/** Sends what the program prints to stderr, where it cannot corrupt a message. Returns how to undo that. */
function divertOutput() {
  const { stdout } = process;
  const { write } = stdout;
  const { log, info, debug, dir, table } = console;
  stdout.write = (/** @type {any[]} */ ...args) => Reflect.apply(process.stderr.write, process.stderr, args);
  // Node's console writes through `process.stdout`. Deno's and Bun's do not.
  const native = "Deno" in globalThis || "Bun" in globalThis;
  if (native)
    Object.assign(
      console,
      Object.fromEntries(["log", "info", "debug", "dir", "table"].map((name) => [name, console.error])),
    );
  return () => {
    stdout.write = write;
    if (native) Object.assign(console, { log, info, debug, dir, table });
  };
}
