// Sorts the table of scores, and cuts it into parts that fit a printed page.

import { element, find, findAll, within } from "../dom.js";
import { remembered } from "../remembered.js";
import { state, update } from "../state.js";

/** The columns that fit across A4, beside the names. */
const PRINTED_COLUMNS = 5;

const sortTable = remembered(
  (/** @type {HTMLElement} */ table, /** @type {string} */ column, /** @type {string} */ order) => {
    const headings = findAll("[data-column]", table);
    const index = headings.findIndex((heading) => heading.dataset.column === column);
    if (index < 0) return;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    const sign = order === "descending" ? -1 : 1;
    headings[index].setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
    const keyOf = (/** @type {Element} */ row) => row.children[index]?.getAttribute(index ? "data-value" : "data-name");
    const rows = findAll("tbody tr", table).sort((one, other) => {
      const [a, b] = [keyOf(one), keyOf(other)];
      // Rows without a score go last, whichever way the rest run.
      if (!a || !b) return Number(!a) - Number(!b);
      return sign * (index ? Number(a) - Number(b) : a.localeCompare(b));
    });
    find("tbody", table).append(...rows);
  },
);

export function wireScores() {
  document.addEventListener("click", (event) => {
    const heading = within(event, "[data-column]");
    if (!heading) return;
    const now = heading.getAttribute("aria-sort");
    const flipped = now === "ascending" ? "descending" : "ascending";
    update({ sort: heading.dataset.column, order: now ? flipped : heading.dataset.first });
  });
}

/** A copy of `table` with the names and the columns from `first` on. @param {HTMLElement} table @param {number} first */
function printedPart(table, first) {
  const part = /** @type {HTMLTableElement} */ (table.cloneNode(true));
  for (const row of part.rows) {
    [...row.cells].forEach((cell, at) => {
      if (cell.colSpan > 1) cell.colSpan = PRINTED_COLUMNS;
      else if (at > 0 && (at < first || at >= first + PRINTED_COLUMNS)) cell.remove();
    });
  }
  // Browsers leave buttons out of a heading that is repeated on the next page.
  for (const control of findAll("button", part)) control.replaceWith(...control.childNodes);
  return part;
}

const offerForPrint = remembered((/** @type {HTMLElement} */ table, /** @type {boolean} */ isPrinting) => {
  for (const old of findAll("#scores .printed")) old.remove();
  if (!isPrinting) return;
  const parts = Math.ceil((findAll("thead th", table).length - 1) / PRINTED_COLUMNS);
  const tables = Array.from({ length: parts }, (_, at) => printedPart(table, 1 + at * PRINTED_COLUMNS));
  table.parentElement?.before(element("div", { class: "printed" }, ...tables));
});

export function showScores() {
  for (const table of findAll(".scroll > .scores")) {
    sortTable(table, state.sort, state.order);
    offerForPrint(table, state.isPrinting);
  }
}
