// The viewer's menus, its search box and its switches.

import { find } from "../dom.js";
import { state, update } from "../state.js";
import { rowOf, searchRows } from "./rows.js";
import { showingBeside, showingMap } from "./thumbnails.js";

/** @param {string} id */
const menuOf = (id) => /** @type {HTMLSelectElement} */ (find(`#${id}`));
const searchBox = () => /** @type {HTMLInputElement} */ (find("#search"));

/** Follows the one row that a query names; or, if the reader `insists`, the first that fits. @param {Data} data @param {boolean} insists */
function search(data, insists) {
  const query = searchBox().value;
  const { exact, partial } = searchRows(data, query);
  const best = exact.length > 0 ? exact : partial;
  update({ query, row: best.length === 1 || (insists && best.length > 0) ? rowOf(data, best[0]) : 0 });
}

/** @param {Data} data */
export function wireToolbar(data) {
  /** @param {string} id @param {(index: number) => Parameters<typeof update>[0]} change */
  const onPick = (id, change) => menuOf(id).addEventListener("change", () => update(change(menuOf(id).selectedIndex)));
  onPick("map", (index) => ({ ...showingMap(data.maps[index].title), finding: 0 }));
  onPick("beside", (index) => showingBeside(data.maps[index - 1]?.title ?? ""));
  onPick("colour", (index) => ({ colour: data.colourings[index].id, finding: 0 }));
  find("#lasso").addEventListener("click", () => update({ isLassoing: !state.isLassoing }));
  find("#names").addEventListener("click", () => update({ names: state.names === "on" ? "off" : "on" }));
  searchBox().addEventListener("input", () => search(data, false));
  searchBox().addEventListener("keydown", ({ key }) => key === "Enter" && search(data, true));
}

/** @param {Scene} scene */
export function showToolbar({ data, maps, colouring }) {
  const picked = {
    map: data.maps.indexOf(maps[0]),
    beside: data.maps.indexOf(maps[1]) + 1,
    colour: data.colourings.indexOf(colouring),
  };
  for (const [id, index] of Object.entries(picked)) {
    if (menuOf(id).selectedIndex !== index) menuOf(id).selectedIndex = index;
  }
  find("#lasso").ariaPressed = String(state.isLassoing);
  find("#names").ariaPressed = String(state.names === "on");
  if (searchBox().value !== state.query) searchBox().value = state.query;
}
