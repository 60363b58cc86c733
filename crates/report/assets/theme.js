// The light and the dark theme.

import { find } from "./dom.js";
import { state, update } from "./state.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @returns {Theme} */
export function currentTheme() {
  const isDark = state.theme ? state.theme === "dark" : prefersDark.matches;
  return isDark && !state.isPrinting ? "dark" : "light";
}

export function wireTheme() {
  prefersDark.addEventListener("change", () => update({}));
  find("#theme").addEventListener("click", () => update({ theme: currentTheme() === "dark" ? "light" : "dark" }));
}

export function showTheme() {
  const { dataset } = document.documentElement;
  if (dataset.theme === currentTheme()) return;
  dataset.theme = currentTheme();
  find("#theme").setAttribute("aria-pressed", String(currentTheme() === "dark"));
}
