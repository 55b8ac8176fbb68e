// All that the page shows is made here. Strings become text nodes, so nothing from a server is ever markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * A template, with its expressions set off.
 * @param {string} template
 */
export function templateCode(template) {
  const parts = template.split(/(\{[^}]*\})/).map((part, at) => (at % 2 ? element("var", {}, part) : part));
  return element("code", {}, ...parts);
}
