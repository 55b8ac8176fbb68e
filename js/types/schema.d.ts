import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";

/** Plain JSON Schema. Values are validated against it, and clients get it unchanged. */
export interface JsonSchema {
  // biome-ignore lint/suspicious/noExplicitAny: only `any` admits schemas that are typed by an interface
  readonly [keyword: string]: any;
  /** Marks a Standard Schema, so plain JSON Schema never has it. */
  readonly "~standard"?: undefined;
}

/** A Standard Schema that can describe itself in JSON Schema: Zod 4, ArkType, or Valibot once converted. */
export type StandardSchema<Input = unknown, Output = unknown> = StandardSchemaV1<Input, Output> &
  StandardJSONSchemaV1<Input, Output>;

/** Anything that validates a value and describes it to a client. */
export type Schema = StandardSchema | JsonSchema;

/** A schema of an object. One side is enough, since a schema may transform to or from an object. */
export type ObjectSchema = StandardSchema<object> | StandardSchema<unknown, object> | JsonSchema;

/** What a schema accepts, or `Otherwise` where its type does not tell. */
export type SchemaInput<S, Otherwise = unknown> = [S] extends [StandardSchemaV1]
  ? StandardSchemaV1.InferInput<S>
  : Otherwise;

/** What a schema gives after validation, or `Otherwise` where its type does not tell. */
export type SchemaOutput<S, Otherwise = unknown> = [S] extends [StandardSchemaV1]
  ? StandardSchemaV1.InferOutput<S>
  : Otherwise;

/** The validated arguments of a tool or prompt: none without a schema, a loose record from JSON Schema. */
export type Arguments<S> = [S] extends [undefined]
  ? Record<never, never>
  : SchemaOutput<S, Record<string, unknown>>;
