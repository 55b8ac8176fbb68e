// Serves the folder that the argument names over stdio.
import { createServer } from "keelmcp";
import { directory } from "keelmcp/directory";

const server = createServer({ name: "bench" });
server.resource("files://{+path}", directory(process.argv[2]));
await server.serve();
