// The buttons that copy a command or a paragraph.

import { within } from "../dom.js";

/** @param {HTMLElement} control @param {Element} text */
async function copy(control, text) {
  getSelection()?.selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.textContent ?? "");
    control.textContent = "Copied";
  } catch {
    control.textContent = "Selected";
  }
  control.addEventListener("blur", () => control.replaceChildren("Copy"), { once: true });
}

export function wireCopying() {
  document.addEventListener("click", (event) => {
    const control = within(event, "[data-copy]");
    if (control?.previousElementSibling) copy(control, control.previousElementSibling);
  });
}
