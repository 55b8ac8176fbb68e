import { png } from "./media.js";

export function addResources(server) {
  server.resource("test://static-text", {
    description: "A text",
    mimeType: "text/plain",
    read: () => "This is the content of the static text resource.",
  });
  server.resource("test://static-binary", {
    description: "An image",
    mimeType: "image/png",
    read: () => png,
  });
  server.resource("test://watched-resource", {
    description: "A text to subscribe to",
    read: () => "Watched",
  });
  server.resource("test://template/{id}/data", {
    description: "JSON for any id",
    mimeType: "application/json",
    read: ({ id }) => ({ id, templateTest: true, data: `Data for ID: ${id}` }),
  });
}
