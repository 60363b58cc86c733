// The menus that pick one of several views. A menu's id names its part of the state.

import { find, findAll, showTemplate } from "../dom.js";
import { remembered } from "../remembered.js";
import { state, update } from "../state.js";

/** @typedef {"measure" | "dims" | "detail"} MenuId */

const showView = remembered((/** @type {HTMLElement} */ holder, /** @type {number} */ index) =>
  showTemplate(find("div", holder), findAll("template", holder)[index]),
);

/** Picks the option with this text, or else the first. @param {HTMLSelectElement} menu @param {string} text */
export function pickOption(menu, text) {
  const index = [...menu.options].findIndex((option) => option.textContent === text);
  menu.selectedIndex = Math.max(index, 0);
  return menu.selectedIndex;
}

export function wireMenus() {
  document.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLSelectElement && target.closest(".picker")) {
      update({ [target.id]: target.selectedOptions[0].textContent });
    }
  });
}

export function showMenus() {
  for (const holder of findAll("[data-menu]")) {
    const id = /** @type {MenuId} */ (holder.dataset.menu);
    showView(holder, pickOption(/** @type {HTMLSelectElement} */ (find(`#${id}`)), state[id]));
  }
}
