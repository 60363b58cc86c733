// Decides each dot's colour, size and layer, and has the dots painted.

import { remembered } from "../remembered.js";
import { clamped } from "./camera.js";
import { paintPixels } from "./pixels.js";
import { codesOf, unknownCode } from "./rows.js";
import { paintWithWebGl } from "./webgl.js";

/** The stylesheet's `--paper`. */
const PAPER = { light: 0xffffff, dark: 0x14171c };
/** How much of its colour a dot keeps while others are lit. */
const FADED_SHARE = 0.17;
/** Up to this many dots are painted at once without WebGL, which is slow to start. */
const MAX_DOTS_WITHOUT_WEBGL = 5000;

/** A colour as a pixel, with only `share` of it over the paper. @param {number} colour @param {Theme} theme */
function pixelOf(colour, theme, share = 1) {
  const [red, green, blue] = [16, 8, 0].map((shift) =>
    Math.round(share * ((colour >> shift) & 255) + (1 - share) * ((PAPER[theme] >> shift) & 255)),
  );
  return ((255 << 24) | (blue << 16) | (green << 8) | red) >>> 0;
}

/** The dots that lie behind, because they are faded or unknown, and those in front. */
const sortDots = remembered(
  /** @param {object} _canvas @param {DrawnMap} map @param {Colouring} colouring @param {Theme} theme @param {Uint8Array | null} lit @param {number} most */
  (_canvas, map, colouring, theme, lit, most) => {
    const [codes, unknown] = [codesOf(colouring, map), unknownCode(colouring)];
    const [behind, front] = [lit ? FADED_SHARE : 1, 1].map((share) => ({
      palette: colouring.palettes[theme].map((colour) => pixelOf(colour, theme, share)),
      points: /** @type {number[]} */ ([]),
    }));
    for (let point = 0; point < map.drawn; point++) {
      const isInFront = lit ? lit[point] : (codes[point] ?? unknown) !== unknown;
      const { points } = isInFront ? front : behind;
      if (points.length < most) points.push(point);
    }
    return [behind, front].map(({ palette, points }) => ({
      points: new Uint32Array(points),
      colours: new Uint32Array(points.map((point) => palette[codes[point] ?? unknown])),
    }));
  },
);

/** The radius of `count` dots in a frame, in CSS pixels. @param {Frame} frame @param {number} count */
export function dotRadius({ width, height, camera }, count) {
  return clamped(0.6 * ((width * height) / Math.max(count, 1)) ** 0.25 * camera.zoom ** 0.35, 0.6, 6);
}

/** Paints a map, with at most `most` dots in a layer. @param {HTMLCanvasElement} canvas @param {Frame} frame @param {Scene} scene @param {number} ratio */
export function paintDots(canvas, frame, { colouring, theme, lit }, ratio, most = Infinity) {
  const [width, height] = [frame.width, frame.height].map((side) => Math.max(1, Math.round(side * ratio)));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) return;
  const [behind, front] = sortDots(canvas, frame.map, colouring, theme, lit, most);
  const count = behind.points.length + front.points.length;
  const radius = dotRadius(frame, count);
  // A few dots among many must be larger to be seen.
  const enlarged = Math.max(radius, Math.min(dotRadius(frame, 4 * front.points.length), 2.4));
  const layers = [
    { ...behind, radius: ratio * radius },
    { ...front, radius: ratio * enlarged },
  ];
  const picture = { frame, ratio, background: pixelOf(0, theme, 0), opacity: count > 20000 ? 0.65 : 0.88, layers };
  if (count <= MAX_DOTS_WITHOUT_WEBGL || !paintWithWebGl(context, picture)) paintPixels(context, picture);
  return context;
}
