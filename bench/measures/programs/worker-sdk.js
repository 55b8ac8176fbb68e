import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";

export default createMcpHandler(() => {
  const server = new McpServer({ name: "bench", version: "1.0.0" });
  server.registerResource("app", "config://app", {}, async ({ href }) => ({
    contents: [{ uri: href, text: "Settings" }],
  }));
  server.registerTool("ping", {}, async () => ({ content: [{ type: "text", text: "Pong" }] }));
  return server;
});
