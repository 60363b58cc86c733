// Numbers in words, as `src/words.rs` gives them.

/** @param {number} count */
export const withCommas = (count) => count.toLocaleString("en");

/** As in "1 row" and "2,000 rows". @param {number} count @param {string} noun */
export const counted = (count, noun) => `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A share as a whole percentage, but never rounded to none or to all. @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.005) return "under 1%";
  return share >= 0.995 && share < 1 ? "over 99%" : `${Math.round(100 * share)}%`;
}

/** A number to four figures, or to its units if it has more. @param {number} value */
export function rounded(value) {
  const isLong = Math.abs(value) >= 1e4 && Math.abs(value) < 1e15;
  return String(isLong ? Math.round(value) : Number(value.toPrecision(4)));
}
