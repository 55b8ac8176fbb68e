// npx wrangler dev, or npx wrangler deploy
import { createServer } from "keelmcp";

const server = createServer({ name: "greetings", version: "1.0.0" });

server.resource("greeting://{name}", {
  description: "A greeting for anyone",
  // `env` holds the Worker's bindings: see wrangler.json, and env.d.ts for their types.
  read: ({ name }, { env }) => `${env.GREETING}, ${name}!`,
});

export default server;
