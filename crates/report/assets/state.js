// The page's one state. Controls call `update`, and what is shown is derived from the state alone.

/** The part of the state that belongs to one data set. Empty text, 0 and an empty list mean the default. */
export const FRESH_DATA_SET = {
  /** The titles of the two panes' maps. */
  map: "",
  beside: "",
  /** Each pane's camera: its centre's x, y and z, its zoom, its yaw and its pitch. */
  view: /** @type {number[]} */ ([]),
  besideView: /** @type {number[]} */ ([]),
  /** The row that is followed, by its place in the file, from 1. */
  row: 0,
  /** The title of the map in which the selection was made. */
  selectedIn: "",
  /** The yaw and pitch at which a lasso was drawn, and then x and y of each corner. */
  lasso: /** @type {number[]} */ ([]),
  /** A colouring's id, and the codes that were picked in its legend. */
  pickedBy: "",
  picked: /** @type {number[]} */ ([]),
  /** The finding that is pinned, from 1. */
  finding: 0,
  /** The map that is shown in detail. */
  detail: "",
};

/** The part of the state that the address keeps. */
export const ADDRESSED = {
  section: "",
  dataset: "",
  ...FRESH_DATA_SET,
  colour: "",
  names: "on",
  theme: "",
  measure: "",
  dims: "",
  /** The column by which the scores are sorted, and its `aria-sort`. */
  sort: "",
  order: "",
};

export const state = {
  ...ADDRESSED,
  /** The finding under the pointer, from 1. */
  pointed: 0,
  query: "",
  isLassoing: false,
  isPrinting: false,
};

/** @typedef {typeof state} State */

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export function onUpdate(listener) {
  listeners.push(listener);
}

/** @param {Partial<State>} change */
export function update(change) {
  Object.assign(state, change);
  for (const listener of listeners) listener();
}
