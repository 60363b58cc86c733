// Saves ids as a CSV file that dimloss and spreadsheets both read as text.

import { element } from "../dom.js";
import { idOf } from "./rows.js";

/** A cell of CSV. Text that a spreadsheet would take for a formula goes behind an apostrophe. @param {string} text */
function csvCell(text) {
  const isFormula = /^'*[=+\-@\t\r]/.test(text) && !/^'*[+-]\d*\.?\d+$/.test(text);
  const guarded = isFormula ? `'${text}` : text;
  return /[",;\t\r\n]|^$/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

/** @param {Data} data @param {number[]} points */
export function saveIds(data, points) {
  const inOrder = [...points].sort((a, b) => data.fileOrder[a] - data.fileOrder[b]);
  const lines = ["id", ...inOrder.map((point) => csvCell(idOf(data, point)))];
  const href = URL.createObjectURL(new Blob([`${lines.join("\n")}\n`], { type: "text/csv;charset=utf-8" }));
  element("a", { href, download: `${data.name}-selection.csv` }).click();
  // The browser reads the file's content after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
