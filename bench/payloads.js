// What the workloads send and return. Nothing is random, so that server and client build the same values.

export const KiB = 1024;
export const MiB = 1024 * KiB;

const passages = {
  prose:
    'The harbour master of Tromsø read the log twice. "Three degrees off," she said, "and nobody noticed?"\n' +
    "Her deputy, a patient man from São Paulo, put down his café au lait and unrolled the chart again.\n",
  ascii: "The tide turned at four and the boats came in one after another with their nets folded on deck. ",
  chinese: "潮水在四点转向，渔船一艘接一艘地回到港口，甲板上叠放着渔网。",
  emoji: "⛵🌊🐟🦀 🌅🧭⚓🐙 ",
  escapes: '"\\\n\t"a\\\r\u0001"\n',
};

/**
 * Text of about this many UTF-8 bytes, as one flat string, the way a file or a database would give it.
 * @param {keyof typeof passages} kind
 * @param {number} size
 */
export function text(kind, size) {
  const encoder = new TextEncoder();
  const copies = Math.ceil(size / encoder.encode(passages[kind]).length);
  const cut = encoder.encode(passages[kind].repeat(copies)).subarray(0, size);
  return new TextDecoder().decode(cut).replace("\ufffd", ""); // The cut may split a character.
}

/** @param {number} size */
export function bytes(size) {
  return new Uint8Array(size).map((_, index) => Math.imul(index, 0x9e3779b1) >>> 24);
}

/**
 * @template T
 * @param {number} length
 * @param {(index: number) => T} make
 */
export function times(length, make) {
  return Array.from({ length }, (_, index) => make(index));
}

/** @param {number} count */
export function rows(count) {
  return times(count, (id) => ({
    id,
    name: `Customer ${id}`,
    email: `customer${id}@example.com`,
    balance: id * 12.25,
    active: id % 3 > 0,
  }));
}
