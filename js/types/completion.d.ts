import type { Auth } from "./auth.js";
import type { Context } from "./context.js";
import type { Awaitable } from "./platform.js";

/** The context of a completion. */
export interface CompletionContext<Name extends string = string, A extends Auth = Auth> extends Context<A> {
  /** The other variables or arguments that the user has filled in, not yet validated. */
  readonly arguments: { readonly [Key in Name]?: string };
}

/**
 * Suggestions for one value: a list, which is filtered by prefix in any case, or a function of what
 * the user has typed. The client gets the first 100.
 */
export type Completer<Name extends string = string, A extends Auth = Auth> =
  readonly string[] | ((value: string, context: CompletionContext<Name, A>) => Awaitable<readonly string[]>);

/** Suggestions by the name of the variable or argument. */
export type Completers<Name extends string = string, A extends Auth = Auth> = [Name] extends [never]
  ? Record<string, never>
  : { [Key in Name]?: Completer<Name, A> | undefined };
