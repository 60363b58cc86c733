// A lasso as the state holds it, and the points within it.

import { along, directionsOf, dot } from "./camera.js";

/** A drawn lasso is straightened by up to this many pixels, which keeps the address short. */
const LASSO_TOLERANCE = 1.5;

/** The corners of a path, by Douglas and Peucker's rule. @param {Pair[]} path @returns {Pair[]} */
function straightened(path) {
  const [[x0, y0], [x1, y1]] = [path[0], path[path.length - 1]];
  const length = Math.hypot(x1 - x0, y1 - y0);
  const gaps = path.map(([x, y]) =>
    length < 1 ? Math.hypot(x - x0, y - y0) : Math.abs((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)) / length,
  );
  const farthest = gaps.indexOf(Math.max(...gaps));
  if (gaps[farthest] <= LASSO_TOLERANCE) return [path[0], path[path.length - 1]];
  return [...straightened(path.slice(0, farthest + 1)).slice(0, -1), ...straightened(path.slice(farthest))];
}

/** The state's `lasso` for a path in a frame. @param {Frame} frame @param {Pair[]} path */
export function lassoOf({ map, camera, width, height, scale }, path) {
  const { right, up } = directionsOf(map, camera);
  const corners = straightened(path).flatMap(([x, y]) => [
    dot(camera.centre, right) + (x - width / 2) / scale,
    dot(camera.centre, up) - (y - height / 2) / scale,
  ]);
  // Rounded as the address rounds them, so that a link selects the same rows.
  return [camera.yaw, camera.pitch, ...corners].map((number) => Number(number.toFixed(5)));
}

/** 1 for each point within a lasso, by the even-odd rule. @param {DrawnMap} map @param {number[]} lasso */
export function withinLasso(map, [yaw, pitch, ...corners]) {
  const { right, up } = directionsOf(map, { yaw, pitch });
  const [x, y] = [along(map, right), along(map, up)];
  const holds = new Uint8Array(x.length);
  const closed = [...corners, corners[0], corners[1]];
  for (let at = 0; at + 3 < closed.length; at += 2) {
    const [x0, y0, x1, y1] = closed.slice(at, at + 4);
    const slope = (x1 - x0) / (y1 - y0);
    for (let point = 0; point < x.length; point++) {
      if (y0 > y[point] !== y1 > y[point] && x[point] < x0 + slope * (y[point] - y0)) holds[point] ^= 1;
    }
  }
  return holds;
}
