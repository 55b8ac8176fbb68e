// The playground's page: the official client, and what each control asks of it.
import { Client } from "@modelcontextprotocol/client";
import { portTransport } from "keelmcp/client";
import { byId, element, inputById, templateCode } from "./elements.js";
import { logMessages } from "./messages.js";
import { showContent, showNotice } from "./reading.js";

const uriInput = inputById("uri");
const templateInput = inputById("template");

const worker = new Worker(new URL("../worker/main.js", import.meta.url), { type: "module" });
worker.onerror = ({ message }) => showNotice(`The server's worker failed: ${message ?? "it did not load"}`);
const transport = portTransport(worker);
logMessages(transport, worker);

const client = new Client(
  { name: "playground", version: "1.0.0" },
  { versionNegotiation: { mode: { pin: "2026-07-28" } } },
);

async function read() {
  const uri = uriInput.value;
  if (uri === "") return showNotice("Type a URI, or pick a resource.");
  const show = await client.readResource({ uri }).then(
    ({ contents }) =>
      () =>
        showContent(contents[0]),
    (error) => () => showNotice(error.message),
  );
  // A slow reply must not replace that to a later keystroke.
  if (uriInput.value === uri) show();
}

/**
 * Whether the tool succeeded. If not, the page says why.
 * @type {(tool: string, template: string) => Promise<boolean>}
 */
async function edit(tool, template) {
  const { isError, content } = await client.callTool({ name: tool, arguments: { template } });
  byId("problem").textContent = content[0]?.type === "text" ? content[0].text : "";
  return !isError;
}

/** @param {{ uriTemplate: string, description?: string }} template */
function templateItem({ uriTemplate, description = "" }) {
  const onclick = () => edit("remove_template", uriTemplate);
  const remove = element("button", { className: "quiet", ariaLabel: `Remove ${uriTemplate}`, onclick }, "×");
  return element(
    "li",
    {},
    element("div", {}, templateCode(uriTemplate), element("small", {}, description)),
    remove,
  );
}

/** @param {{ uri: string }} resource */
function resourceItem({ uri }) {
  const onclick = () => {
    uriInput.value = uri;
    read();
  };
  return element("li", {}, element("button", { onclick }, uri));
}

async function refresh() {
  const { resourceTemplates } = await client.listResourceTemplates();
  const { resources } = await client.listResources();
  byId("templates").replaceChildren(...resourceTemplates.map(templateItem));
  byId("resources").replaceChildren(...resources.map(resourceItem));
  await read();
}

await client.connect(transport);
client.setNotificationHandler("notifications/resources/list_changed", refresh);
await client.listen({ resourcesListChanged: true });

uriInput.oninput = read;
byId("add").onsubmit = async (event) => {
  event.preventDefault();
  if (await edit("add_template", templateInput.value.trim())) templateInput.value = "";
};
await refresh();
