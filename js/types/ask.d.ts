import type { Block, MediaBlock, Meta, Role, TextBlock } from "./content.js";
import type { ClientCapabilities } from "./context.js";
import type { Arguments, JsonSchema, ObjectSchema } from "./schema.js";

/** The user's answer to a form. Only an accepted one has `content`, validated by the form's schema. */
export type ElicitAnswer<Content = Record<string, unknown>> =
  { action: "accept"; content: Content } | { action: "decline" | "cancel"; content?: undefined };

/** The user's answer to a URL. */
export interface ElicitUrlAnswer {
  /** `"accept"` says that the user agreed to open the page, not that they finished there. */
  action: "accept" | "decline" | "cancel";
}

/** One piece of a message to or from the client's model. */
export type SamplingBlock =
  | TextBlock
  | MediaBlock<"image", string>
  | MediaBlock<"audio", string>
  | { type: "tool_use"; id: string; name: string; input: Record<string, unknown>; _meta?: Meta }
  | {
      type: "tool_result";
      toolUseId: string;
      content: Block<string>[];
      structuredContent?: unknown;
      isError?: boolean;
      _meta?: Meta;
    };

/** A message to or from the client's model. */
export interface SamplingMessage {
  /** Who speaks. */
  role: Role;
  /** What is said. */
  content: SamplingBlock | SamplingBlock[];
  /** Data for peers that know its keys. */
  _meta?: Meta | undefined;
}

/** Advice on which model to run. Each priority is between 0 and 1. */
export interface ModelPreferences {
  /** Parts of model names, best first. */
  hints?: readonly { name?: string }[] | undefined;
  /** How much a low price matters. */
  costPriority?: number | undefined;
  /** How much a quick answer matters. */
  speedPriority?: number | undefined;
  /** How much ability matters. */
  intelligencePriority?: number | undefined;
}

/** The params of `sampling/createMessage`. */
export interface SampleParams {
  /** The conversation so far. */
  messages: readonly SamplingMessage[];
  /** The most tokens to generate. */
  maxTokens: number;
  /** A system prompt, which the client may change or drop. */
  systemPrompt?: string | undefined;
  /** Advice on the model. */
  modelPreferences?: ModelPreferences | undefined;
  /** Whose context the client should add. */
  includeContext?: "none" | "thisServer" | "allServers" | undefined;
  /** The sampling temperature. */
  temperature?: number | undefined;
  /** Texts that end the generation. */
  stopSequences?: readonly string[] | undefined;
  /** Settings for the model's provider. */
  metadata?: Record<string, unknown> | undefined;
  /** Tools that the model may call. The client needs the capability `sampling.tools`. */
  tools?: readonly { name: string; inputSchema: JsonSchema; [field: string]: unknown }[] | undefined;
  /** Whether the model may, must or must not call a tool. */
  toolChoice?: { mode?: "auto" | "required" | "none" } | undefined;
}

/** The message that the client's model generated. */
export interface SampleAnswer extends SamplingMessage {
  /** The model that ran. */
  model: string;
  /** Why it stopped, such as `"endTurn"`, `"maxTokens"` or `"toolUse"`. */
  stopReason?: string;
}

/** The folders that the client works in. */
export interface RootsAnswer {
  /** Each folder's `file:` URI, and perhaps a name for it. */
  roots: { uri: string; name?: string; _meta?: Meta }[];
}

/**
 * Puts questions to the client. `key` tells the questions of one `ask` apart, and must be the same
 * each time it runs. Questions awaited with `Promise.all` take one round trip.
 */
export interface AskClient {
  /** What this client can be asked. Any other question fails the request. */
  readonly capabilities: ClientCapabilities;
  /** Has the user fill in a form: a flat object of strings, numbers, booleans and enums. */
  elicit<S extends ObjectSchema>(
    key: string,
    question: { message: string; schema: S },
  ): Promise<ElicitAnswer<Arguments<S>>>;
  /** Has the user open a page, for input that must not pass through the client. */
  elicitUrl(key: string, question: { message: string; url: string }): Promise<ElicitUrlAnswer>;
  /** Has the client's model generate a message. */
  sample(key: string, params: SampleParams): Promise<SampleAnswer>;
  /** Gets the folders that the client works in. */
  roots(key: string): Promise<RootsAnswer>;
}

/**
 * Gathers input from the client; its value becomes `context.answer`. It may run several times for
 * one request, so it must have no side effects. Write it above the handler, for `answer` to be inferred.
 */
export type Ask<Args, AskContext, Answer> = (args: Args, client: AskClient, context: AskContext) => Answer;
