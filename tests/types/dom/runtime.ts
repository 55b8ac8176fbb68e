import { createServer } from "keelmcp";
import { jwt } from "keelmcp/auth";
import { portTransport } from "keelmcp/client";
import { typeOf } from "../portable/expect.js";

const server = createServer({ name: "types" });

typeOf(await server.fetch(new Request("http://localhost"))).is<Response>();
server.attach(new MessageChannel().port1, { headers: new Headers() });
server.attach(self);
server.attach(new TransformStream<Uint8Array, Uint8Array>());
portTransport(new Worker("server.js"));
portTransport(new MessageChannel().port1);
jwt({ issuer: "https://a.example", audience: "https://b.example", jwks: new URL("https://a.example/keys") });
server.resource("a://b", { read: (_, { uri, signal, headers }) => fetch(uri, { signal, headers }) });

// @ts-expect-error: fetch takes a Request
server.fetch("http://localhost");
