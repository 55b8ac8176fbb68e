import { type Params, type UriTemplate, uriTemplate } from "keelmcp";
import { typeOf } from "./expect.js";

declare function paramsOf<Template extends string>(template: Template): Params<Template>;
declare const dynamic: string;

typeOf(paramsOf("a://{x}/{+y}")).is<{ x: string; y: string }>();
typeOf(paramsOf("a://{x,y}/{+v,w}")).is<{ x: string; y: string; v: string; w: string }>();
typeOf(paramsOf("a://b{/x}{.y}{;z}")).is<{ x?: string; y?: string; z?: string }>();
typeOf(paramsOf("a://b{/x,y}")).is<{ x?: string; y?: string }>();
typeOf(paramsOf("a://b{/x*}{.y*}{;z*}")).is<{ x: string[]; y: string[]; z: string[] }>();
typeOf(paramsOf("a://b{?x,y*}{&v,w*}")).is<{ x?: string; y: string[]; v?: string; w: string[] }>();
typeOf(paramsOf("a://b?key={x}&k=fixed{&y}")).is<{ x: string; y?: string }>();
typeOf(paramsOf("a://b{#x}")).is<{ x?: string }>();
typeOf(paramsOf("a://b#line{x}")).is<{ x: string }>();
typeOf(paramsOf("a://{user.id}")).is<{ "user.id": string }>();
typeOf(paramsOf(`a://${dynamic}/{x}`)).is<{ x: string }>();
typeOf(paramsOf(dynamic)).is<Record<string, string | string[] | undefined>>();
// @ts-expect-error: a fixed URI has no params
paramsOf("a://b").x;

const template = uriTemplate("a://{x}{/rest*}{?q}");
typeOf(template.variables).is<string[]>();
typeOf(template.match("a://1")).is<{ x: string; rest: string[]; q?: string } | undefined>();
template.expand({ rest: ["a", 1] });
template.uri({ x: 1 });
// @ts-expect-error: x is required
template.uri({ q: "" });
// @ts-expect-error: x takes one value
template.uri({ x: ["a"] });
// @ts-expect-error: there is no y
template.expand({ y: "" });

template satisfies UriTemplate;
uriTemplate(dynamic).uri({ anything: ["a"] });
