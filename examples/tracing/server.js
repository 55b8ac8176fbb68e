// Serves on stdio, and prints each span on stderr. To send spans to a collector, change the exporter.
import { trace } from "@opentelemetry/api";
import { ConsoleSpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { createServer } from "keelmcp";
import { tracing } from "./tracing.js";

new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(new ConsoleSpanExporter())] }).register();

const server = createServer({ name: "tracing" });
server.use(tracing);

server.resource("greetings://{name}", {
  read({ name }) {
    trace.getActiveSpan()?.addEvent("greeted");
    return `Hello, ${name}.`;
  },
});

await server.serve();
