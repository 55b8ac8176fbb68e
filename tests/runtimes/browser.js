// Browsers that reach nothing but loopback, and a server for their pages.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import puppeteer from "puppeteer-core";
import { onPath } from "./programs.js";

async function listen(t, handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return server.address().port;
}

const OPTIONS = {
  Chromium: () => ({
    executablePath: onPath("chromium"),
    args: [
      ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
      ...["--disable-background-networking", "--disable-component-update"],
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  }),
  // Puppeteer's profile turns off updates and telemetry. Whatever is left meets a proxy that refuses it.
  async Firefox(t) {
    const port = await listen(t, (_, response) => response.writeHead(403).end());
    return {
      browser: "firefox",
      executablePath: onPath("firefox-esr"),
      extraPrefsFirefox: {
        "network.proxy.type": 1,
        "network.proxy.http": "127.0.0.1",
        "network.proxy.http_port": port,
        "network.proxy.ssl": "127.0.0.1",
        "network.proxy.ssl_port": port,
        "network.proxy.allow_bypass": false,
        "network.proxy.failover_direct": false,
        "network.trr.mode": 5,
        "network.dns.disablePrefetch": true,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
      },
    };
  },
};

export const BROWSERS = Object.keys(OPTIONS);

export async function launch(t, name) {
  const browser = await puppeteer.launch({ ...(await OPTIONS[name](t)), timeout: 90_000 });
  t.after(() => browser.close());
  return browser;
}

/** A page, with its uncaught `errors`. */
export async function open(t, browser, url) {
  const page = Object.assign(await browser.newPage(), { errors: [] });
  t.after(() => browser.connected && page.close());
  page.on("pageerror", (error) => page.errors.push(error.message));
  await page.goto(url);
  return page;
}

const TYPES = { ".html": "text/html", ".js": "text/javascript" };

/** Serves a folder's pages and scripts, and gives its URL. */
export async function serveFolder(t, folder, headers = {}) {
  const port = await listen(t, async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const body = await readFile(join(folder, path)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, {
      "content-type": TYPES[extname(path)] ?? "text/plain",
      ...headers,
    });
    response.end(body);
  });
  return `http://127.0.0.1:${port}/`;
}
