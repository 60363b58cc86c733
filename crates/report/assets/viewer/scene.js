// Derives what the viewer shows from the state. A name that the data lacks gives way to the default.

import { remembered } from "../remembered.js";
import { FRESH_DATA_SET, state } from "../state.js";
import { currentTheme } from "../theme.js";
import { withinLasso } from "./lasso.js";
import { codesOf, unknownCode } from "./rows.js";

/** The change of state that clears the selection. */
export const NO_SELECTION = {
  selectedIn: "",
  lasso: FRESH_DATA_SET.lasso,
  pickedBy: "",
  picked: FRESH_DATA_SET.picked,
};

/** @param {Data} data @param {string} title */
export const mapNamed = (data, title) => data.maps.find((map) => map.title === title);

/** @param {Data} data @param {string} id */
export const colouringNamed = (data, id) => data.colourings.find((colouring) => colouring.id === id);

/** 1 for each point that has one of `wanted` as its code. @param {DrawnMap} map @param {Colouring} colouring @param {number[]} wanted */
function havingCodes(map, colouring, wanted) {
  const [codes, isWanted] = [codesOf(colouring, map), new Set(wanted)];
  const holds = new Uint8Array(map.axes[0].length);
  return holds.map((_, point) => Number(isWanted.has(codes[point] ?? unknownCode(colouring))));
}

const lassoed = remembered(
  /** @param {DrawnMap} map @param {number[]} lasso @returns {Selected} */
  (map, lasso) => ({
    holds: withinLasso(map, lasso),
    among: map.drawn,
    coversNeighbors: true,
    origin: `Within a lasso on ${map.title}`,
  }),
);

const pickedInLegend = remembered(
  /** @param {DrawnMap} map @param {Colouring} colouring @param {number[]} picked @returns {Selected} */
  (map, colouring, picked) => {
    const names = picked.map((code) => colouring.names[code]).filter((name) => name !== undefined);
    return {
      holds: havingCodes(map, colouring, picked),
      among: map.drawn,
      coversNeighbors: codesOf(colouring, map).length === map.axes[0].length,
      origin: `By ${colouring.title}${map.codes[colouring.id] ? ` in ${map.title}` : ""}: ${names.join("; ")}`,
    };
  },
);

/** @param {Data} data */
function selectionOf(data) {
  const [map, colouring] = [mapNamed(data, state.selectedIn), colouringNamed(data, state.pickedBy)];
  if (map && state.lasso.length > 0) return lassoed(map, state.lasso);
  return map && colouring && state.picked.length > 0 ? pickedInLegend(map, colouring, state.picked) : null;
}

const litBy = remembered((/** @type {Finding} */ finding, /** @type {Data} */ data) => {
  const [map, colouring] = [mapNamed(data, finding.map), colouringNamed(data, finding.by)];
  const holds = map && colouring ? havingCodes(map, colouring, finding.codes) : new Uint8Array(data.ids.length);
  for (const point of finding.points) holds[point] = 1;
  return holds;
});

/** @param {Data} data @returns {Scene} */
export function sceneOf(data) {
  const first = mapNamed(data, state.map) ?? mapNamed(data, data.recommended) ?? data.maps[0];
  const beside = mapNamed(data, state.beside);
  const finding = data.findings[(state.pointed || state.finding) - 1] ?? null;
  const selection = selectionOf(data);
  const followed = state.row > 0 ? data.fileOrder.indexOf(state.row - 1) : -1;
  return {
    data,
    maps: beside ? [first, beside] : [first],
    colouring: colouringNamed(data, finding?.colouring ?? state.colour) ?? data.colourings[0],
    theme: currentTheme(),
    followed: followed < 0 ? null : followed,
    selection,
    finding,
    lit: finding ? litBy(finding, data) : (selection?.holds ?? null),
  };
}
