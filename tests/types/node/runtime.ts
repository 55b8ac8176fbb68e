import { readFile } from "node:fs/promises";
import { createServer as createHttpServer } from "node:http";
import { Duplex } from "node:stream";
import { MessageChannel, Worker } from "node:worker_threads";
import { createServer, image } from "keelmcp";
import { portTransport } from "keelmcp/client";
import { typeOf } from "../portable/expect.js";

const server = createServer({ name: "types" });

createHttpServer(server.listener);
typeOf(await server.fetch(new Request("http://localhost"))).is<Response>();
server.attach(new MessageChannel().port1);
server.attach(Duplex.toWeb(new Duplex()));
portTransport(new Worker("server.js"));
server.tool("file", { run: async (_, { signal }) => image(await readFile("a", { signal }), "image/png") });
