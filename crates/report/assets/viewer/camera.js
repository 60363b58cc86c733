// Where a map's points fall on the screen, and how a camera moves.

import { remembered } from "../remembered.js";

const MAX_ZOOM = 200;
/** The share of a frame that the whole map fills. */
const FILLED = 0.9;
/** How far a drag goes to turn a map by a radian, in pixels. */
const PIXELS_PER_RADIAN = 140;

/** @param {number} value @param {number} low @param {number} high */
export const clamped = (value, low, high) => Math.max(low, Math.min(high, value));

/** The points' coordinates on each axis, from -0.5 to 0.5. */
export const coordinatesOf = remembered((/** @type {DrawnMap} */ map) =>
  map.axes.map((axis) => new Float32Array(axis).map((place) => (place ? place / 65535 - 0.5 : Number.NaN))),
);

/** How far each of the map's axes points rightward and upward. @param {DrawnMap} map @param {{yaw: number, pitch: number}} angles */
export function directionsOf(map, { yaw, pitch }) {
  if (map.dims < 3) return { right: [1, 0, 0], up: [0, 1, 0] };
  const [sin, cos, tilt] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch)];
  return { right: [cos, 0, sin], up: [sin * tilt, Math.cos(pitch), -cos * tilt] };
}

/** @param {number[]} a @param {number[]} b */
export const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);

/** Each point's place along a direction. @param {DrawnMap} map @param {number[]} direction */
export function along(map, direction, scale = 1, origin = 0) {
  const axes = coordinatesOf(map);
  const places = new Float32Array(axes[0].length).fill(origin);
  axes.forEach((axis, at) => {
    const weight = scale * direction[at];
    if (weight === 0) return;
    for (let point = 0; point < axis.length; point++) places[point] += weight * axis[point];
  });
  return places;
}

/** The width and the height of the whole map when it is first seen, and the camera that sees it. */
const homeOf = remembered((/** @type {DrawnMap} */ map, /** @type {Pair} */ [yaw, pitch]) => {
  const { right, up } = directionsOf(map, { yaw, pitch });
  const [across, upward] = [right, up].map((direction) => {
    let [low, high] = [Infinity, -Infinity];
    for (const place of along(map, direction).subarray(0, map.drawn)) {
      low = Math.min(low, place);
      high = Math.max(high, place);
    }
    return { middle: (low + high) / 2, span: Math.max(high - low, 0.01) };
  });
  const centre = right.map((_, at) => across.middle * right[at] + upward.middle * up[at]);
  return { width: across.span, height: upward.span, camera: { centre, zoom: 1, yaw, pitch } };
});

/** A camera as the state holds it. @param {Camera} camera */
const viewOf = ({ centre, zoom, yaw, pitch }) => [...centre, zoom, yaw, pitch];

/**
 * @param {Data} data @param {DrawnMap} map @param {number[]} view A camera, as the state holds it.
 * @param {number} width @param {number} height @returns {Frame}
 */
export function project(data, map, view, width, height) {
  const home = homeOf(map, data.angles);
  const [zoom, yaw, pitch] = view.slice(3);
  const given = { centre: view.slice(0, 3), zoom: clamped(zoom, 1, MAX_ZOOM), yaw, pitch };
  const camera = view.length === 6 ? given : home.camera;
  const scale = FILLED * camera.zoom * Math.min(width / home.width, height / home.height);
  const { right, up } = directionsOf(map, camera);
  const x = along(map, right, scale, width / 2 - scale * dot(camera.centre, right));
  const y = along(map, up, -scale, height / 2 + scale * dot(camera.centre, up));
  return { map, camera, width, height, scale, x, y };
}

/** A camera that is moved step by step, since several events can come between two frames. */
export class MovingCamera {
  /** @param {Frame} frame */
  constructor({ map, camera, width, height, scale }) {
    this.map = map;
    this.camera = { ...camera };
    this.middle = [width / 2, height / 2];
    this.homeScale = scale / camera.zoom;
  }

  get view() {
    return viewOf(this.camera);
  }

  /** Drags the map by some pixels, but never out of sight. @param {number} rightward @param {number} downward */
  pan(rightward, downward) {
    const { right, up } = directionsOf(this.map, this.camera);
    const scale = this.homeScale * this.camera.zoom;
    this.camera.centre = this.camera.centre.map((place, at) =>
      clamped(place - (rightward * right[at] - downward * up[at]) / scale, -0.5, 0.5),
    );
  }

  /** Zooms, and keeps still what lies at a place in the frame. @param {number} factor @param {number[]} place */
  zoom(factor, [x, y]) {
    const [rightward, downward] = [x - this.middle[0], y - this.middle[1]];
    this.pan(-rightward, -downward);
    this.camera.zoom = clamped(this.camera.zoom * factor, 1, MAX_ZOOM);
    this.pan(rightward, downward);
  }

  /** @param {number} rightward @param {number} downward */
  turn(rightward, downward) {
    this.camera.yaw += rightward / PIXELS_PER_RADIAN;
    this.camera.pitch = clamped(this.camera.pitch + downward / PIXELS_PER_RADIAN, -Math.PI / 2, Math.PI / 2);
  }

  /** @param {number} point */
  centreOn(point) {
    const centre = [0, 1, 2].map((at) => coordinatesOf(this.map)[at]?.[point] ?? 0);
    if (centre.every(Number.isFinite)) this.camera.centre = centre;
  }
}

/** @param {Frame} frame @param {number} point */
export const isInFrame = ({ x, y, width, height }, point) =>
  x[point] >= 0 && x[point] <= width && y[point] >= 0 && y[point] <= height;

/** The nearest of the first `count` points to a place, if any is within `reach`. @param {Frame} frame @param {number[]} place */
export function nearest({ x, y, map }, [left, top], reach = Infinity, count = map.drawn) {
  let [found, least] = [-1, reach ** 2];
  for (let point = 0; point < count; point++) {
    const squared = (x[point] - left) ** 2 + (y[point] - top) ** 2;
    if (squared < least) [found, least] = [point, squared];
  }
  return found < 0 ? null : found;
}
