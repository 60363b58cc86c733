// What is drawn over a map's dots: a followed row, the bridges between islands, and a 3-D map's axes.

import { shape } from "../dom.js";
import { remembered } from "../remembered.js";
import { state } from "../state.js";
import { anchorsOf, distanceIn } from "./anchors.js";
import { directionsOf } from "./camera.js";
import { codesOf, neighboursOf } from "./rows.js";
import { colouringNamed, mapNamed } from "./scene.js";

/** Each kind of neighbour's marker, as a path from its point. */
const MARKERS = {
  kept: "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  lost: "m-4-4h8v8h-8z",
  impostor: "m0-5.5l5 9h-10z",
};
/** The most links between neighbours that are drawn across a false gap. */
const MAX_THREADS = 150;

/** Path data for lines through the points of each of `runs`. @param {Frame} frame @param {number[][]} runs */
function pathThrough({ x, y }, runs, ending = "") {
  const placed = runs.filter((run) => run.every((point) => Number.isFinite(x[point])));
  return placed
    .map((run) => `M${run.map((at) => `${x[at].toFixed(1)} ${y[at].toFixed(1)}`).join("L")}${ending}`)
    .join("");
}

/** @param {Frame} frame @param {number[]} points */
export function drawRings(frame, points) {
  const runs = points.map((point) => [point]);
  return shape("path", { class: "ring", d: pathThrough(frame, runs, "m-8 0a8 8 0 1 0 16 0a8 8 0 1 0-16 0") });
}

/** @param {Scene} scene @param {Frame} frame */
export function drawFollowed({ data, followed }, frame) {
  if (followed === null) return [];
  const kinds = Object.entries(neighboursOf(data, frame.map, followed) ?? {});
  const links = kinds.map(([kind, others]) => {
    const runs = others.map(({ point }) => [followed, point]);
    return shape("path", { class: `thread ${kind}`, d: pathThrough(frame, runs) });
  });
  const markers = kinds.map(([kind, others]) => {
    const [runs, marker] = [others.map(({ point }) => [point]), MARKERS[/** @type {keyof typeof MARKERS} */ (kind)]];
    return shape("path", { class: `marker ${kind}`, d: pathThrough(frame, runs, marker) });
  });
  return [...links, ...markers, drawRings(frame, [followed])];
}

/** The shortest bridges that join some points, by Prim's rule. @param {DrawnMap} map @param {number[]} points */
function spanningTree(map, points) {
  const [distance, joined, waiting] = [distanceIn(map), points.slice(0, 1), new Set(points.slice(1))];
  const bridges = [];
  while (waiting.size > 0) {
    const pairs = joined.flatMap((from) => [...waiting].map((to) => [from, to]));
    const [from, to] = pairs.reduce((a, b) => (distance(b[0], b[1]) < distance(a[0], a[1]) ? b : a));
    bridges.push([from, to]);
    joined.push(to);
    waiting.delete(to);
  }
  return bridges;
}

/** For islands that the data joins: bridges between their hearts, and pairs of true neighbours that they part. */
const linksOf = remembered(
  /** @param {Finding} finding @param {Data} data @param {DrawnMap} map */
  (finding, data, map) => {
    const [by, source] = [colouringNamed(data, finding.by), mapNamed(data, finding.map)];
    if (!by || !source || !finding.joined) return { bridges: [], threads: [] };
    const [codes, isJoined] = [codesOf(by, source), new Set(finding.codes)];
    const hearts = anchorsOf(map, by, source).filter(({ code }) => isJoined.has(code));
    /** @type {number[][]} */
    const threads = [];
    data.neighbors.forEach((other, at) => {
      const point = Math.floor(at / data.k);
      const crosses = codes[point] !== codes[other] && isJoined.has(codes[point]) && isJoined.has(codes[other]);
      if (crosses && threads.length < MAX_THREADS) threads.push([point, other]);
    });
    const points = hearts.map(({ point }) => point);
    return { bridges: spanningTree(map, points), threads };
  },
);

/** The finding that is lit; or else, more faintly, the bridges over this map's false gaps. @param {Scene} scene @param {Frame} frame */
export function drawFindings({ data, finding }, frame) {
  if (!finding) {
    const own = data.findings.filter(({ map }) => map === frame.map.title && state.names === "on");
    const bridges = own.flatMap((each) => linksOf(each, data, frame.map).bridges);
    return [shape("path", { class: "bridge resting", d: pathThrough(frame, bridges) })];
  }
  const { bridges, threads } = linksOf(finding, data, frame.map);
  return [
    shape("path", { class: "thread crossing", d: pathThrough(frame, threads) }),
    shape("path", { class: "bridge", d: pathThrough(frame, bridges) }),
    drawRings(frame, finding.points),
  ];
}

/** @param {Frame} frame */
export function drawAxes({ map, camera, height }) {
  const { right, up } = directionsOf(map, camera);
  return (map.dims === 3 ? [0, 1, 2] : []).flatMap((axis) => {
    const tip = (/** @type {number} */ length) => [36 + length * right[axis], height - 36 - length * up[axis]];
    const [x, y] = tip(27);
    return [
      shape("path", { class: "axis", d: `M${tip(0)}L${tip(19)}` }),
      shape("text", { class: "id", x, y }, String(axis + 1)),
    ];
  });
}
