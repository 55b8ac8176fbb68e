// Text and bytes into and out of the core's memory.

/** @typedef {string | Uint8Array} Payload */

const encoder = new TextEncoder();
// A text that starts with U+FEFF keeps it.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {Uint8Array} bytes */
export const decode = (bytes) => decoder.decode(bytes);

const USUAL_INBOX = 128 * 1024;

/**
 * About so many units of a text, but never half of a surrogate pair.
 * @type {(text: string, from: number, units: number) => string}
 */
const cut = (text, from, units) =>
  text.slice(from, from + units + ((text.codePointAt(from + units - 1) ?? 0) > 0xffff ? 1 : 0));

export class Memory {
  #module;
  #reserve;
  /** When memory grows, a view that was kept loses its length, and so is made again. */
  #inbox = new Uint8Array();
  /** How much of the payload has been pulled. */
  #pulled = 0;
  /** @type {Int32Array} */
  #integers = new Int32Array();
  #window = new Uint8Array();
  #windowAddress = 0;

  /**
   * @param {{ HEAPU8: Uint8Array }} module The glue renews `HEAPU8` when memory grows.
   * @param {(size: number) => number} reserve
   */
  constructor(module, reserve) {
    this.#module = module;
    this.#reserve = reserve;
  }

  get size() {
    return this.#module.HEAPU8.length;
  }

  /**
   * @param {number} address
   * @param {number} size
   */
  view(address, size) {
    return /** @type {Uint8Array<ArrayBuffer>} */ (this.#module.HEAPU8.subarray(address, address + size));
  }

  /** All of the memory. */
  get integers() {
    if (this.#integers.length === 0) this.#integers = new Int32Array(this.#module.HEAPU8.buffer);
    return this.#integers;
  }

  /**
   * @param {number} address
   * @param {number} size
   */
  text(address, size) {
    return size === 0 ? "" : decode(this.view(address, size));
  }

  /** @param {string} text */
  putText(text) {
    // Room for ASCII first: a UTF-16 unit may take three bytes, but memory never shrinks.
    for (let size = text.length; this.#makeRoom(size); size = text.length * 3) {
      const { read, written } = encoder.encodeInto(text, this.#inbox);
      if (read === text.length) return written;
    }
    return 0;
  }

  /** @param {Uint8Array} bytes */
  putBytes(bytes) {
    if (!this.#makeRoom(bytes.length)) return 0;
    this.#inbox.set(bytes);
    return bytes.length;
  }

  /**
   * Copies a payload's next piece into the core's window. Returns twice its size, plus one for the last.
   * @param {Payload} payload
   * @param {boolean} first
   * @param {number} address
   * @param {number} size
   */
  pull(payload, first, address, size) {
    const window = this.#windowAt(address, size);
    const from = first ? 0 : this.#pulled;
    let read = Math.min(size, payload.length - from);
    let written = read;
    if (typeof payload === "string") {
      ({ read, written } = encoder.encodeInto(
        read === payload.length ? payload : cut(payload, from, read),
        window,
      ));
    } else {
      window.set(payload.subarray(from, from + read));
    }
    this.#pulled = from + read;
    return written * 2 + (this.#pulled === payload.length ? 1 : 0);
  }

  /**
   * The core nearly always offers the same window, and making a view costs as much as filling it with a line.
   * @param {number} address
   * @param {number} size
   */
  #windowAt(address, size) {
    if (address !== this.#windowAddress || size !== this.#window.length) {
      this.#window = this.view(address, size);
      this.#windowAddress = address;
    }
    return this.#window;
  }

  /**
   * False if the core trapped for want of memory.
   * @param {number} size
   */
  #makeRoom(size) {
    const wanted = Math.max(size, USUAL_INBOX);
    const { length } = this.#inbox;
    if (wanted > length || wanted * 8 < length) {
      const address = this.#reserve(wanted);
      this.#inbox = this.view(address, address === 0 ? 0 : wanted);
    }
    return this.#inbox.length > 0;
  }
}
