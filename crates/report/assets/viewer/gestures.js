// Turns a mouse, a pen, fingers and keys into what they ask of a pane.

import { state } from "../state.js";

/** @import { Pane } from "./pane.js" */

/** How far a pointer moves before a click is a drag, in pixels. */
const DRAG_THRESHOLD = 5;
/** How near a pointer must be to a dot to name it, in pixels. */
const MOUSE_REACH = 12;
const FINGER_REACH = 24;
/** How far an arrow key moves the map, in pixels. */
const KEY_STEP = 48;
const ARROWS = new Map([
  ["ArrowLeft", [1, 0]],
  ["ArrowRight", [-1, 0]],
  ["ArrowUp", [0, 1]],
  ["ArrowDown", [0, -1]],
]);

/** @param {Pair} a @param {Pair} b */
const gapBetween = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Pane} pane @param {MouseEvent} event @returns {Pair} */
function placeOf(pane, { clientX, clientY }) {
  const { left, top } = pane.surface.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** One of two fingers moves while the `other` rests. @param {Pane} pane @param {Pair} from @param {Pair} to @param {Pair} other */
function pinch(pane, from, to, other) {
  pane.move((camera) => {
    camera.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
    const factor = gapBetween(to, other) / Math.max(gapBetween(from, other), 1);
    camera.zoom(factor, [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
  });
}

/** @param {Pane} pane */
function wirePointers(pane) {
  const { surface } = pane;
  /** Where each pointer that is down was last seen. @type {Map<number, Pair>} */
  const down = new Map();
  /** @type {Pair[] | null} */
  let lasso = null;
  let hasMoved = false;

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const place = placeOf(pane, event);
    surface.setPointerCapture(event.pointerId);
    down.set(event.pointerId, place);
    hasMoved = down.size > 1;
    lasso = (state.isLassoing || event.shiftKey) && !hasMoved ? [place] : null;
    pane.hover(event, place, event.pointerType === "touch" ? FINGER_REACH : MOUSE_REACH);
  });
  surface.addEventListener("pointermove", (event) => {
    const [from, to] = [down.get(event.pointerId), placeOf(pane, event)];
    if (!from) return pane.hover(event, to, MOUSE_REACH);
    if (!hasMoved && gapBetween(from, to) < DRAG_THRESHOLD) return;
    hasMoved = true;
    pane.unhover();
    down.set(event.pointerId, to);
    const other = [...down].find(([id]) => id !== event.pointerId)?.[1];
    if (other) pinch(pane, from, to, other);
    else if (lasso?.push(to)) pane.trace(lasso);
    else pane.drag(to[0] - from[0], to[1] - from[1], event.altKey);
  });
  surface.addEventListener("pointerup", (event) => {
    if (!down.has(event.pointerId)) return;
    if (!hasMoved) pane.followHovered();
    else if (lasso) pane.select(lasso);
  });
  surface.addEventListener("lostpointercapture", (event) => {
    down.delete(event.pointerId);
    lasso = null;
    pane.trace([]);
  });
  surface.addEventListener("pointerleave", () => pane.unhover());
}

/** @param {Pane} pane @param {WheelEvent} event */
function turnWheel(pane, event) {
  // Once the whole map is in view, the wheel scrolls the page on.
  if (event.deltaY > 0 && !event.ctrlKey && !pane.isZoomed) return;
  event.preventDefault();
  pane.unhover();
  // A pinch on a touchpad comes as a wheel with Ctrl, in smaller steps.
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30) * (event.ctrlKey ? 4 : 1);
  pane.move((camera) => camera.zoom(2 ** Math.max(-1, Math.min(1, -pixels / 300)), placeOf(pane, event)));
}

/** @param {Pane} pane @param {KeyboardEvent} event */
function pressKey(pane, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const arrow = ARROWS.get(event.key);
  if (arrow) pane.drag(KEY_STEP * arrow[0], KEY_STEP * arrow[1], event.shiftKey);
  else if (event.key === "+" || event.key === "=") pane.zoomIn();
  else if (event.key === "-") pane.zoomOut();
  else if (event.key === "0") pane.reset();
  else if (event.key === "Enter") pane.followMiddle();
  else if (event.key.toLowerCase() === "s") pane.selectView();
  else return;
  event.preventDefault();
}

/** @param {Pane} pane */
export function wireGestures(pane) {
  wirePointers(pane);
  pane.surface.addEventListener("wheel", (event) => turnWheel(pane, event), { passive: false });
  pane.surface.addEventListener("keydown", (event) => pressKey(pane, event));
}
