import { audio, createServer, embed, image, link, type PromptOptions, type ToolOptions, text } from "keelmcp";
import { schema, typeOf } from "./expect.js";

const server = createServer({ name: "types" });
const bytes = new Uint8Array();
const output = schema<{ total: number; unit: "m" | "s" }, { total: string }>();

server.tool("typed", {
  input: schema<{ n?: string }, { n: number }>(),
  run: (args) => typeOf(args).is<{ n: number }>(),
});
server.tool("plain", {
  input: { type: "object", required: ["n"] },
  output: { type: "number" },
  run: (args) => typeOf(args).is<Record<string, unknown>>(),
});
server.tool("blocks", {
  run: async () => [
    "plain",
    text("a", { annotations: { priority: 1 } }),
    image(bytes, "image/png"),
    audio("AA==", "audio/wav"),
    link("a://b", "b", { mimeType: "text/plain" }),
    embed({ uri: "a://b", blob: bytes }),
  ],
});

// `run` gives what `output` accepts, bare or in a whole result.
server.tool("value", { output, run: async () => ({ total: 1, unit: "m" }) });
server.tool("whole", { output, run: () => ({ content: [], structuredContent: { total: 1, unit: "s" } }) });
server.tool("failed", { output, run: () => ({ content: [text("No.")], isError: true }) });
server.tool("nested", {
  output: schema<{ rows: { ok: true; level: 1 | 2; at: [number, "x"] }[] }>(),
  run: (_args) => ({ rows: [{ ok: true, level: 2, at: [1, "x"] }] }),
});
server.tool("bare", { output: schema<"yes" | "no">(), run: async () => "yes" as const });
// @ts-expect-error: a value outside the enum
server.tool("wrong", { output, run: () => ({ total: 1, unit: "h" }) });
// @ts-expect-error: a field of the wrong type
server.tool("wrong", { output, run: () => ({ total: "1", unit: "m" }) });
// @ts-expect-error: a success without the value
server.tool("wrong", { output, run: () => ({ content: [] }) });
// @ts-expect-error: arguments are an object
server.tool("wrong", { input: schema<string>(), run() {} });
// @ts-expect-error: there are no arguments without input
server.tool("wrong", { run: ({ n }) => n });
// @ts-expect-error: a link has a name
link("a://b");

server.tool("ask", {
  input: schema<{ table: string }>(),
  ask: ({ table }, client) => client.elicit("sure", { message: table, schema: schema<{ sure: boolean }>() }),
  run(_, { answer }) {
    // @ts-expect-error: only an accepted form has content
    answer.content.sure;
    if (answer.action === "accept") typeOf(answer.content).is<{ sure: boolean }>();
  },
});
server.tool("together", {
  ask: (_, client) =>
    Promise.all([
      client.roots("roots"),
      client.elicitUrl("pay", { message: "Pay", url: "https://example.com" }),
      client.sample("idea", { maxTokens: 9, messages: [{ role: "user", content: text("Hello") }] }),
    ]),
  run: (_, { answer: [{ roots }, consent, idea] }) => [roots[0]?.uri, consent.action, idea.model],
});

server.prompt("review", {
  args: schema<{ lines: string }, { lines: number }>(),
  complete: { lines: ["10"] },
  ask: ({ lines }) => lines > 1,
  run: async (args, { answer }) => {
    typeOf(args).is<{ lines: number }>();
    typeOf(answer).is<boolean>();
    return [{ role: "assistant", content: "Ready." }];
  },
});
server.prompt("plain", { args: { type: "object" }, complete: { any: [] }, run: () => ["a", text("b")] });
server.prompt("mixed", { run: () => ["a", { role: "assistant", content: ["b", text("c")] }] });
server.prompt("as in the SDK", {
  run: async () => ({ description: "d", messages: [{ role: "user", content: { type: "text", text: "a" } }] }),
});
// @ts-expect-error: completion of an unknown argument
server.prompt("wrong", { args: schema<{ a: string }>(), complete: { b: [] }, run: () => "" });
// @ts-expect-error: the protocol has no such role
server.prompt("wrong", { run: () => [{ role: "system", content: "" }] });

declare const looseTool: ToolOptions;
declare const loosePrompt: PromptOptions;
server.tool("loose", looseTool);
server.prompt("loose", loosePrompt);
