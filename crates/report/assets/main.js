// Shows the data set that the reader picks, and routes the page's events.

import { copy, pickOut, sortBy, wireStages } from "./controls.js";
import { Gallery } from "./gallery.js";
import { unpack } from "./packs.js";

const main = document.querySelector("main");
const picker = document.getElementById("dataset");
const pickedSheet = () => picker?.selectedIndex ?? 0;
let gallery = null;

function fill(sheet, { slots, scene }) {
  gallery?.close();
  for (const part of document.querySelectorAll("[data-sheet]")) part.hidden = Number(part.dataset.sheet) !== sheet;
  for (const slot of document.querySelectorAll("[data-slot]")) slot.innerHTML = slots[slot.dataset.slot];
  wireStages(main);
  gallery = scene.maps.length > 0 ? new Gallery(scene) : null;
}

async function showPicked() {
  const [sheet, failure] = [pickedSheet(), document.getElementById("failure")];
  main.setAttribute("aria-busy", "true");
  try {
    const pack = await unpack(sheet);
    if (sheet !== pickedSheet()) return;
    fill(sheet, pack);
    failure.hidden = true;
  } catch (cause) {
    failure.textContent = `The plots cannot be shown: this file is damaged, or the browser is too old (${cause}).`;
    failure.hidden = false;
  }
  main.setAttribute("aria-busy", "false");
}

main.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-first] > *")) sortBy(button.parentElement);
  if (button?.matches("[data-copy]")) copy(button);
  if (button?.matches("[data-pick]")) {
    picker.value = button.dataset.pick;
    showPicked();
  }
});
main.addEventListener("pointerover", ({ target }) => pickOut(target));
picker?.addEventListener("change", showPicked);
showPicked();
