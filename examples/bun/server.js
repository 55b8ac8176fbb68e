// bun server.js
import { createServer } from "keelmcp";

const server = createServer({ name: "greetings", version: "1.0.0" });

server.resource("greeting://{name}", {
  description: "A greeting for anyone",
  read: ({ name }) => `Hello, ${name}!`,
});

// This runs on Bun.serve.
const { url } = await server.serve({ http: Number(process.env.PORT ?? 3000) });
console.log(`Serving ${url}`);
