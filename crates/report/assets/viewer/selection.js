// The figures that describe a selection.

import { unknownCode } from "./rows.js";

/** A column sets a selection apart from this standardised difference of means. */
const MIN_EFFECT = 0.5;

/** The selected points, of those that could be picked. @param {Selected} selection */
export const selectedPoints = ({ holds, among }) => [...holds.subarray(0, among).keys()].filter((at) => holds[at]);

/** How many of `points` have each code, the commonest first. @param {Colouring} colouring @param {number[]} points */
export function countCodes(colouring, points) {
  const counts = colouring.names.map((_, code) => ({ code, count: 0 }));
  for (const point of points) counts[colouring.codes[point]].count++;
  return counts.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
}

/**
 * The share of the selected rows' nearest neighbours in the data that are selected too, and from how many
 * rows that is known.
 * @param {Data} data @param {Selected} selection @param {number[]} points
 */
export function neighboursHeld({ k, examined, neighbors }, { holds }, points) {
  const known = points.filter((point) => point < examined);
  let held = 0;
  for (const point of known) for (const other of neighbors.subarray(point * k, (point + 1) * k)) held += holds[other];
  return { share: held / (k * known.length), rows: known.length };
}

/**
 * The means of a value within a selection and in the rest, and their difference over the root of their mean
 * variance. Null if a side has no value.
 * @param {Selected} selection @param {(point: number) => number | null} valueAt
 */
function contrast({ holds, among }, valueAt) {
  const [outside, inside] = [0, 1].map(() => ({ count: 0, mean: 0, squares: 0 }));
  for (let point = 0; point < among; point++) {
    const [value, side] = [valueAt(point), holds[point] ? inside : outside];
    if (value === null) continue;
    const step = value - side.mean;
    side.mean += step / ++side.count;
    side.squares += step * (value - side.mean);
  }
  if (inside.count === 0 || outside.count === 0) return null;
  const spread = Math.sqrt((inside.squares / inside.count + outside.squares / outside.count) / 2);
  return { inside: inside.mean, outside: outside.mean, effect: (inside.mean - outside.mean) / spread };
}

/**
 * The columns in which a selection differs from the rest, the strongest first. A column of categories is
 * judged by the share of the selection's commonest one.
 * @param {Colouring[]} columns @param {Selected} selection @param {number[]} points
 */
export function settingApart(columns, selection, points) {
  const contrasts = columns.flatMap((column) => {
    const [{ values, codes }, unknown] = [column, unknownCode(column)];
    const commonest = countCodes(column, points).find(({ code }) => code !== unknown)?.code ?? unknown;
    const isCommonest = (/** @type {number} */ at) => (codes[at] === unknown ? null : Number(codes[at] === commonest));
    const found = contrast(selection, values ? (point) => values[point] : isCommonest);
    const category = values ? null : column.names[commonest];
    return found && Math.abs(found.effect) >= MIN_EFFECT ? [{ column, category, ...found }] : [];
  });
  return contrasts.sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
}
