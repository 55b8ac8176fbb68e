// deno run --allow-net=127.0.0.1 --allow-env=PORT --unstable-no-legacy-abort server.js
import process from "node:process";
import { createServer } from "keelmcp";

const server = createServer({ name: "greetings", version: "1.0.0" });

server.resource("greeting://{name}", {
  description: "A greeting for anyone",
  read: ({ name }) => `Hello, ${name}!`,
});

// This runs on Deno.serve.
const { url } = await server.serve({ http: Number(process.env.PORT ?? 3000) });
console.log(`Serving ${url}`);
