// Browsers and their workers, and any runtime without an entry of its own.
import { createApi } from "../api.js";
import { compileWithAtob } from "./inline.js";

export { audio, embed, image, link, McpError, ToolError, text } from "../api.js";

export const { createServer, uriTemplate, $resource, $resourceTemplate } = createApi({
  compile: compileWithAtob,
});
