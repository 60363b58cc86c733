// What is known of one row: its id, its codes and its neighbours.

import { rounded } from "../words.js";

/** @param {Data} data @param {number} point */
export const idOf = (data, point) => data.ids[data.fileOrder[point]];

/** A point as the state's `row`. @param {Data} data @param {number} point */
export const rowOf = (data, point) => data.fileOrder[point] + 1;

/** @param {Colouring} colouring @param {DrawnMap} map */
export const codesOf = (colouring, map) => map.codes[colouring.id] ?? colouring.codes;

/** The code of the points of which a colouring knows nothing. @param {Colouring} colouring */
export const unknownCode = (colouring) => colouring.names.length - 1;

/** What a colouring says of a point. @param {Colouring} colouring @param {DrawnMap} map @param {number} point */
export function valueText(colouring, map, point) {
  const value = colouring.values?.[point];
  if (typeof value === "number") return rounded(value);
  return colouring.names[codesOf(colouring, map)[point] ?? unknownCode(colouring)];
}

/** As in "Row 41 (malignant)". @param {Data} data @param {number} point */
export function rowTitle(data, point) {
  const label = data.colourings.find(({ id }) => id === "label");
  return `Row ${idOf(data, point)}${label ? ` (${label.names[label.codes[point]]})` : ""}`;
}

/**
 * A point's neighbours by kind, or null if it was not examined. A lost one has its rank in the map, and an
 * impostor its rank in the data.
 * @param {Data} data @param {DrawnMap} map @param {number} point
 */
export function neighboursOf({ k, examined, neighbors }, map, point) {
  if (point >= examined) return null;
  /** @param {Whole} points @param {Whole} ranks */
  const listed = (points, ranks) =>
    Array.from({ length: k }, (_, at) => ({ point: points[point * k + at], rank: ranks[point * k + at] }));
  const inData = listed(neighbors, map.mapRanks);
  return {
    kept: inData.filter(({ rank }) => rank <= k),
    lost: inData.filter(({ rank }) => rank > k),
    impostor: listed(map.neighbors, map.dataRanks).filter(({ rank }) => rank > k),
  };
}

/** The points whose ids hold `query`: those that equal it, and the others, in the file's order. @param {Data} data @param {string} query */
export function searchRows(data, query) {
  const wanted = query.trim().toLowerCase();
  const found = wanted ? [...data.fileOrder.keys()].filter((at) => idOf(data, at).toLowerCase().includes(wanted)) : [];
  found.sort((a, b) => data.fileOrder[a] - data.fileOrder[b]);
  const isExact = (/** @type {number} */ point) => idOf(data, point).trim().toLowerCase() === wanted;
  return { exact: found.filter(isExact), partial: found.filter((point) => !isExact(point)) };
}
