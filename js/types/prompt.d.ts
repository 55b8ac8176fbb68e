import type { Ask } from "./ask.js";
import type { Auth } from "./auth.js";
import type { Completers } from "./completion.js";
import type { Block, Described, Meta, Role } from "./content.js";
import type { AccessRules, Context } from "./context.js";
import type { Awaitable } from "./platform.js";
import type { Arguments, ObjectSchema, SchemaInput } from "./schema.js";

/** One message of a prompt. */
export interface PromptMessage {
  /** Who speaks. */
  role: Role;
  /** What is said. Each item of an array becomes a message. */
  content: string | Block | readonly (string | Block)[];
}

type PromptItem = string | Block | PromptMessage;

/**
 * What a prompt's `run` gives. Strings and blocks become messages of the user. `{ messages }` is the official
 * SDK's shape.
 */
export type PromptValue =
  | PromptItem
  | readonly PromptItem[]
  | { messages: readonly PromptItem[]; description?: string | undefined; _meta?: Meta | undefined };

/** The names under which a client sends a prompt's arguments. */
export type ArgumentName<Args> = [Args] extends [undefined]
  ? never
  : keyof SchemaInput<Args, Record<string, unknown>> & string;

/** A prompt. */
export interface PromptOptions<
  Args extends ObjectSchema | undefined = ObjectSchema | undefined,
  Answer = unknown,
  A extends Auth = Auth,
> extends Described,
    AccessRules<A> {
  /** The arguments, as an object. Clients send each value as a string. */
  args?: Args;
  /** Suggestions for each argument. */
  complete?: Completers<ArgumentName<Args>, A> | undefined;
  /** Gathers input from the client before `run`. It must have no side effects. */
  ask?: Ask<Arguments<Args>, Context<A>, Answer> | undefined;
  /** Builds the messages. */
  run: (args: Arguments<Args>, context: Context<A, Awaited<Answer>>) => Awaitable<PromptValue>;
}
