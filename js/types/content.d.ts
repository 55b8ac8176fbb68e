import type { Bytes } from "./platform.js";

/** The protocol's `_meta`: data for clients that know its keys. */
export type Meta = Record<string, unknown>;

/** A side of the conversation. */
export type Role = "user" | "assistant";

/** An image that a client may show beside a name. */
export interface Icon {
  /** An `https:` or `data:` URI. */
  src: string;
  /** The image's type, where `src` does not tell. */
  mimeType?: string | undefined;
  /** The sizes that it suits, such as `"48x48"` or `"any"`. */
  sizes?: readonly string[] | undefined;
  /** The background that it was drawn for. */
  theme?: "light" | "dark" | undefined;
}

/** Hints on how a client should use a resource or a block. */
export interface Annotations {
  /** Who it is meant for. */
  audience?: readonly Role[] | undefined;
  /** How much it matters, from 0 (dispensable) to 1 (essential). */
  priority?: number | undefined;
  /** When it last changed. Clients get ISO 8601. */
  lastModified?: string | Date | undefined;
}

/** What resources, tools and prompts all say about themselves. */
export interface Described {
  /** The name that people see. */
  title?: string | undefined;
  /** What it is for. Models choose by this text. */
  description?: string | undefined;
  /** Images for the client's interface. */
  icons?: readonly Icon[] | undefined;
  /** Passed to clients unchanged. */
  _meta?: Meta | undefined;
}

/** What a list or a link says about a resource, besides its URI. */
export interface ResourceFields extends Described {
  /** The name that programs use. Defaults to the URI. */
  name?: string | undefined;
  /** The content's media type. */
  mimeType?: string | undefined;
  /** The content's length in bytes, before any base64. */
  size?: number | undefined;
  /** Audience, priority and time of the last change. */
  annotations?: Annotations | undefined;
}

/** What text and binary contents share. */
export interface ContentsFields {
  /** The URI that this content has. */
  uri: string;
  /** The content's media type. */
  mimeType?: string | undefined;
  /** Passed to clients unchanged. */
  _meta?: Meta | undefined;
}

/** A resource's content as text. */
export interface TextContents extends ContentsFields {
  /** The text. */
  text: string;
}

/** A resource's content as binary data. */
export interface BlobContents<Data = string | Bytes> extends ContentsFields {
  /** The data: base64, or bytes on their way to a client. */
  blob: Data;
}

/** One content of a resource. */
export type Contents<Data = string | Bytes> = TextContents | BlobContents<Data>;

/** The optional fields of every block. */
export interface BlockFields {
  /** Audience, priority and time of the last change. */
  annotations?: Annotations | undefined;
  /** Passed to clients unchanged. */
  _meta?: Meta | undefined;
}

/** Text in a tool's result or a message. */
export interface TextBlock extends BlockFields {
  /** The kind of block. */
  type: "text";
  /** The text. */
  text: string;
}

/** An image or a sound in a tool's result or a message. */
export interface MediaBlock<Type extends "image" | "audio", Data = string | Bytes> extends BlockFields {
  /** The kind of block. */
  type: Type;
  /** The data: base64, or bytes on their way to a client. */
  data: Data;
  /** The data's media type. */
  mimeType: string;
}

/** A pointer to a resource, which the client reads if it needs it. */
export interface LinkBlock extends ResourceFields {
  /** The kind of block. */
  type: "resource_link";
  /** The resource's URI. */
  uri: string;
  /** The resource's name. */
  name: string;
}

/** A resource's content inside a tool's result or a message. */
export interface EmbedBlock<Data = string | Bytes> extends BlockFields {
  /** The kind of block. */
  type: "resource";
  /** The content, with its URI. */
  resource: Contents<Data>;
}

/** One piece of a tool's result or of a message. `Block<string>` is its form on the wire. */
export type Block<Data = string | Bytes> =
  TextBlock | MediaBlock<"image", Data> | MediaBlock<"audio", Data> | LinkBlock | EmbedBlock<Data>;

/** Makes a text block. A plain string does as well where no fields are needed. */
export function text(text: string, fields?: BlockFields): TextBlock;

/** Makes an image block from bytes or base64. */
export function image(data: Bytes | string, mimeType: string, fields?: BlockFields): MediaBlock<"image">;

/** Makes an audio block from bytes or base64. */
export function audio(data: Bytes | string, mimeType: string, fields?: BlockFields): MediaBlock<"audio">;

/** Makes a link to a resource, which keeps its content out of the model's context until it is read. */
export function link(uri: string, name: string, fields?: Omit<ResourceFields, "name">): LinkBlock;

/** Makes a block that carries a resource's content. */
export function embed(contents: Contents, fields?: BlockFields): EmbedBlock;
