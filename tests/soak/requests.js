// The soak's mix. Each request carries a mark that no other has, and its reply must give that mark back.
const read = (scheme) => (mark) => ["resources/read", { uri: `${scheme}://${mark}` }];
const call = (name) => (mark) => ["tools/call", { name, arguments: { mark } }];
const contents = ({ result }) => result?.contents?.[0];
const said = ({ result }) => result?.content?.[0].text;

/** How often in 200, the request, and whether a reply is its own. */
const KINDS = [
  [70, read("text"), (reply, mark) => contents(reply)?.text === `é ${mark} 😀`],
  [20, read("bytes"), (reply, mark) => contents(reply)?.blob === btoa(mark)],
  [10, read("missing"), (reply, mark) => reply.error?.data?.uri === `missing://${mark}`],
  [40, call("echo"), (reply, mark) => said(reply) === mark && !reply.result.isError],
  [30, call("later"), (reply, mark) => said(reply) === mark],
  [8, call("nested"), (reply, mark) => said(reply) === `é ${mark} 😀`],
  [5, call("refuse"), (reply, mark) => said(reply) === mark && reply.result.isError],
  [5, call("fail"), (reply, mark) => reply.error?.message === mark],
  [
    12,
    (mark) => ["prompts/get", { name: "greet", arguments: { mark } }],
    (reply, mark) => reply.result?.messages?.[0].content.text === `Hello ${mark}`,
  ],
].flatMap(([share, make, fits]) => Array(share).fill({ make, fits }));

/** Larger than the window through which the core writes. */
const LONG = { make: read("long"), fits: (reply, mark) => contents(reply)?.text === mark.repeat(8000) };

/** It ends only when it is cancelled, so no reply is right. */
export const WAIT = { make: call("wait"), fits: () => false };

let marks = 0;

/** `format` is `modern` or `legacy`. */
export function nextRequest(random, format, id, kind = random.below(2000) ? random.pick(KINDS) : LONG) {
  const mark = `mark${marks++}`;
  const message = format(...kind.make(mark), id);
  return {
    message,
    check(reply) {
      if (reply.id === id && kind.fits(reply, mark)) return;
      throw new Error(`${JSON.stringify(message)} got ${JSON.stringify(reply).slice(0, 500)}`);
    },
  };
}

export const cancellationOf = (requestId) => ({
  jsonrpc: "2.0",
  method: "notifications/cancelled",
  params: { requestId },
});
