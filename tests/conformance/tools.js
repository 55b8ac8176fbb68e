import { audio, embed, image, ToolError } from "keelmcp";
import { z } from "zod";
import { png, wav } from "./media.js";

const pause = () => new Promise((resolve) => setTimeout(resolve, 50));

export function addTools(server) {
  addBlockTools(server);
  addNotifyingTools(server);
  addSchemaTools(server);
}

function addBlockTools(server) {
  server.tool("test_simple_text", {
    description: "Returns a text",
    run: () => "This is a simple text response for testing.",
  });
  server.tool("test_image_content", { description: "Returns an image", run: () => image(png, "image/png") });
  server.tool("test_audio_content", { description: "Returns a sound", run: () => audio(wav, "audio/wav") });
  server.tool("test_embedded_resource", {
    description: "Returns a resource's contents",
    run: () =>
      embed({
        uri: "test://embedded-resource",
        mimeType: "text/plain",
        text: "This is an embedded resource content.",
      }),
  });
  server.tool("test_multiple_content_types", {
    description: "Returns three kinds of block",
    run: () => [
      "Multiple content types test:",
      image(png, "image/png"),
      embed({
        uri: "test://mixed-content-resource",
        mimeType: "application/json",
        text: JSON.stringify({ test: "data", value: 123 }),
      }),
    ],
  });
  server.tool("test_error_handling", {
    description: "Always fails",
    run() {
      throw new ToolError("This tool intentionally returns an error for testing");
    },
  });
}

function addNotifyingTools(server) {
  for (const name of ["test_tool_with_logging", "test_logging_tool"]) {
    server.tool(name, {
      description: "Logs three messages",
      async run(_, { log }) {
        log("info", "Tool execution started");
        await pause();
        log("info", "Tool processing data");
        await pause();
        log("info", "Tool execution completed");
        return "Logged";
      },
    });
  }
  server.tool("test_tool_with_progress", {
    description: "Reports its progress",
    async run(_, { progress }) {
      progress(0, 100);
      await pause();
      progress(50, 100);
      await pause();
      progress(100, 100);
      return "Done";
    },
  });
  for (const kind of ["tool", "prompt"]) {
    server.tool(`test_trigger_${kind}_change`, {
      description: `Adds a ${kind} and removes it again`,
      run: () => server[kind]("passing", { description: "Here for a moment", run: () => "Hello" }).remove(),
    });
  }
}

function addSchemaTools(server) {
  server.tool("test_custom_headers", {
    description: "Has an argument that is mirrored in a header",
    input: z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) }),
    run: ({ region }) => `Served from ${region}`,
  });
  const string = { type: "string" };
  server.tool("json_schema_2020_12_tool", {
    description: "Has a schema with the keywords of JSON Schema 2020-12",
    input: {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      type: "object",
      $defs: {
        address: { $anchor: "addressDef", type: "object", properties: { street: string, city: string } },
      },
      properties: {
        name: string,
        address: { $ref: "#/$defs/address" },
        contactMethod: { type: "string", enum: ["phone", "email"] },
        phone: string,
        email: string,
      },
      allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
      if: { properties: { contactMethod: { const: "phone" } }, required: ["contactMethod"] },
      // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
      then: { required: ["phone"] },
      else: { required: ["email"] },
      additionalProperties: false,
    },
    run: (contact) => contact,
  });
}
