import { createServer } from "keelmcp";

const server = createServer({ name: "greetings", version: "1.0.0" });

server.resource("greeting://{name}", {
  description: "A greeting for anyone",
  read: ({ name }) => `Hello, ${name}!`,
});

server.attach(self);
