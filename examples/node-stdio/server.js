// A server for a desktop client, which starts it and talks to it on stdin and stdout.
import { createServer } from "keelmcp";

const server = createServer({ name: "greetings", version: "1.0.0" });

server.resource("greeting://{name}", {
  description: "A greeting for anyone",
  read: ({ name }) => `Hello, ${name}!`,
  list: () => [{ params: { name: "world" } }],
});

await server.serve();
