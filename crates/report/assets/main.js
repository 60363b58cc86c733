// Shows the data set that the reader picks, and routes the page's events.

import { copy, highlightCurve, sortBy, wireViewPickers } from "./controls.js";
import { Gallery } from "./gallery.js";
import { decodePayload } from "./payload.js";

const main = document.querySelector("main");
const picker = document.getElementById("dataset");
const pickedIndex = () => picker?.selectedIndex ?? 0;
let gallery = null;

function fill(index, { slots, gallery: galleryData }) {
  gallery?.close();
  for (const part of document.querySelectorAll("[data-verdict]")) part.hidden = Number(part.dataset.verdict) !== index;
  for (const slot of document.querySelectorAll("[data-slot]")) slot.innerHTML = slots[slot.dataset.slot];
  wireViewPickers(main);
  gallery = galleryData.maps.length > 0 ? new Gallery(galleryData) : null;
}

async function showPicked() {
  const [index, failure] = [pickedIndex(), document.getElementById("failure")];
  main.setAttribute("aria-busy", "true");
  try {
    const payload = await decodePayload(index);
    if (index !== pickedIndex()) return;
    fill(index, payload);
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
main.addEventListener("pointerover", ({ target }) => highlightCurve(target));
picker?.addEventListener("change", showPicked);
showPicked();
