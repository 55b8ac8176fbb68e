// Holds idle streams: as keelmcp, or as the least that node:http needs to keep a response open.
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "keelmcp";
import { obey, settledMemory } from "../support/child.js";

async function serveBare() {
  const http = createHttpServer((request, response) =>
    request.resume().on("end", () => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write(": acknowledged\n\n");
    }),
  );
  await once(http.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${http.address().port}` };
}

function serveKeelmcp() {
  const server = createServer({ name: "streams" });
  server.resource("notes://{id}", { read: ({ id }) => id });
  return server.serve({ http: 0 });
}

const { url } = await (JSON.parse(process.argv[2]).bare ? serveBare() : serveKeelmcp());
obey({ url }, { memory: settledMemory });
