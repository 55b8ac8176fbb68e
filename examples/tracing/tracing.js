// Middleware that makes each request an OpenTelemetry span, within the caller's trace if it sent one.
import { context, propagation, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";

/** @import { Span } from "@opentelemetry/api" */
/** @import { Context, Middleware } from "keelmcp" */

const tracer = trace.getTracer("keelmcp-example-tracing");

/** @type {Middleware} */
export function tracing({ method, name, uri, context: request }, next) {
  const attributes = {
    "mcp.method.name": method,
    "mcp.protocol.version": request.client.protocolVersion,
    "mcp.resource.uri": uri,
    "gen_ai.tool.name": method === "tools/call" ? name : undefined,
    "gen_ai.prompt.name": method === "prompts/get" ? name : undefined,
  };
  const options = { kind: SpanKind.SERVER, attributes };
  return tracer.startActiveSpan(name ? `${method} ${name}` : method, options, parentOf(request), (span) =>
    next()
      .catch((error) => rethrowRecorded(span, error))
      .finally(() => span.end()),
  );
}

/**
 * A request that a handler makes goes under that handler's span. A client's continues the trace in its
 * `_meta`, where MCP puts it on every transport, or else the one in its HTTP headers.
 * @param {Context} request
 */
function parentOf({ meta, headers }) {
  if (trace.getActiveSpan()?.isRecording()) return context.active();
  const carrier = meta?.traceparent ? meta : Object.fromEntries(headers ?? []);
  return propagation.extract(ROOT_CONTEXT, carrier);
}

/**
 * @param {Span} span
 * @param {unknown} error
 * @returns {never}
 */
function rethrowRecorded(span, error) {
  if (error instanceof Error) span.recordException(error);
  span.setStatus({ code: SpanStatusCode.ERROR });
  throw error;
}
