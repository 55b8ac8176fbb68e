// Serves the workshop on stdio or, in a worker, on its port.
import { parentPort } from "node:worker_threads";
import { createServer } from "keelmcp";
import { addWorkshop } from "./workshop.js";

const server = addWorkshop(createServer({ name: "workshop" }));
if (parentPort) server.attach(parentPort);
else await server.serve();
