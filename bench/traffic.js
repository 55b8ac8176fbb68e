// Each function gives a server's catalog, the requests for it, and what the replies must contain.
/** @import { Catalog, Json, Tool, Traffic } from "./types.js" */
import { promptResult, readResult, toolResult } from "./contenders/wire.js";
import { rows, times } from "./payloads.js";

/** Loaded on demand, so that it weighs only on the servers that use it. */
const zod = async () => (await import("zod")).z;

/** @param {(n: number) => string} uri @param {(n: number) => string | Uint8Array | object} value */
const reading = (uri, value) => ({
  request: (/** @type {number} */ n) => ({ method: "resources/read", params: { uri: uri(n) } }),
  expected: (/** @type {number} */ n) => readResult(uri(n), value(n)),
});

/**
 * Reads spread evenly over many templates, a different URI each time.
 * @param {number} count
 * @param {{ tenant?: boolean } & Catalog} [options] With `tenant`, all templates begin with one variable.
 * @returns {Traffic}
 */
export function templates(count, { tenant, ...rest } = {}) {
  const kind = (/** @type {number} */ n) => (n * 7919) % count;
  return {
    catalog: () => ({
      ...rest,
      resources: times(count, (index) => ({
        uri: `app://${tenant ? "{tenant}" : "shop"}/kind${index}/{id}`,
        name: `kind${index}`,
        read: ({ id }) => `Item ${id} of kind ${index}`,
      })),
    }),
    ...reading(
      (n) => `app://shop/kind${kind(n)}/${n}`,
      (n) => `Item ${n} of kind ${kind(n)}`,
    ),
  };
}

/**
 * Reads of one value, which is built once and encoded for each reply.
 * @param {() => string | Uint8Array | object} make
 * @param {number} [window]
 * @returns {Traffic}
 */
export function payload(make, window) {
  /** @type {ReturnType<typeof make> | undefined} */
  let value;
  const read = () => (value ??= make());
  return {
    catalog: () => ({ resources: [{ uri: "data://payloads/{id}", name: "payload", read }] }),
    ...reading((n) => `data://payloads/${n}`, read),
    window,
  };
}

/**
 * Reads of awkward URIs. Not every peer decodes its variables, so `read` may have to.
 * @param {Record<string, (params: Json) => string>} handlers By template.
 * @param {(n: number) => string} uri
 * @param {(n: number) => string} text
 * @returns {Traffic}
 */
export function uris(handlers, uri, text) {
  const resources = Object.entries(handlers).map(([uri, read], index) => ({ uri, name: `t${index}`, read }));
  return { catalog: () => ({ resources }), ...reading(uri, text) };
}

/**
 * @param {(z: Awaited<ReturnType<typeof zod>>) => Tool} define
 * @param {(n: number) => Json} params
 * @param {(n: number) => string | object} value
 * @returns {Traffic}
 */
function calls(define, params, value) {
  return {
    catalog: async () => ({ tools: [define(await zod())] }),
    request: (n) => ({ method: "tools/call", params: params(n) }),
    expected: (n) => toolResult(value(n)),
  };
}

/** @param {Awaited<ReturnType<typeof zod>>} z @returns {Tool} */
const add = (z) => ({
  name: "add",
  input: z.object({ a: z.number(), b: z.number() }),
  run: ({ a, b }) => String(a + b),
});
const addition = (/** @type {number} */ n) => ({ name: "add", arguments: { a: n, b: 2 } });
const sum = (/** @type {number} */ n) => String(n + 2);

export const smallCall = calls(add, addition, sum);

export const structuredCall = calls(
  (z) => ({
    ...add(z),
    output: z.object({ sum: z.number(), even: z.boolean() }),
    run: ({ a, b }) => ({ sum: a + b, even: (a + b) % 2 === 0 }),
  }),
  addition,
  (n) => ({ sum: n + 2, even: n % 2 === 0 }),
);

/** @param {number} steps @returns {Traffic} */
export const progressCall = (steps) => ({
  ...calls(
    (z) => ({ ...add(z), steps }),
    (n) => ({ ...addition(n), _meta: { progressToken: `p${n}` } }),
    sum,
  ),
  notifications: steps,
});

/** The arguments never vary, since one `requestState`, which may be bound to them, serves every round. */
export const elicitingCall = /** @type {Traffic} */ ({
  ...calls(
    (z) => ({ ...add(z), confirm: z.object({ sure: z.boolean() }), run: ({ sure }) => `Sure: ${sure}` }),
    () => addition(1),
    () => "Sure: true",
  ),
  answers: { confirm: { action: "accept", content: { sure: true } } },
  needs: "elicitation",
});

/** @param {() => string} make @returns {Traffic} */
export function textArgument(make) {
  /** @type {string | undefined} */
  let made;
  const text = () => (made ??= make());
  const traffic = calls(
    (z) => ({ name: "save", input: z.object({ text: z.string() }), run: (args) => `${args.text.length}` }),
    () => ({ name: "save", arguments: { text: text() } }),
    () => `${text().length}`,
  );
  return { ...traffic, window: 4 };
}

/** @param {number} count @returns {Traffic} */
export function rowsArgument(count) {
  const traffic = calls(
    (z) => {
      const [number, string] = [z.number(), z.string()];
      const row = z.object({ id: number, name: string, email: string, balance: number, active: z.boolean() });
      return {
        name: "insert",
        input: z.object({ rows: z.array(row) }),
        run: (args) => `${args.rows.length}`,
      };
    },
    () => ({ name: "insert", arguments: { rows: rows(count) } }),
    () => `${count}`,
  );
  return { ...traffic, window: 4 };
}

/** @param {string} method @param {number} count @param {() => Json} expected */
const listing = (method, count, expected) => ({
  request: () => ({ method, params: {} }),
  expected,
  window: count > 100 ? 4 : undefined,
});

/** @param {number} count @returns {Traffic} */
export function toolList(count) {
  const entries = () => times(count, (n) => ({ name: `add${n}`, description: `Adds two numbers, way ${n}` }));
  const number = { type: "number" };
  const inputSchema = { type: "object", properties: { a: number, b: number }, required: ["a", "b"] };
  return {
    catalog: () => zod().then((z) => ({ tools: entries().map((entry) => ({ ...add(z), ...entry })) })),
    ...listing("tools/list", count, () => ({ tools: entries().map((entry) => ({ ...entry, inputSchema })) })),
  };
}

/** @param {number} count */
const pages = (count) =>
  times(count, (n) => ({
    uri: `docs://pages/${n}`,
    name: `page${n}`,
    description: `Page ${n} of the manual`,
  }));

/** @param {number} count @returns {Traffic} */
export const resourceList = (count) => ({
  catalog: () => ({ resources: pages(count).map((page) => ({ ...page, read: () => page.name })) }),
  ...listing("resources/list", count, () => ({ resources: pages(count) })),
});

const page = { uri: "docs://pages/{id}", name: "page", read: () => "A page" };

/** @param {number} count @returns {Traffic} */
export const templateList = (count) => ({
  catalog() {
    // With flat strings, as a database gives them. V8 has a quicker `JSON.stringify` for those, and whether
    // joined ones become flat depends on when a contender's garbage is collected.
    const members = structuredClone(pages(count));
    return { resources: [{ ...page, list: () => members }] };
  },
  ...listing("resources/list", count, () => ({ resources: pages(count) })),
  needs: "template lists",
});

/** The program has ids, and each library or the program makes URIs of them. @param {number} count @returns {Traffic} */
export function idList(count) {
  const ids = structuredClone(times(count, (n) => `page-${n}`));
  const list = () => ids.map((id) => ({ uri: `docs://pages/${encodeURIComponent(id)}`, name: id }));
  const listByParams = () => ids.map((id) => ({ params: { id }, name: id }));
  return {
    catalog: () => ({ resources: [{ ...page, list, listByParams }] }),
    ...listing("resources/list", count, () => ({ resources: list() })),
    needs: "template lists",
  };
}

const suggest = (/** @type {string} */ value) => times(10, (digit) => `${value}${digit}`);

/** @type {Traffic} */
export const completion = {
  catalog: () => ({ resources: [{ ...page, complete: suggest }] }),
  request: (n) => ({
    method: "completion/complete",
    params: { ref: { type: "ref/resource", uri: page.uri }, argument: { name: "id", value: `${n}` } },
  }),
  expected: (n) => ({ completion: { values: suggest(`${n}`) } }),
  needs: "completion",
};

/** @type {Traffic} */
export const prompt = {
  async catalog() {
    const z = await zod();
    const args = z.object({ topic: z.string() });
    return { prompts: [{ name: "explain", args, run: ({ topic }) => `Explain ${topic}.` }] };
  },
  request: (n) => ({ method: "prompts/get", params: { name: "explain", arguments: { topic: `rule ${n}` } } }),
  expected: (n) => promptResult(`Explain rule ${n}.`),
};

export const WATCHED = "app://shop/stock";

/** @type {Traffic} */
export const change = {
  catalog: () => ({
    resources: [{ uri: WATCHED, name: "stock", read: () => "In stock" }],
    tools: [{ name: "touch", touches: WATCHED, run: () => "Touched" }],
  }),
  request: () => ({ method: "tools/call", params: { name: "touch", arguments: {} } }),
  expected: () => toolResult("Touched"),
  needs: "subscriptions",
};
