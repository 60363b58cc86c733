// Finds and makes elements. Text always goes in as text, never as markup.

/** @typedef {Record<string, string | number | boolean>} Attributes */

/** @param {string} selector @param {ParentNode} root */
export function find(selector, root = document) {
  const found = root.querySelector(selector);
  if (!found) throw new Error(`the page lacks ${selector}`);
  return /** @type {HTMLElement} */ (found);
}

/** @param {string} selector @param {ParentNode} root */
export function findAll(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/** The element matching `selector` in which an event happened. @param {Event} event @param {string} selector */
export function within(event, selector) {
  return /** @type {HTMLElement | null} */ (event.target instanceof Element ? event.target.closest(selector) : null);
}

/** @template {Element} T @param {T} made @param {Attributes} attributes @param {(Node | string)[]} children */
function furnished(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export function element(tag, attributes = {}, ...children) {
  return furnished(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export function shape(tag, attributes, ...children) {
  return furnished(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} text @param {() => void} act @param {Attributes} attributes */
export function button(text, act, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, text);
  made.addEventListener("click", act);
  return made;
}

/** Fills `holder` with a copy of a template's content. @param {Element} holder @param {Element} template */
export function showTemplate(holder, template) {
  holder.replaceChildren(/** @type {HTMLTemplateElement} */ (template).content.cloneNode(true));
}
