// Where on a map a class or an island has its name.

import { remembered } from "../remembered.js";
import { coordinatesOf } from "./camera.js";
import { codesOf, unknownCode } from "./rows.js";

/** Only this many of the largest classes get a place. */
const MAX_ANCHORS = 60;
/** The points of one class, and of the whole map, from which a place is judged. */
const CLASS_SAMPLE = 120;
const MAP_SAMPLE = 4000;
/** A class is at home where it has this share of the nearest points. */
const HOME_SHARE = 0.4;
const HOME_NEIGHBOURS = 12;

/** The distance between two points of a map. @param {DrawnMap} map */
export function distanceIn(map) {
  const [x, y, z] = coordinatesOf(map);
  return (/** @type {number} */ a, /** @type {number} */ b) =>
    Math.sqrt((x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2 + (z ? (z[a] - z[b]) ** 2 : 0));
}

/** @param {DrawnMap} map @param {Colouring} colouring @param {Whole} codes */
function findAnchors(map, colouring, codes) {
  const distance = distanceIn(map);
  const classes = colouring.names.map((_, code) => ({ code, size: 0, sample: /** @type {number[]} */ ([]) }));
  codes.subarray(0, map.drawn).forEach((code, point) => {
    if (classes[code].size++ < CLASS_SAMPLE) classes[code].sample.push(point);
  });
  const named = classes.filter(({ code, size }) => size > 0 && code !== unknownCode(colouring));
  named.sort((a, b) => b.size - a.size);
  return named.slice(0, MAX_ANCHORS).map(({ code, size, sample }) => {
    // Summing roots draws the middle into the largest clump, where plain distances could leave it between two.
    const costs = sample.map((point) => sample.reduce((sum, other) => sum + Math.sqrt(distance(point, other)), 0));
    const point = sample[costs.indexOf(Math.min(...costs))];
    const gaps = new Float32Array(Math.min(map.drawn, MAP_SAMPLE)).map((_, other) => distance(point, other));
    const expected = Math.ceil((size * gaps.length) / map.drawn);
    const reach = gaps.slice().sort()[Math.min(expected, HOME_NEIGHBOURS) - 1];
    const around = [...gaps.keys()].filter((other) => gaps[other] <= reach);
    const isAtHome = around.filter((other) => codes[other] === code).length >= HOME_SHARE * around.length;
    return { code, point, isAtHome };
  });
}

const anchorsByCodes = remembered((/** @type {DrawnMap} */ _map) => new Map());

/**
 * For each class, largest first, the point at its heart, and whether the class prevails there.
 * @param {DrawnMap} map @param {Colouring} colouring @param {DrawnMap} source The map whose codes count.
 * @returns {ReturnType<typeof findAnchors>}
 */
export function anchorsOf(map, colouring, source = map) {
  const [known, codes] = [anchorsByCodes(map), codesOf(colouring, source)];
  if (!known.has(codes)) known.set(codes, findAnchors(map, colouring, codes));
  return known.get(codes);
}
