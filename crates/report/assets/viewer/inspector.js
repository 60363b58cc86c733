// The cards beside the map that tell of a search, a followed row and a selection.

import { button, element, find } from "../dom.js";
import { remembered } from "../remembered.js";
import { state, update } from "../state.js";
import { counted, percent, rounded, withCommas } from "../words.js";
import { distanceIn } from "./anchors.js";
import { saveIds } from "./download.js";
import { idOf, neighboursOf, rowOf, rowTitle, searchRows, valueText } from "./rows.js";
import { colouringNamed, NO_SELECTION } from "./scene.js";
import { countCodes, neighboursHeld, selectedPoints, settingApart } from "./selection.js";

const MAX_MATCHES = 30;
const MAX_CLASSES_LISTED = 8;
const MAX_COLUMNS_LISTED = 6;
const NEIGHBOUR_KINDS = /** @type {const} */ ([
  ["kept", "● Kept", "near in both"],
  ["lost", "■ Lost", "near in the data only (rank in the map)"],
  ["impostor", "▲ Impostors", "near in the map only (rank in the data)"],
]);

/** @param {(Node | string)[]} parts */
const paragraph = (...parts) => element("p", {}, ...parts);
/** @param {string} text */
const aside = (text) => element("p", { class: "aside" }, text);
/** @param {(Node | string)[][]} rows */
const tableOf = (rows) =>
  element("table", {}, ...rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))));
/** @param {Data} data @param {number} point @param {string} text */
const followButton = (data, point, text) => button(text, () => update({ row: rowOf(data, point) }), { class: "chip" });

/** Fills a card, or hides it if it has no `title`. @param {string} id @param {string} title @param {Node[]} content */
function fillCard(id, title = "", content = []) {
  const holder = find(`#${id}`);
  const hadFocus = holder.contains(document.activeElement);
  holder.hidden = !title;
  find("h2", holder).textContent = title;
  find(".content", holder).replaceChildren(...content);
  find("#status").textContent = title;
  if (title) find(".side").scrollTop = 0;
  if (hadFocus) (title ? holder : find(".surface")).focus({ preventScroll: true });
}

const showMatches = remembered((/** @type {Data} */ data, /** @type {string} */ query) => {
  const { exact, partial } = searchRows(data, query);
  const found = [...exact, ...partial];
  if (!query.trim() || found.length === 1) return fillCard("matches");
  const among = data.ids.length < data.rows ? " in the sample" : "";
  if (found.length === 0) return fillCard("matches", `No id${among} holds “${query}”`);
  const choices = found.slice(0, MAX_MATCHES).map((point, at) => {
    const copy = exact.length > 1 && at < exact.length ? `, ${at + 1} of ${exact.length}` : "";
    return followButton(data, point, rowTitle(data, point) + copy);
  });
  const more = found.length > MAX_MATCHES ? [aside(`These are the first ${MAX_MATCHES}. Type more of the id.`)] : [];
  fillCard("matches", `${counted(found.length, "id")}${among} hold “${query}”`, [paragraph(...choices), ...more]);
});

/** @param {Data} data @param {DrawnMap} map @param {number} point */
function neighbourLists(data, map, point) {
  const found = neighboursOf(data, map, point);
  if (!found) return [];
  const lists = NEIGHBOUR_KINDS.filter(([kind]) => found[kind].length > 0).map(([kind, name, meaning]) => {
    const others = found[kind].map(({ point: other, rank }) =>
      followButton(data, other, `${idOf(data, other)}${kind === "kept" ? "" : ` (${withCommas(rank)})`}`),
    );
    const heading = [element("b", { class: kind }, name), " ", element("span", { class: "aside" }, meaning)];
    return element("div", { "data-kind": kind }, paragraph(...heading), ...others);
  });
  const heading = element("h3", {}, `${map.title} keeps ${found.kept.length} of its ${data.k} neighbours`);
  return [element("div", { class: "neighbours" }, heading, ...lists)];
}

/** Says that a row's neighbours are not known, and offers the nearest row of which they are. @param {Data} data @param {DrawnMap} map @param {number} point */
function unexamined(data, map, point) {
  const distance = distanceIn(map);
  const gaps = new Float32Array(data.examined).map((_, other) => distance(point, other));
  const other = gaps.indexOf(gaps.reduce((a, b) => Math.min(a, b)));
  if (other < 0) return [paragraph(`It is not in the sample that is drawn in ${map.title}.`)];
  const text = "It is not in the sample whose neighbours were examined. The nearest in the map that is: ";
  return [paragraph(text, followButton(data, other, rowTitle(data, other)))];
}

const showRow = remembered(
  /** @param {Data} data @param {number | null} point @param {DrawnMap} first @param {DrawnMap} last */
  (data, point, first, last) => {
    if (point === null) return fillCard("row");
    const columns = data.colourings.filter(({ isColumn }) => isColumn);
    const values = tableOf(columns.map((column) => [column.title, valueText(column, first, point)]));
    const lists = [...new Set([first, last])].flatMap((map) => neighbourLists(data, map, point));
    fillCard("row", rowTitle(data, point), [
      ...(lists.length > 0 ? lists : unexamined(data, first, point)),
      ...(columns.length > 0 ? [element("details", {}, element("summary", {}, "Its values"), values)] : []),
    ]);
  },
);

/** @param {Data} data @param {number[]} points */
function classTable(data, points) {
  const label = colouringNamed(data, "label");
  if (!label) return [];
  const counts = countCodes(label, points);
  const rows = counts.slice(0, MAX_CLASSES_LISTED).map(({ code, count }) => {
    return [label.names[code], withCommas(count), percent(count / points.length)];
  });
  const more = counts.length > rows.length ? [aside(`Other classes: ${counts.length - rows.length}.`)] : [];
  return [element("h3", {}, "Classes"), tableOf(rows), ...more];
}

/** @param {Data} data @param {Selected} selection @param {number[]} points */
function neighbourSentence(data, selection, points) {
  const { share, rows } = neighboursHeld(data, selection, points);
  if (rows === 0 || !selection.coversNeighbors) return aside("Too few rows were examined to tell its neighbours.");
  const [about, sample] = rows < points.length ? ["about ", `, judging by ${counted(rows, "examined row")}`] : ["", ""];
  const chance = percent((points.length - 1) / (selection.among - 1));
  return paragraph(
    "It holds ",
    element("b", {}, about + percent(share)),
    ` of its rows' ${data.k} nearest neighbours in the data${sample}. As many rows at random would hold ${chance}.`,
  );
}

/** @param {Data} data @param {Selected} selection @param {number[]} points */
function columnTable(data, selection, points) {
  const columns = data.colourings.filter(({ isColumn }) => isColumn);
  if (columns.length === 0) return [aside("To see what sets it apart, make the page with columns to colour by.")];
  if (points.length === selection.among) return [];
  const found = settingApart(columns, selection, points).slice(0, MAX_COLUMNS_LISTED);
  const rows = found.map(({ column, category, inside, outside, effect }) => {
    const name = `${effect > 0 ? "↑" : "↓"} ${column.title}${category === null ? "" : `: ${category}`}`;
    const control = button(name, () => update({ colour: column.id }), { class: "link" });
    return [control, ...[inside, outside].map(category === null ? rounded : percent)];
  });
  const heading = element("h3", {}, "What sets it apart");
  if (rows.length === 0) return [heading, aside("No column in this page differs by half a standard deviation.")];
  const table = tableOf(rows);
  const headings = ["column", "mean here", "in the rest"].map((text) => element("th", {}, text));
  table.prepend(element("tr", {}, ...headings));
  return [heading, table];
}

const showSelection = remembered((/** @type {Data} */ data, /** @type {Selected | null} */ selection) => {
  if (!selection) return fillCard("selection");
  const points = selectedPoints(selection);
  const sample = selection.among < data.rows ? `, of the ${withCommas(selection.among)} that are drawn` : "";
  if (points.length === 0) return fillCard("selection", "No row is selected", [aside(`${selection.origin}.`)]);
  fillCard("selection", `${counted(points.length, "row")} selected${sample}`, [
    aside(`${selection.origin}.`),
    neighbourSentence(data, selection, points),
    ...classTable(data, points),
    ...columnTable(data, selection, points),
    paragraph(button("Save ids", () => saveIds(data, points))),
  ]);
});

/** The change of state that closes each card. */
export const CLOSING = { matches: { query: "" }, row: { row: 0, query: "" }, selection: NO_SELECTION };

/** @param {Scene} scene */
export function showInspector({ data, maps, followed, selection }) {
  showMatches(data, state.query);
  showSelection(data, selection);
  showRow(data, followed, maps[0], maps[maps.length - 1]);
}
