// The key to the colours. A click selects the rows of one colour, and with Shift adds them.

import { find, findAll, showTemplate, within } from "../dom.js";
import { remembered } from "../remembered.js";
import { state, update } from "../state.js";
import { codesOf, unknownCode } from "./rows.js";
import { NO_SELECTION, sceneOf } from "./scene.js";

/** The codes that a map's drawn points have. @param {Colouring} colouring @param {DrawnMap} map */
function codesInUse(colouring, map) {
  const codes = codesOf(colouring, map);
  return [...new Set(codes.subarray(0, map.drawn)), ...(codes.length < map.drawn ? [unknownCode(colouring)] : [])];
}

const fillLegend = remembered(
  /** @param {Data} data @param {Colouring} colouring @param {Theme} theme @param {DrawnMap} first @param {DrawnMap} last */
  (data, colouring, theme, first, last) => {
    showTemplate(find("#legend"), findAll("#legends template")[data.colourings.indexOf(colouring)]);
    const inUse = new Set([first, last].flatMap((map) => codesInUse(colouring, map)));
    for (const key of findAll("#legend button")) {
      const code = Number(key.dataset.code);
      key.style.setProperty("--colour", `#${colouring.palettes[theme][code].toString(16).padStart(6, "0")}`);
      key.hidden = !inUse.has(code) && !key.closest(".ramp");
    }
  },
);

/** @param {Data} data */
export function wireLegend(data) {
  find("#legend").addEventListener("click", (event) => {
    const key = within(event, "button");
    if (!key) return;
    const [{ colouring, maps }, code] = [sceneOf(data), Number(key.dataset.code)];
    const before = state.pickedBy === colouring.id ? state.picked : [];
    const others = before.filter((other) => other !== code);
    const toggled = others.length < before.length ? others : [...others, code];
    const picked = event.shiftKey || others.length === 0 ? toggled : [code];
    const selection = picked.length > 0 ? { selectedIn: maps[0].title, pickedBy: colouring.id, picked } : {};
    update({ ...NO_SELECTION, ...selection, colour: colouring.id, finding: 0, row: 0 });
  });
}

/** @param {Scene} scene */
export function showLegend({ data, colouring, theme, maps }) {
  fillLegend(data, colouring, theme, maps[0], maps[maps.length - 1]);
  const picked = state.pickedBy === colouring.id ? state.picked : [];
  for (const key of findAll("#legend button")) key.ariaPressed = String(picked.includes(Number(key.dataset.code)));
}
