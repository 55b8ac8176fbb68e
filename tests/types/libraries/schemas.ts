import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { createServer } from "keelmcp";
import * as v from "valibot";
import { z } from "zod";
import { typeOf } from "../portable/expect.js";

const server = createServer({ name: "types" });

server.tool("zod", {
  input: z.object({ n: z.number().default(1) }),
  output: z.object({ kind: z.enum(["odd", "even"]) }),
  ask: (_, client) => client.elicit("sure", { message: "Sure?", schema: z.object({ sure: z.boolean() }) }),
  run: async (args, { answer }) => {
    typeOf(args).is<{ n: number }>();
    typeOf(answer.content?.sure).is<boolean | undefined>();
    return { kind: "odd" };
  },
});
server.tool("union", {
  input: z.union([z.object({ a: z.string() }), z.object({ b: z.number() })]),
  run: (args) => typeOf(args).is<{ a: string } | { b: number }>(),
});
server.tool("arktype", { input: type({ n: "number" }), run: (args) => typeOf(args).is<{ n: number }>() });
server.tool("valibot", {
  input: toStandardJsonSchema(v.object({ n: v.number() })),
  run: (args) => typeOf(args).is<{ n: number }>(),
});
// @ts-expect-error: without its converter, Valibot gives no JSON Schema
server.tool("wrong", { input: v.object({ n: v.number() }), run() {} });
// @ts-expect-error: a shape is not a schema
server.tool("wrong", { input: { n: z.number() }, run: ({ n }) => n + 1 });

server.resource("a://{id}/{tab}", {
  variables: z.object({ id: z.coerce.number() }),
  read: (params) => typeOf(params).is<{ tab: string; id: number }>(),
});
