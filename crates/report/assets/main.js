// Loads the data set that the state names, and shows the state once for each frame in which it changed.

import { followAddress } from "./address.js";
import { find, findAll, within } from "./dom.js";
import { decodePayload } from "./payload.js";
import { wireCharts } from "./sections/charts.js";
import { wireCopying } from "./sections/copy.js";
import { pickOption, showMenus, wireMenus } from "./sections/menus.js";
import { wirePrinting } from "./sections/print.js";
import { showScores, wireScores } from "./sections/scores.js";
import { FRESH_DATA_SET, onUpdate, state, update } from "./state.js";
import { showTheme, wireTheme } from "./theme.js";
import { hideTooltip } from "./tooltip.js";
import { Viewer } from "./viewer/viewer.js";

const datasetMenu = /** @type {HTMLSelectElement} */ (find("#dataset"));
/** @type {Viewer | null} */
let viewer = null;
/** The index of the data set that is shown or on its way. */
let wanted = -1;
let isLoading = false;
/** Whether the address named a section that has not been scrolled to yet. */
let isArriving = true;
let pendingFrame = 0;

/** @param {number} index @param {Payload} payload */
function fill(index, { slots, viewer: data }) {
  viewer?.close();
  for (const part of findAll("[data-verdict]")) part.hidden = Number(part.dataset.verdict) !== index;
  for (const slot of findAll("[data-slot]")) slot.innerHTML = slots[slot.dataset.slot ?? ""];
  viewer = data.maps.length > 0 ? new Viewer(data) : null;
}

/** @param {number} index */
async function load(index) {
  [wanted, isLoading] = [index, true];
  const failure = find("#failure");
  try {
    const payload = await decodePayload(index);
    if (index !== wanted) return;
    fill(index, payload);
    failure.hidden = true;
  } catch (cause) {
    failure.textContent = `The plots cannot be shown: this file is damaged, or the browser is too old (${cause}).`;
    failure.hidden = false;
  }
  isLoading = false;
  show();
}

function show() {
  showTheme();
  const index = pickOption(datasetMenu, state.dataset);
  if (index !== wanted) load(index);
  find("main").setAttribute("aria-busy", String(isLoading));
  if (isLoading) return;
  showMenus();
  showScores();
  viewer?.show();
  if (isArriving && state.section) document.getElementById(state.section)?.scrollIntoView();
  isArriving = false;
}

/** @param {number} index */
function pickDataset(index) {
  update({ ...FRESH_DATA_SET, dataset: datasetMenu.options[index].textContent ?? "", query: "" });
}

function wireNavigation() {
  datasetMenu.addEventListener("change", () => pickDataset(datasetMenu.selectedIndex));
  document.addEventListener("click", (event) => {
    const [link, pick] = [within(event, "nav a"), within(event, "[data-pick]")];
    if (!link && !pick) return;
    if (pick) pickDataset(Number(pick.dataset.pick));
    update({ section: link?.getAttribute("href")?.slice(1) ?? "top" });
    // Following the link would take the rest of the state out of the address.
    event.preventDefault();
    isArriving = true;
  });
  addEventListener("scroll", hideTooltip, { passive: true });
}

onUpdate(() => {
  cancelAnimationFrame(pendingFrame);
  pendingFrame = requestAnimationFrame(show);
});
followAddress(() => {
  isArriving = true;
});
for (const wire of [wireNavigation, wireTheme, wireMenus, wireScores, wireCharts, wireCopying]) wire();
wirePrinting(show);
show();
