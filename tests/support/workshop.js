// Tools that use the context and `ask`, for tests that reach one server by every transport.
import { ToolError } from "keelmcp";
import { z } from "zod";

export function addWorkshop(server) {
  let runs = 0;
  let stopped;
  server.resource("notes://{id}", { read: ({ id }) => `note ${id}` });
  server.prompt("greet", { args: z.object({ name: z.string() }), run: ({ name }) => `Hello, ${name}` });
  server.tool("add", {
    input: z.object({ a: z.int().meta({ "x-mcp-header": "A" }), b: z.int() }),
    output: z.object({ sum: z.int() }),
    run: ({ a, b }) => ({ sum: a + b }),
  });
  server.tool("fail", { run: () => Promise.reject(new ToolError("As asked")) });
  server.tool("revision", { run: (_, { client }) => client.protocolVersion });
  server.tool("work", {
    run(_, { progress, log }) {
      progress(0, 2);
      log("debug", "fine");
      log("error", "coarse");
      progress(2, 2);
      return "done";
    },
  });
  server.tool("wait", {
    run(_, { progress, signal }) {
      stopped = new Promise((resolve) => signal.addEventListener("abort", () => resolve(signal.reason.name)));
      progress(0);
      return stopped;
    },
  });
  server.tool("stopped", { run: () => stopped });
  server.tool("interview", {
    async ask(_, client) {
      const [form, { roots }] = await Promise.all([
        client.elicit("who", { message: "Who?", schema: z.object({ name: z.string() }) }),
        client.roots("where"),
      ]);
      const content = { type: "text", text: form.content.name };
      const reply = await client.sample("what", { messages: [{ role: "user", content }], maxTokens: 9 });
      const page = await client.elicitUrl("pay", { message: "Pay", url: "https://example.com/pay" });
      return [roots[0].uri, reply.content.text, page.action];
    },
    run: (_, { answer }) => ({ answer, runs: ++runs }),
  });
  return server;
}
