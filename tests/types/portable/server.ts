import { type Bus, createServer, McpError, type Middleware, type Server, ToolError } from "keelmcp";
import { jwt } from "keelmcp/auth";
import { memoryTransport } from "keelmcp/client";
import { type RedisClient, redisBus } from "keelmcp/redis";
import { typeOf } from "./expect.js";

declare module "keelmcp" {
  interface Env {
    REGION: string;
  }
}

interface User {
  subject: string;
  scopes: string[];
  org: string;
}
declare function findUser(token: string): Promise<User | undefined>;

const server = createServer({ name: "types", auth: { verify: findUser }, limits: { depth: 8 } });
server.tool("who", {
  allow: ({ auth }) => auth?.scopes.includes("read"),
  async run(_, context) {
    typeOf(context.auth).is<User | undefined>();
    typeOf(context.env.REGION).is<string>();
    typeOf(await context.canRead("a://b")).is<boolean>();
    // @ts-expect-error: not a level of the protocol
    context.log("warn", "");
    return server.read("a://b", context);
  },
});
server.changed("a://b", { to: { org: "acme" } });
// @ts-expect-error: callers have no such field
server.changed("a://b", { to: { team: "a" } });
// @ts-expect-error: the caller lacks org
memoryTransport(server, { auth: { subject: "a", scopes: [] } });

createServer({
  name: "inline",
  auth: {
    verify: async (token, { headers }) => (headers.has("a") ? { subject: token, level: 1 } : undefined),
  },
}).use(({ context }, next) => typeOf(context.auth?.level).is<number | undefined>() && next());

declare const redis: RedisClient;
createServer({
  name: "add-ons",
  auth: jwt({ issuer: "https://a.example", audience: "https://b.example", jwks: { keys: [] } }),
  bus: redisBus(redis, { channel: "a" }),
}).use(({ context }) => typeOf(context.auth?.expiresAt).is<number | undefined>());
// @ts-expect-error: the audience is required
jwt({ issuer: "https://a.example", jwks: "https://a.example/keys" });

// Code written against the loosest forms serves any server.
declare const middleware: Middleware;
server.use(middleware);
server satisfies Server;
({ publish() {}, subscribe: () => () => {} }) satisfies Bus;

typeOf((await server.serve({ http: 0 })).url).is<string>();
typeOf(await server.handle("{}")).is<string | undefined>();
typeOf((await server.handle({ method: "ping" }))?.error?.code).is<number | undefined>();
typeOf(server.stats().heldBytes).is<number>();
for (const contents of (await server.read("a://b")).contents) {
  if ("blob" in contents) typeOf(contents.blob).is<string>();
}
typeOf(new McpError(-32002, "Not found", { uri: "a://b" }).code).is<number>();
new ToolError("No.") satisfies Error;

// @ts-expect-error: stdio has no URL
(await server.serve()).url;
// @ts-expect-error: the name is required
createServer({});
// @ts-expect-error: an unknown limit
createServer({ name: "a", limits: { bytes: 1 } });
// @ts-expect-error: a caller has a subject
createServer({ name: "a", auth: { verify: () => ({ id: 1 }) } });
