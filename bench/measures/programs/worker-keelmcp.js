import { createServer } from "keelmcp";

const server = createServer({ name: "bench", version: "1.0.0" });
server.resource("config://app", { read: async () => "Settings" });
server.tool("ping", { run: async () => "Pong" });

export default server;
