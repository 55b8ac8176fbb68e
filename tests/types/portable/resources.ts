import {
  $resource,
  $resourceTemplate,
  createServer,
  type ResourceHandle,
  type ResourceOptions,
} from "keelmcp";
import { directory } from "keelmcp/directory";
import { schema, typeOf } from "./expect.js";

const server = createServer({ name: "types" });
const read = () => "";

const post = server.resource("users://{id}/posts{/slug}", {
  annotations: { audience: ["user"], lastModified: new Date() },
  cache: { ttlMs: 1, scope: "public" },
  list: async ({ cursor }) => ({
    resources: [{ params: { id: 1 } }, { uri: "a:b", size: 1 }],
    nextCursor: cursor,
  }),
  complete: {
    id: ["1"],
    slug: async (value, context) => [value, context.arguments.id ?? ""],
  },
  watch(changed, listChanged) {
    changed({ id: 1 }, { to: { org: "acme" } });
    listChanged();
    return () => {};
  },
  read(params, { uri, signal, answer, headers }) {
    typeOf(params).is<{ id: string; slug?: string }>();
    typeOf(uri).is<string>();
    typeOf(signal.aborted).is<boolean>();
    typeOf(answer).is<undefined>();
    typeOf(headers?.get("accept")).is<string | null | undefined>();
  },
});
post.link({ id: 1 }, { title: "A post" });
post.changed();
post.changed({ slug: "a" });
post satisfies ResourceHandle;
server.resource("config://app", { read }).uri();

// The output of `variables` replaces what it names, and the rest passes through.
server.resource("a://{id}/{tab}{?page}", {
  variables: schema<{ id: string; page?: string }, { id: number; page: number }>(),
  filter: (params) => typeOf(params).is<{ tab: string; id: number; page: number }>(),
  ask: async ({ id }) => [id],
  read: (params, { answer }) => typeOf(params.page).is<number>() && typeOf(answer).is<number[]>(),
});
server.resource("a://{id}/{tab}", {
  variables: schema<object, { id: number; [other: string]: unknown }>(),
  read: ({ id, tab }) => typeOf(id).is<number>() && typeOf(tab).is<string>(),
});
server.resource("a://{id}", {
  variables: { type: "object", properties: { id: { pattern: "^a" } } },
  read: (params) => typeOf(params).is<{ id: string }>(),
});

// Rows as a database gives them.
declare const rows: { id: bigint; title: string | null }[];
server.resource("a://{id}", {
  list: () => ({ resources: rows.map(({ id, title }) => ({ params: { id }, title })), nextCursor: null }),
  read: () => "",
});

// Options as a function of the template.
server.resource("a://{id}", (template) => ({
  list: () => [{ uri: template.uri({ id: 1 }) }],
  read: (params) => typeOf(params).is<{ id: string }>(),
}));

server.resource("docs://{+path}", directory("docs", { filter: ({ path }) => typeOf(path).is<string>() }));

declare const dynamic: string;
declare const loose: ResourceOptions;
server.resource(dynamic, loose);

// @ts-expect-error: read is required
server.resource("a://b", {});
// @ts-expect-error: an unknown option
server.resource("a://b", { read, mimetype: "text/plain" });
// @ts-expect-error: an unknown variable
server.resource("a://{id}", { read: ({ name }) => name });
// @ts-expect-error: a value is a string unless `variables` converts it
server.resource("a://{id}", { read: (params: { id: number }) => params });
// @ts-expect-error: completion of an unknown variable
server.resource("a://{id}", { read, complete: { name: [] } });
// @ts-expect-error: an entry lacks a required value
server.resource("a://{id}", { read, list: () => [{ params: {} }] });
// @ts-expect-error: an entry has neither params nor uri
server.resource("a://{id}", { read, list: () => [{ name: "a" }] });
// @ts-expect-error: a truthy value does not allow
server.resource("a://{id}", { read, filter: ({ id }) => id });
// @ts-expect-error: watch must say how to stop
server.resource("a://b", { read, watch: () => {} });
// @ts-expect-error: id is required
post.uri();

class Folios {
  prefix = "# ";
  folio = $resourceTemplate({
    uriTemplate: "folio://{project}/{+id}",
    variables: schema<{ project: string }, { project: number }>(),
    complete: ({ argument }) => (typeOf(argument.name).is<"project" | "id">() ? [argument.value] : []),
    handler: async ({ variables, uri }) => {
      typeOf(variables).is<{ id: string; project: number }>();
      return { text: this.prefix + uri };
    },
  });
  logo = $resource({
    uri: "folio://logo",
    ask: () => 1,
    handler: ({ context }) => ({ blob: new Uint8Array(context.answer), mimeType: "image/png" }),
  });
}
server.register(new Folios())[0]?.remove();
// @ts-expect-error: a handler gives { text } or { blob }
$resource({ uri: "a://b", handler: () => "text" });
// @ts-expect-error: this style has handler in place of read
$resourceTemplate({ uriTemplate: "a://{b}", read });
