// Text and bytes into and out of the core's memory.

/** @typedef {string | Uint8Array} Payload */

const encoder = new TextEncoder();
// A text that starts with U+FEFF keeps it.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {Uint8Array} bytes */
export const decode = (bytes) => decoder.decode(bytes);

const SHORT = 48;
const USUAL_INBOX = 128 * 1024;

export class Memory {
  #module;
  #reserve;
  #inbox = 0;
  #inboxSize = 0;
  /** How much of the payload has been pulled. */
  #pulled = 0;

  /**
   * @param {{ HEAPU8: Uint8Array }} module The glue renews `HEAPU8` when memory grows, so no view is kept.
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

  /**
   * @param {number} address
   * @param {number} count
   */
  integers(address, count) {
    return new Int32Array(this.#module.HEAPU8.buffer, address, count);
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
      const { read, written } = encoder.encodeInto(text, this.view(this.#inbox, this.#inboxSize));
      if (read === text.length) return written;
    }
    return 0;
  }

  /** @param {Uint8Array} bytes */
  putBytes(bytes) {
    if (!this.#makeRoom(bytes.length)) return 0;
    this.#module.HEAPU8.set(bytes, this.#inbox);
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
    if (
      typeof payload === "string" &&
      payload.length <= SHORT &&
      payload.length <= size &&
      this.#copyAscii(payload, address)
    ) {
      return payload.length * 2 + 1;
    }
    const from = first ? 0 : this.#pulled;
    let written = Math.min(size, payload.length - from);
    if (typeof payload === "string") {
      // The encoder stops where the window is full. This cut only must not part a surrogate pair.
      const end = from + size + ((payload.codePointAt(from + size - 1) ?? 0) > 0xffff ? 1 : 0);
      const encoded = encoder.encodeInto(payload.slice(from, end), this.view(address, size));
      this.#pulled = from + encoded.read;
      written = encoded.written;
    } else {
      this.#module.HEAPU8.set(payload.subarray(from, from + written), address);
      this.#pulled = from + written;
    }
    return written * 2 + (this.#pulled === payload.length ? 1 : 0);
  }

  /**
   * For a short text this is quicker than making a view and calling the encoder. False if it is not ASCII.
   * @param {string} text
   * @param {number} address
   */
  #copyAscii(text, address) {
    const bytes = this.#module.HEAPU8;
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      if (unit > 0x7f) return false;
      bytes[address + at] = unit;
    }
    return true;
  }

  /**
   * False if the core trapped for want of memory.
   * @param {number} size
   */
  #makeRoom(size) {
    const wanted = Math.max(size, USUAL_INBOX);
    if (wanted > this.#inboxSize || wanted * 8 < this.#inboxSize) {
      this.#inbox = this.#reserve(wanted);
      this.#inboxSize = this.#inbox === 0 ? 0 : wanted;
    }
    return this.#inbox !== 0;
  }
}
