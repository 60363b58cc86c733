// Paints dots straight into a canvas's pixels. Without a graphics card, this is the quickest way.

import { remembered } from "../remembered.js";

const imageFor = remembered(
  (/** @type {object} */ _canvas, /** @type {number} */ width, /** @type {number} */ height) =>
    new ImageData(width, height),
);

/** The pixels of a disc, as offsets in an image `width` wide, with their weights out of 256. @param {number} radius @param {number} opacity @param {number} width */
function disc(radius, opacity, width) {
  const bound = Math.ceil(radius);
  /** @type {[number[], number[]]} */
  const [offsets, weights] = [[], []];
  for (let y = -bound; y <= bound; y++) {
    for (let x = -bound; x <= bound; x++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(x, y));
      if (cover <= 0.1) continue;
      offsets.push(y * width + x);
      weights.push(256 * cover * opacity);
    }
  }
  return { bound, offsets: Int32Array.from(offsets), weights: Int32Array.from(weights) };
}

/** @param {ImageData} image @param {Picture} picture @param {Layer} layer */
function blendLayer({ data, width, height }, { frame, ratio, opacity }, { points, colours, radius }) {
  const pixels = new Int32Array(data.buffer);
  const { bound, offsets, weights } = disc(radius, opacity, width);
  for (let at = points.length - 1; at >= 0; at--) {
    const x = frame.x[points[at]] * ratio;
    const y = frame.y[points[at]] * ratio;
    if (!(x >= bound && y >= bound && x < width - bound && y < height - bound)) continue;
    const centre = (y | 0) * width + (x | 0);
    // Red and blue lie far enough apart in a pixel to be blended by one multiplication.
    const redAndBlue = colours[at] & 0xff00ff;
    const green = colours[at] & 0xff00;
    for (let part = 0; part < offsets.length; part++) {
      const under = pixels[centre + offsets[part]];
      const weight = weights[part];
      const outer = Math.imul(under & 0xff00ff, 256 - weight) + Math.imul(redAndBlue, weight);
      const middle = Math.imul(under & 0xff00, 256 - weight) + Math.imul(green, weight);
      pixels[centre + offsets[part]] = ((outer >>> 8) & 0xff00ff) | ((middle >>> 8) & 0xff00) | (255 << 24);
    }
  }
}

/** @param {CanvasRenderingContext2D} context @param {Picture} picture */
export function paintPixels(context, picture) {
  const image = imageFor(context.canvas, context.canvas.width, context.canvas.height);
  new Uint32Array(image.data.buffer).fill(picture.background);
  for (const layer of picture.layers) blendLayer(image, picture, layer);
  context.putImageData(image, 0, 0);
}
