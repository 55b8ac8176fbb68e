// Runs a bundle in workerd itself, with no compatibility flags.
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { printed, start, tool } from "./programs.js";

/** Serves `main` with the .wasm files beside it, under Wrangler's settings. Gives the running program, with its `url`. */
export async function startWorkerd(t, folder, main, { compatibility_date, vars }) {
  const wasm = readdirSync(folder).filter((name) => name.includes(".wasm"));
  const modules = [
    `(name = "${main}", esModule = embed "${main}")`,
    ...wasm.map((name) => `(name = "${name}", wasm = embed "${name}")`),
  ];
  const bindings = Object.entries(vars).map(([name, text]) => `(name = "${name}", text = "${text}")`);
  const worker = `modules = [${modules}], bindings = [${bindings}], compatibilityDate = "${compatibility_date}"`;
  const config = `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (${worker})),
        (name = "internet", network = (allow = [])),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`;
  writeFileSync(join(folder, "config.capnp"), config);
  const program = start(t, [tool("workerd"), "serve", "config.capnp", "--control-fd=1"], { cwd: folder });
  const port = await printed(program, /(?<="port":)\d+(?=\D)/);
  return Object.assign(program, { url: `http://127.0.0.1:${await relay(t, Number(port))}/mcp` });
}

/**
 * On its own, workerd takes a client that closes its connection for one that has finished sending, and notices
 * only a reset. This stands in front of it, and resets.
 */
async function relay(t, port) {
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: "127.0.0.1", noDelay: true });
    client.pipe(upstream, { end: false }).pipe(client);
    client.on("close", () => upstream.resetAndDestroy()).on("error", () => client.destroy());
    upstream.on("error", () => client.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return server.address().port;
}
