// One large map: shows it, and carries out what gestures and buttons ask of it.

import { element, find } from "../dom.js";
import { remembered } from "../remembered.js";
import { FRESH_DATA_SET, state, update } from "../state.js";
import { hideTooltip, showTooltip } from "../tooltip.js";
import { withCommas } from "../words.js";
import { isInFrame, MovingCamera, nearest, project } from "./camera.js";
import { paintDots } from "./dots.js";
import { lassoOf } from "./lasso.js";
import { drawAxes, drawFindings, drawFollowed, drawRings } from "./marks.js";
import { drawNames } from "./names.js";
import { rowOf, rowTitle, valueText } from "./rows.js";
import { NO_SELECTION } from "./scene.js";

/** What a button or a key zooms by. */
const ZOOM_STEP = 2;

const frameOf = remembered(
  /** @param {Pane} _pane @param {Parameters<typeof project>} inputs */
  (_pane, ...inputs) => project(...inputs),
);

export class Pane {
  /** What was last shown. @type {{scene: Scene, frame: Frame} | null} */
  #shown = null;
  /** The camera, if it has moved since it was last shown. @type {MovingCamera | null} */
  #moving = null;
  /** The point that the tooltip names. @type {number | null} */
  #hovered = null;

  /** @param {HTMLElement} figure @param {"view" | "besideView"} key The part of the state that holds its camera. */
  constructor(figure, key) {
    this.figure = figure;
    this.key = key;
    this.surface = find(".surface", figure);
    find("[data-zoom=in]", figure).addEventListener("click", () => this.zoomIn());
    find("[data-zoom=out]", figure).addEventListener("click", () => this.zoomOut());
    find("[data-zoom=reset]", figure).addEventListener("click", () => this.reset());
  }

  /** @param {Scene} scene @param {DrawnMap} map */
  show(scene, map) {
    const { data } = scene;
    const before = this.#shown;
    // On paper the picture is scaled, and keeps the shape that it had on the screen.
    const kept = state.isPrinting ? before?.frame : null;
    const [width, height] = [kept?.width ?? this.surface.clientWidth, kept?.height ?? this.surface.clientHeight];
    const frame = frameOf(this, data, map, state[this.key], width, height);
    [this.#shown, this.#moving] = [{ scene, frame }, null];
    const canvas = /** @type {HTMLCanvasElement} */ (find("canvas", this.figure));
    const looks = /** @type {const} */ (["colouring", "theme", "lit"]);
    if (frame !== before?.frame || looks.some((part) => scene[part] !== before.scene[part]) || state.isPrinting) {
      paintDots(canvas, frame, scene, state.isPrinting ? 2 : Math.min(devicePixelRatio, 2));
    }
    find("svg", this.figure).setAttribute("viewBox", `0 0 ${width} ${height}`);
    const marks = [drawFindings(scene, frame), drawAxes(frame), drawNames(scene, frame), drawFollowed(scene, frame)];
    find(".marks", this.figure).replaceChildren(...marks.flat());
    this.surface.classList.toggle("holds-touch", this.isZoomed || state.isLassoing || map.dims === 3);
    this.surface.classList.toggle("lassoing", state.isLassoing);
    if (map !== before?.frame.map) this.#caption(data, map);
    else if (scene.followed !== before.scene.followed) this.#reveal(scene.followed);
  }

  /** @param {Data} data @param {DrawnMap} map */
  #caption(data, map) {
    const sample = map.drawn < data.rows && `${withCommas(map.drawn)} of ${withCommas(data.rows)} rows are drawn`;
    const handling = ["", "spread upward to show every dot", "", "drag to turn"][map.dims];
    const remarks = [map.caption, sample, handling].filter(Boolean).join(" · ");
    const caption = [element("b", {}, map.title), " ", element("span", { class: "aside" }, remarks)];
    find("figcaption", this.figure).replaceChildren(...caption);
    this.surface.setAttribute("aria-label", map.title);
  }

  /** @param {number | null} point */
  #reveal(point) {
    if (point !== null && this.#shown && !isInFrame(this.#shown.frame, point)) {
      this.move((camera) => camera.centreOn(point));
    }
  }

  get isZoomed() {
    return state[this.key][3] > 1;
  }

  /** @param {(camera: MovingCamera, frame: Frame, scene: Scene) => void} act */
  move(act) {
    if (!this.#shown) return;
    this.#moving ??= new MovingCamera(this.#shown.frame);
    act(this.#moving, this.#shown.frame, this.#shown.scene);
    update({ [this.key]: this.#moving.view });
  }

  /** Pans; or turns a 3-D map, unless `onlyPans`. @param {number} rightward @param {number} downward @param {boolean} onlyPans */
  drag(rightward, downward, onlyPans) {
    this.move((camera, { map }) => camera[map.dims === 3 && !onlyPans ? "turn" : "pan"](rightward, downward));
  }

  /** Closes in on the followed row or else on the dot nearest the middle, so that the frame is never blank. */
  zoomIn() {
    this.move((camera, frame, { followed }) => {
      const point = followed !== null && isInFrame(frame, followed) ? followed : nearest(frame, camera.middle);
      camera.zoom(ZOOM_STEP, camera.middle);
      if (point !== null) camera.centreOn(point);
    });
  }

  zoomOut() {
    if (state[this.key][3] > ZOOM_STEP) this.move((camera) => camera.zoom(1 / ZOOM_STEP, camera.middle));
    else this.reset();
  }

  reset() {
    this.#moving = null;
    update({ [this.key]: FRESH_DATA_SET.view });
  }

  /** Names the nearest dot within `reach`. @param {MouseEvent} pointer @param {Pair} place @param {number} reach */
  hover(pointer, place, reach) {
    if (!this.#shown) return;
    const { scene, frame } = this.#shown;
    const point = nearest(frame, place, reach);
    if (point === null) return this.unhover();
    this.#hovered = point;
    find(".hovered", this.figure).replaceChildren(drawRings(frame, [point]));
    const { colouring, data } = scene;
    const value = colouring.id === "label" ? "" : `${colouring.title}: ${valueText(colouring, frame.map, point)}`;
    showTooltip(pointer, [element("b", {}, rowTitle(data, point)), element("div", {}, value)]);
  }

  unhover() {
    if (this.#hovered === null) return;
    this.#hovered = null;
    find(".hovered", this.figure).replaceChildren();
    hideTooltip();
  }

  /** @param {number | null} point */
  #follow(point) {
    if (this.#shown) update({ row: point === null ? 0 : rowOf(this.#shown.scene.data, point), query: "" });
  }

  followHovered() {
    this.#follow(this.#hovered);
  }

  followMiddle() {
    const frame = this.#shown?.frame;
    if (frame) this.#follow(nearest(frame, [frame.width / 2, frame.height / 2]));
  }

  /** Shows a lasso while it is drawn. @param {Pair[]} path */
  trace(path) {
    find(".lasso", this.figure).setAttribute("points", path.join(" "));
  }

  /** @param {Pair[]} path */
  select(path) {
    const frame = this.#shown?.frame;
    if (!frame) return;
    update({ ...NO_SELECTION, selectedIn: frame.map.title, lasso: lassoOf(frame, path), finding: 0, row: 0 });
  }

  selectView() {
    const { clientWidth: width, clientHeight: height } = this.surface;
    this.select([
      [0, 0],
      [width, 0],
      [width, height],
      [0, height],
    ]);
  }
}
