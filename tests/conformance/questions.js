// The tools and the prompt that ask the client something.
import { z } from "zod";

const askText = (client, key, message, field) =>
  client.elicit(key, { message, schema: z.object({ [field]: z.string() }) });
const askName = (client) => askText(client, "user_name", "What is your name?", "name");
const confirm = (client) =>
  client.elicit("confirm", { message: "Please confirm", schema: z.object({ ok: z.boolean() }) });
const sample = (client, key, text, maxTokens = 100) =>
  client.sample(key, { messages: [{ role: "user", content: { type: "text", text } }], maxTokens });
const greet = (client) => sample(client, "greeting", "Generate a greeting", 50);
const showAnswer = (_, { answer }) => answer;

export function addQuestions(server) {
  addServerRequests(server);
  addForms(server);
  addRoundTrips(server);
}

function addServerRequests(server) {
  server.tool("test_sampling", {
    description: "Asks the client's model",
    input: z.object({ prompt: z.string() }),
    ask: ({ prompt }, client) => sample(client, "reply", prompt),
    run: (_, { answer }) => `LLM response: ${answer.content.text}`,
  });
  server.tool("test_elicitation", {
    description: "Asks the user",
    input: z.object({ message: z.string() }),
    ask: ({ message }, client) =>
      client.elicit("user", { message, schema: z.object({ username: z.string(), email: z.string() }) }),
    run: (_, { answer }) => `User response: ${JSON.stringify(answer)}`,
  });
}

function addForms(server) {
  const titled = (noun) =>
    ["First", "Second", "Third"].map((rank, at) => ({ const: `value${at + 1}`, title: `${rank} ${noun}` }));
  const options = { type: "string", enum: ["option1", "option2", "option3"] };
  const forms = {
    test_elicitation_sep1034_defaults: z.object({
      name: z.string().default("John Doe"),
      age: z.int().default(30),
      score: z.number().default(95.5),
      status: z.enum(["active", "inactive", "pending"]).default("active"),
      verified: z.boolean().default(true),
    }),
    test_elicitation_sep1330_enums: {
      type: "object",
      properties: {
        untitledSingle: options,
        titledSingle: { type: "string", oneOf: titled("Option") },
        legacyEnum: {
          type: "string",
          enum: ["opt1", "opt2", "opt3"],
          enumNames: ["Option One", "Option Two", "Option Three"],
        },
        untitledMulti: { type: "array", items: options },
        titledMulti: { type: "array", items: { anyOf: titled("Choice") } },
      },
    },
  };
  for (const [name, schema] of Object.entries(forms)) {
    server.tool(name, {
      description: "Shows a form",
      ask: (_, client) => client.elicit("form", { message: "Please fill this in", schema }),
      run: (_, { answer }) =>
        `Elicitation completed: action=${answer.action}, content=${JSON.stringify(answer.content)}`,
    });
  }
}

function addRoundTrips(server) {
  const add = (name, description, ask, run = showAnswer) =>
    server.tool(name, { description, ask: (_, client) => ask(client), run });
  const prefix = "test_input_required_result";

  add(
    `${prefix}_elicitation`,
    "Greets the user",
    askName,
    (_, { answer }) => `Hello, ${answer.content?.name}!`,
  );
  add(`${prefix}_sampling`, "Asks the model", (client) =>
    sample(client, "capital_question", "What is the capital of France?"),
  );
  add(`${prefix}_list_roots`, "Shows the client's roots", (client) => client.roots("client_roots"));
  // A request whose state is not genuine never reaches `run`.
  add(`${prefix}_request_state`, "Asks for a confirmation", confirm, () => "state-ok");
  add(`${prefix}_tampered_state`, "Asks for a confirmation", confirm);
  add(`${prefix}_multiple_inputs`, "Asks three things at once", (client) =>
    Promise.all([askName(client), greet(client), client.roots("client_roots")]),
  );
  add(`${prefix}_multi_round`, "Asks two things in turn", async (client) => [
    await askText(client, "step1", "Step 1: What is your name?", "name"),
    await askText(client, "step2", "Step 2: What is your favorite color?", "color"),
  ]);
  add(`${prefix}_capabilities`, "Asks only what the client can answer", (client) =>
    Promise.all([
      client.capabilities.elicitation && askName(client),
      client.capabilities.sampling && greet(client),
    ]),
  );
  add("test_missing_capability", "Needs sampling", greet);
  add("test_streaming_elicitation", "Needs elicitation", confirm);

  server.prompt(`${prefix}_prompt`, {
    description: "Asks for its context",
    ask: (_, client) => askText(client, "user_context", "What context should the prompt use?", "context"),
    run: (_, { answer }) => `Use this context: ${answer.content?.context}`,
  });
}
