import Fastify from "fastify";
import { Hono } from "hono";
import { createServer } from "../../js/index.js";

const server = createServer({ name: "mounted" });

Fastify().all("/mcp", server.listener);
new Hono().all("/mcp", (c) => server.fetch(c.req.raw, c.env));
// @ts-expect-error Hono has no request of node:http.
new Hono().all("/mcp", server.listener);
