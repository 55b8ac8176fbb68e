// The official client, in a page, reads from a server in a worker. Run `npx vite` in this folder.
import { Client } from "@modelcontextprotocol/client";
import { portTransport } from "keelmcp/client";

const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const client = new Client({ name: "page", version: "1.0.0" });
await client.connect(portTransport(worker));

const { contents } = await client.readResource({ uri: "greeting://browser" });
for (const content of contents) if ("text" in content) document.querySelector("output")?.append(content.text);
