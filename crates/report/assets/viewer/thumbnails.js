// The strip of small maps. A click shows one in the first pane, and with Shift in the second.

import { find, findAll } from "../dom.js";
import { remembered } from "../remembered.js";
import { FRESH_DATA_SET, state, update } from "../state.js";
import { project } from "./camera.js";
import { paintDots } from "./dots.js";
import { neighboursOf } from "./rows.js";

/** The stylesheet's size of a thumbnail, in CSS pixels. */
const THUMBNAIL_SIZE = [92, 56];
const THUMBNAIL_RATIO = 2;
const MAX_THUMBNAIL_DOTS = 2000;

/** The change of state that shows a map in the first pane, and in detail. @param {string} title */
export const showingMap = (title) => ({ map: title, detail: title, view: FRESH_DATA_SET.view });

/** The change of state that shows a map in the second pane. @param {string} title */
export const showingBeside = (title) => ({ beside: title, besideView: FRESH_DATA_SET.view });

const thumbnailFrame = remembered((/** @type {DrawnMap} */ map, /** @type {Data} */ data) =>
  project(data, map, [], THUMBNAIL_SIZE[0], THUMBNAIL_SIZE[1]),
);

/** @param {HTMLElement} control @param {Scene} scene @param {DrawnMap} map */
function paintThumbnail(control, scene, map) {
  const { data, followed } = scene;
  const [canvas, frame] = [/** @type {HTMLCanvasElement} */ (find("canvas", control)), thumbnailFrame(map, data)];
  const context = paintDots(canvas, frame, scene, THUMBNAIL_RATIO, MAX_THUMBNAIL_DOTS);
  const kept = followed === null ? undefined : neighboursOf(data, map, followed)?.kept.length;
  const score = find("small", control);
  score.textContent = kept === undefined ? (score.dataset.share ?? "") : `keeps ${kept} of ${data.k}`;
  if (!context || followed === null) return;
  Object.assign(context, { strokeStyle: getComputedStyle(control).color, lineWidth: 3 });
  context.beginPath();
  context.arc(THUMBNAIL_RATIO * frame.x[followed], THUMBNAIL_RATIO * frame.y[followed], 8, 0, 2 * Math.PI);
  context.stroke();
}

export class Thumbnails {
  #controls = findAll("#thumbnails button");
  #inSight = new Set();
  /** The scene that each was last painted with. @type {Map<HTMLElement, Scene>} */
  #painted = new Map();

  /** @param {Data} data */
  constructor(data) {
    // Only those in sight are painted, since a large table's many maps would hold up the first.
    this.observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) this.#inSight[isIntersecting ? "add" : "delete"](target);
      update({});
    });
    this.#controls.forEach((control, at) => {
      this.observer.observe(control);
      control.addEventListener("click", ({ shiftKey }) =>
        update({ ...(shiftKey ? showingBeside : showingMap)(data.maps[at].title), finding: 0 }),
      );
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    const looks = /** @type {const} */ (["colouring", "theme", "lit", "followed"]);
    this.#controls.forEach((control, at) => {
      const [map, before] = [scene.data.maps[at], this.#painted.get(control)];
      control.ariaPressed = String(scene.maps.includes(map));
      if (!this.#inSight.has(control) && !state.isPrinting) return;
      if (before && looks.every((part) => before[part] === scene[part])) return;
      paintThumbnail(control, scene, map);
      this.#painted.set(control, scene);
    });
  }
}
