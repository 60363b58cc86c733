// Writes names on a map: of classes, of what a finding is about, and of rows where there is room.

import { shape } from "../dom.js";
import { state } from "../state.js";
import { anchorsOf } from "./anchors.js";
import { clamped, isInFrame } from "./camera.js";
import { dotRadius } from "./dots.js";
import { idOf } from "./rows.js";
import { colouringNamed, mapNamed } from "./scene.js";

/** Rows are named once no more than this many are in view. */
const MAX_NAMED_ROWS = 60;
const MAX_ID_LETTERS = 24;
/** The stylesheet's font sizes, in pixels. */
const NAME_SIZES = { tag: 14, id: 11 };
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** @typedef {{text: string, point: number, kind: keyof typeof NAME_SIZES}} Name */

/** @param {Scene} scene @param {DrawnMap} map @returns {Name[]} */
function classNames({ data, colouring, finding }, map) {
  const by = finding && finding.codes.length > 0 ? colouringNamed(data, finding.by) : colouring;
  if (!by || by.tags.length === 0) return [];
  const picked = state.pickedBy === by.id ? state.picked : [];
  const wanted = finding?.codes ?? (picked.length > 0 ? picked : null);
  const anchors = anchorsOf(map, by, mapNamed(data, finding?.map ?? "") ?? map);
  const shown = anchors.filter(({ code, isAtHome }) => wanted?.includes(code) ?? (isAtHome && state.names === "on"));
  return shown.map(({ code, point }) => ({ text: by.tags[code], point, kind: "tag" }));
}

/** @param {Scene} scene @param {Frame} frame @returns {Name[]} */
function rowNames({ data, finding }, frame) {
  const inView = [];
  for (let point = 0; point < frame.map.drawn && inView.length <= MAX_NAMED_ROWS; point++) {
    if (isInFrame(frame, point)) inView.push(point);
  }
  const hasRoom = inView.length <= MAX_NAMED_ROWS && state.names === "on";
  return [...new Set([...(finding?.points ?? []), ...(hasRoom ? inView : [])])].map((point) => {
    const letters = [...idOf(data, point)];
    const cut = [...letters.slice(0, MAX_ID_LETTERS / 2), "…", ...letters.slice(1 - MAX_ID_LETTERS / 2)];
    return { text: (letters.length > MAX_ID_LETTERS ? cut : letters).join(""), point, kind: "id" };
  });
}

/** The names that fit, each where it covers no earlier one. @param {Scene} scene @param {Frame} frame */
export function drawNames(scene, frame) {
  /** @type {{x: number, y: number, reach: number, size: number}[]} */
  const taken = [];
  const clearance = dotRadius(frame, frame.map.drawn) + 8;
  const font = getComputedStyle(document.documentElement).fontFamily;
  return [...classNames(scene, frame.map), ...rowNames(scene, frame)].flatMap(({ text, point, kind }) => {
    if (!ruler || !text || !isInFrame(frame, point)) return [];
    const size = NAME_SIZES[kind];
    ruler.font = `bold ${size}px ${font}`;
    const reach = ruler.measureText(text).width / 2 + 2;
    const x = clamped(frame.x[point], reach, frame.width - reach);
    // Among a few large dots, a class's name would hide one of them.
    const shifts = kind === "id" ? [-clearance, clearance] : frame.map.drawn > MAX_NAMED_ROWS ? [0, -17, 17] : [19];
    const isFree = (/** @type {number} */ y) =>
      taken.every((box) => Math.abs(box.x - x) >= box.reach + reach || Math.abs(box.y - y) > (box.size + size) / 2);
    const y = shifts.map((shift) => frame.y[point] + shift).find(isFree);
    if (y === undefined) return [];
    taken.push({ x, y, reach, size });
    return [shape("text", { class: kind, x, y }, text)];
  });
}
