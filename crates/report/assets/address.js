// Keeps the state in the address, as in `#scores&map=pca+in+2-D&row=41`.

import { ADDRESSED, onUpdate, state, update } from "./state.js";

/** @import { State } from "./state.js" */

/** Browsers limit how often an address may change, so it is written after this pause, in milliseconds. */
const ADDRESS_PAUSE = 150;
const ADDRESS_KEYS = /** @type {(keyof typeof ADDRESSED)[]} */ (Object.keys(ADDRESSED));

/** @param {string | number | number[]} value */
function written(value) {
  return Array.isArray(value) ? value.map((number) => Number(number.toFixed(5))).join("_") : String(value);
}

/** `text` as a value of the type of `fallback`, which stands in if it is none. @param {string | null} text @param {unknown} fallback */
function parsed(text, fallback) {
  if (text === null) return fallback;
  if (typeof fallback === "string") return text;
  const numbers = text.split("_").map(Number);
  if (!numbers.every(Number.isFinite)) return fallback;
  return Array.isArray(fallback) ? numbers : numbers[0];
}

/** @returns {Partial<State>} */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [[first, value] = ["", ""]] = given;
  const entries = ADDRESS_KEYS.map((key) => [key, parsed(given.get(key), ADDRESSED[key])]);
  return { ...Object.fromEntries(entries), section: value ? "" : first };
}

function writeAddress() {
  const changed = ADDRESS_KEYS.filter((key) => key !== "section" && written(state[key]) !== written(ADDRESSED[key]));
  const rest = new URLSearchParams(changed.map((key) => [key, written(state[key])]));
  const hash = [state.section, rest.toString()].filter(Boolean).join("&");
  if (hash !== location.hash.slice(1)) history.replaceState(null, "", `#${hash}`);
}

/** Takes the state from the address, now and whenever it is edited, and then calls `arrive`. @param {() => void} arrive */
export function followAddress(arrive) {
  // In a notebook the page is a frame with no address of its own.
  if (location.protocol === "about:") return;
  let timer = 0;
  update(readAddress());
  addEventListener("hashchange", () => {
    update(readAddress());
    arrive();
  });
  onUpdate(() => {
    clearTimeout(timer);
    timer = setTimeout(writeAddress, ADDRESS_PAUSE);
  });
}
