/**
 * Things by the id that the core gave them. As in the core's own tables, an id's low bits are its slot. A `Map`
 * would do, but one whose keys come and go by the million keeps dead entries alive through garbage collections.
 * @template {{ id: number }} T
 */
export class Slots {
  /** @type {(T | undefined)[]} */
  #slots = new Array(16).fill(undefined);

  /** @param {number} id */
  get(id) {
    const item = this.#slots[id & (this.#slots.length - 1)];
    return item?.id === id ? item : undefined;
  }

  /** @param {T} item */
  add(item) {
    while (this.#slots[item.id & (this.#slots.length - 1)] !== undefined) {
      const items = this.values();
      this.#slots = new Array(this.#slots.length * 2).fill(undefined);
      for (const each of items) this.#slots[each.id & (this.#slots.length - 1)] = each;
    }
    this.#slots[item.id & (this.#slots.length - 1)] = item;
  }

  /** @param {T} item */
  delete(item) {
    const slot = item.id & (this.#slots.length - 1);
    if (this.#slots[slot] === item) this.#slots[slot] = undefined;
  }

  values() {
    return this.#slots.filter((item) => item !== undefined);
  }
}
