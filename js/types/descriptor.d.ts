import type { Auth } from "./auth.js";
import type { BlobContents, TextContents } from "./content.js";
import type { Context, ResourceContext } from "./context.js";
import type { Awaitable } from "./platform.js";
import type { ResourceOptions } from "./resource.js";
import type { Schema } from "./schema.js";
import type { ValidatedParams, VariableName } from "./template.js";

declare const descriptor: unique symbol;

/** A resource that `server.register` takes, by itself or as a field of an object. */
export interface ResourceDescriptor {
  /** Exists in the type only, so that no other object passes for a descriptor. */
  readonly [descriptor]: true;
}

/** What a descriptor's handler gives: text, binary data, or `undefined` for not found. */
export type DescriptorContents = Omit<TextContents, "uri"> | Omit<BlobContents, "uri"> | undefined;

/** What the `complete` of a `$resourceTemplate` is asked. */
export interface DescriptorCompletion<Name extends string = string> {
  /** The variable to complete, and what the user has typed of it. */
  argument: { name: Name; value: string };
  /** The other variables that the user has filled in. */
  arguments: { readonly [Key in Name]?: string };
  /** The request's context. */
  context: Context;
}

/** The options of `$resourceTemplate`. `name` defaults to the name of the field that holds it. */
export interface ResourceTemplateDescriptorOptions<
  Template extends string = string,
  Variables extends Schema | undefined = Schema | undefined,
  Answer = unknown,
> extends Omit<ResourceOptions<Template, Variables, Answer>, "read" | "complete"> {
  /** The template, with `{x}` and `{+x}` expressions only. `server.resource` takes the other forms. */
  uriTemplate: Template;
  /** Gives the content of one member. */
  handler: (request: {
    variables: ValidatedParams<Template, Variables>;
    uri: string;
    context: ResourceContext<Auth, Awaited<Answer>>;
  }) => Awaitable<DescriptorContents>;
  /** Suggests values for a variable. */
  complete?:
    | ((request: DescriptorCompletion<VariableName<Template>>) => Awaitable<readonly string[]>)
    | undefined;
}

/** The options of `$resource`. `name` defaults to the name of the field that holds it. */
export interface ResourceDescriptorOptions<Answer = unknown>
  extends Omit<ResourceOptions<"", undefined, Answer>, "read" | "complete" | "variables" | "list"> {
  /** The resource's URI. */
  uri: string;
  /** Gives the content. */
  handler: (request: {
    uri: string;
    context: ResourceContext<Auth, Awaited<Answer>>;
  }) => Awaitable<DescriptorContents>;
}

/** Describes a family of resources, typically as a class field. `server.register` serves it. */
export function $resourceTemplate<
  Template extends string,
  Variables extends Schema | undefined = undefined,
  Answer = undefined,
>(options: ResourceTemplateDescriptorOptions<Template, Variables, Answer>): ResourceDescriptor;

/** Describes a resource with a fixed URI, typically as a class field. `server.register` serves it. */
export function $resource<Answer = undefined>(options: ResourceDescriptorOptions<Answer>): ResourceDescriptor;
