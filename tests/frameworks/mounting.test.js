// A server inside real web frameworks, with and without their body parsers.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer as createHttpServer, request } from "node:http";
import { test } from "node:test";
import { createAdaptorServer } from "@hono/node-server";
import compression from "compression";
import express from "express";
import Fastify from "fastify";
import { Hono } from "hono";
import { cloneRawRequest } from "hono/request";
import { ABLE, converse } from "../support/answering.js";
import { LEGACY, MODERN } from "../support/schema.js";
import { closeAtEnd, eventually, testServer } from "../support/server.js";
import { overHttp } from "../support/wire.js";
import { addWorkshop } from "../support/workshop.js";

const PATH = "/api/mcp";
const limit = "1mb";

// Each app sets the header X-App before the server gets the request.
const inExpress =
  (...before) =>
  (server) => {
    const app = express().use(
      (_, response, next) => {
        response.set("x-app", "1");
        next();
      },
      ...before,
    );
    return createHttpServer(app.use("/api", express.Router().all("/mcp", server.listener)));
  };

const inFastify = (prepare) => async (server) => {
  const app = Fastify().addHook("onRequest", async (_, reply) => void reply.header("x-app", "1"));
  prepare?.(app);
  await app.all(PATH, server.listener).ready();
  return app.server;
};

const inHono = (handle) => (server) => {
  const app = new Hono().use(async (context, next) => {
    await next();
    context.header("x-app", "1");
  });
  app.all(PATH, (context) => handle(server, context));
  return createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false });
};

const parseFirst = async ({ req }) => req.method === "POST" && req.json();

const APPS = {
  "node:http": (server) =>
    createHttpServer((request, response) => server.listener(request, response.setHeader("x-app", "1"))),
  Express: inExpress(),
  "Express with json()": inExpress(express.json({ limit })),
  "Express with raw()": inExpress(express.raw({ type: "*/*", limit })),
  "Express with text()": inExpress(express.text({ type: "*/*", limit })),
  "Express with a parser for another type": inExpress(express.urlencoded()),
  "Express with middleware that waits": inExpress((_, __, next) => setImmediate(next)),
  "Express with middleware that pauses the request": inExpress((request, _, next) => {
    request.pause();
    next();
  }),
  "Express with compression()": inExpress(compression({ threshold: 0 })),
  Fastify: inFastify(),
  "Fastify without its parser": inFastify((app) => {
    app.removeAllContentTypeParsers();
    app.addContentTypeParser("*", (_, __, done) => done(null));
  }),
  Hono: inHono((server, { req, env }) => server.fetch(req.raw, env)),
  "Hono after req.json()": inHono(async (server, context) => {
    await parseFirst(context);
    return server.fetch(await cloneRawRequest(context.req));
  }),
};

async function listen(t, mount, server) {
  const http = await mount(server);
  await once(http.listen(0, "127.0.0.1"), "listening");
  closeAtEnd(t, () => http.close().closeAllConnections());
  return `http://127.0.0.1:${http.address().port}${PATH}`;
}

function workshop(t) {
  const server = addWorkshop(testServer(t, { limits: { bodyMs: 5000 } }));
  server.tool("echo", { run: ({ words }, { headers }) => `${headers.get("x-agent")}: ${words}` });
  server.tool("asks", { ask: (_, client) => client.roots("roots"), run: (_, { answer }) => answer });
  return server;
}

for (const [name, mount] of Object.entries(APPS)) {
  for (const revision of [LEGACY, MODERN]) {
    test(`${name} serves ${revision}: calls, questions, streams and cancellation`, async (t) => {
      const server = workshop(t);
      const url = await listen(t, mount, server);
      const wire = await overHttp(t, url, { revision, capabilities: ABLE, headers: { "x-agent": "a" } });
      const textOf = async (name, args) =>
        (await wire.result("tools/call", { name, arguments: args })).content[0].text;

      for (const words of ["é😀", "é😀".repeat(40_000)])
        assert.equal(await textOf("echo", { words }), `a: ${words}`);
      const { result } = await converse(wire, "tools/call", { name: "asks" }, () => ({ roots: [] }));
      assert.equal(result.content[0].text, '{"roots":[]}');

      await wire.subscribe("notes://1");
      server.changed("notes://1");
      await wire.next(({ method }) => method === "notifications/resources/updated");

      const leaving = new AbortController();
      const call = wire.message("tools/call", { name: "wait", _meta: { progressToken: 1 } });
      await wire.send(call, { signal: leaving.signal });
      await wire.next(({ method }) => method === "notifications/progress");
      if (revision === MODERN) leaving.abort();
      else
        assert.equal(
          (await wire.fetch("DELETE", undefined, { headers: { "content-type": "text/plain" } })).status,
          200,
        );
      await eventually(() => server.stats().calls === 0);
      assert.equal((await server.call("stopped")).content[0].text, "AbortError");
      assert.deepEqual(server.errors, []);
    });
  }

  test(`${name} keeps its own response headers, and the server its check of origins`, async (t) => {
    const wire = await overHttp(t, await listen(t, mount, workshop(t)));
    const refused = await wire.send(wire.message("tools/list"), {
      headers: { origin: "https://example.com" },
    });
    const allowed = await wire.fetch("OPTIONS", undefined, {
      headers: { origin: "http://localhost:5173", "content-type": "text/plain" },
    });
    assert.deepEqual([refused.status, allowed.status], [403, 204]);
    assert.equal(allowed.headers.get("access-control-allow-origin"), "http://localhost:5173");
    assert.equal(allowed.headers.get("x-app"), "1");
  });
}

for (const name of ["Express", "Fastify"]) {
  test(`${name} on loopback refuses a foreign Host`, async (t) => {
    const url = await listen(t, APPS[name], workshop(t));
    const [response] = await once(request(url, { headers: { host: "example.com" } }).end(), "response");
    assert.equal(response.resume().statusCode, 403);
  });
}

const CONSUMING = {
  Express: inExpress((request, _, next) => request.resume().on("end", next)),
  Hono: inHono(async (server, context) => {
    await parseFirst(context);
    return server.fetch(context.req.raw);
  }),
};

for (const [name, mount] of Object.entries(CONSUMING)) {
  test(`a body that ${name} has used up is the program's error, and onError says so`, async (t) => {
    const server = workshop(t);
    const wire = await overHttp(t, await listen(t, mount, server));
    const { status } = await wire.send(wire.message("tools/list"));
    assert.match(server.errors[0].error.message, /has been read already/);
    assert.equal(status, 500);
  });
}
