// Answers a server's questions on a wire client, in the way of its revision.
import { eventually } from "./server.js";

export const ABLE = { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} };

export const accept = (content) => ({ action: "accept", content });

/**
 * Sends a request, and gives `answer` each question, as `{ method, params }`. Resolves to the last reply, with
 * all the `questions`.
 */
export async function converse(wire, method, params, answer) {
  const questions = [];
  const ask = (question) => {
    questions.push({ method: question.method, params: question.params });
    return answer(question);
  };
  for (let brought = {}; ; ) {
    const reply = await requestAnswering(wire, wire.message(method, { ...params, ...brought }), ask);
    if (reply.result?.resultType !== "input_required") return { ...reply, questions };
    const { inputRequests, requestState } = reply.result;
    const answers = Object.entries(inputRequests).map(([key, question]) => [key, ask(question)]);
    brought = { requestState, inputResponses: Object.fromEntries(answers) };
  }
}

async function requestAnswering(wire, request, ask) {
  let next = wire.received.length;
  await wire.send(request);
  for (;;) {
    const message = await eventually(() => wire.assertNoFault() ?? wire.received[next]);
    next++;
    if (!message.method && message.id === request.id) return message;
    if (message.method && "id" in message)
      await wire.send({ jsonrpc: "2.0", id: message.id, result: ask(message) });
  }
}
