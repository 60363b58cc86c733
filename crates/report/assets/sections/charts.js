// Pointing at a chart picks out a method's curve, and reads the values at the nearest dimension.

import { element, findAll, within } from "../dom.js";
import { hideTooltip, showTooltip } from "../tooltip.js";

/** Fades the curves of every method but the one under the pointer. @param {PointerEvent} event */
function highlightCurve(event) {
  for (const faded of findAll(".faded")) faded.classList.remove("faded");
  const picked = within(event, "[data-method]");
  const scope = picked?.closest(".part, section");
  for (const curve of scope ? findAll("[data-method]", scope) : []) {
    curve.classList.toggle("faded", curve.dataset.method !== picked?.dataset.method);
  }
}

/** The guide nearest to the pointer, if the pointer is over the plot. @param {PointerEvent} event */
function nearestGuide(event) {
  const chart = within(event, "[data-readout] svg");
  const guides = (chart ? findAll("[data-dims]", chart) : []).flatMap((guide) => {
    const { left, top, bottom } = guide.getBoundingClientRect();
    return top <= event.clientY && event.clientY <= bottom ? [{ guide, gap: Math.abs(left - event.clientX) }] : [];
  });
  return guides.sort((a, b) => a.gap - b.gap).at(0)?.guide;
}

/** @param {PointerEvent} event */
function readValues(event) {
  for (const read of findAll(".read")) {
    read.classList.remove("read");
    hideTooltip();
  }
  const guide = nearestGuide(event);
  if (!guide) return;
  guide.classList.add("read");
  const dims = guide.dataset.dims ?? "";
  /** @type {string[][]} */
  const values = JSON.parse(within(event, "[data-readout]")?.dataset.readout ?? "")[dims];
  const rows = values.map((texts) => element("tr", {}, ...texts.map((text) => element("td", {}, text))));
  showTooltip(event, [element("b", {}, `At ${dims}-D`), element("table", {}, ...rows)]);
}

export function wireCharts() {
  document.addEventListener("pointerover", highlightCurve);
  document.addEventListener("pointermove", readValues);
  document.addEventListener("pointerup", readValues);
}
