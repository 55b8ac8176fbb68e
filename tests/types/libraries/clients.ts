import { Client } from "@modelcontextprotocol/client";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { createServer } from "keelmcp";
import { memoryTransport, portTransport } from "keelmcp/client";
import { redisBus } from "keelmcp/redis";
import { createClient } from "redis";

const info = { name: "types", version: "1" };
for (const transport of [memoryTransport(createServer(info)), portTransport(new MessageChannel().port1)]) {
  await new Client(info).connect(transport);
  await new LegacyClient(info).connect(transport);
}

redisBus(await createClient().connect());
redisBus(createClient({ RESP: 2 }));
// @ts-expect-error: connect() must be awaited
redisBus(createClient().connect());
