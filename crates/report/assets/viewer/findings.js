// The audit's findings beside the map. Pointing at one lights it up, and a click pins it.

import { find, findAll } from "../dom.js";
import { state, update } from "../state.js";
import { showingMap } from "./thumbnails.js";

const findingControls = () => findAll("[data-verdict]:not([hidden]) [data-finding]");

/** @param {Data} data @param {AbortSignal} signal Ends the listening, since the findings outlive a viewer. */
export function wireFindings(data, signal) {
  for (const control of findingControls()) {
    const number = Number(control.dataset.finding);
    const point = (/** @type {number} */ pointed) => () => update({ pointed });
    control.addEventListener("pointerenter", point(number), { signal });
    control.addEventListener("pointerleave", point(0), { signal });
    const pin = () => {
      if (state.finding === number) return update({ finding: 0, pointed: 0 });
      update({ ...showingMap(data.findings[number - 1].map), finding: number });
      find("#panes").scrollIntoView({ block: "nearest" });
    };
    control.addEventListener("click", pin, { signal });
  }
}

export function showFindings() {
  for (const control of findingControls()) {
    control.ariaPressed = String(Number(control.dataset.finding) === state.finding);
  }
}
