// One map on a canvas. Dots are written straight into pixels, which stays quick at 100,000 of them.

import { positions } from "./payload.js";

/** Canvas pixels to one CSS pixel. */
const PIXEL_RATIO = 2;
/** The most points that are drawn while a map is being turned. */
const MAX_POINTS_WHILE_TURNING = 20000;

/** The pixels of a disc, as offsets in an image `side` wide, each with how much of it is covered. */
function disc(radius, side) {
  const bound = Math.ceil(radius);
  const [offsets, coverage] = [[], []];
  for (let y = -bound; y <= bound; y++) {
    for (let x = -bound; x <= bound; x++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(x, y));
      if (cover <= 0.1) continue;
      offsets.push(4 * (y * side + x));
      coverage.push(cover);
    }
  }
  return { bound, offsets, coverage };
}

/** Blends a disc into `pixels`, around the offset `centre`. */
function blendDisc(pixels, centre, { offsets, coverage }, colour, opacity) {
  for (let at = 0; at < offsets.length; at++) {
    const pixel = centre + offsets[at];
    const share = coverage[at] * opacity;
    pixels[pixel] += ((colour >> 16) - pixels[pixel]) * share;
    pixels[pixel + 1] += (((colour >> 8) & 255) - pixels[pixel + 1]) * share;
    pixels[pixel + 2] += ((colour & 255) - pixels[pixel + 2]) * share;
  }
}

/** Each kind of neighbour's marker, a regular polygon, and the dashes of its line to the chosen point. */
const MARKERS = {
  kept: { corners: 16, size: 3.5, turn: 0, dashes: [] },
  lost: { corners: 4, size: 4.6, turn: Math.PI / 4, dashes: [] },
  impostor: { corners: 3, size: 5, turn: 0, dashes: [2, 2] },
};

export class ScatterPlot {
  constructor(canvas, map, data) {
    Object.assign(this, { canvas, map, data });
    [this.yaw, this.pitch] = data.view;
  }

  get is3d() {
    return this.map.axes.length === 3;
  }

  turn(right, down) {
    this.yaw += right / 80;
    this.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.pitch + down / 80));
  }

  /** For each axis of the map, how far it points rightward and upward on the screen. */
  #directions() {
    if (!this.is3d) return { right: [1, 0], up: [0, 1] };
    const [sin, cos, tilt] = [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch)];
    return { right: [cos, 0, sin], up: [sin * tilt, Math.cos(this.pitch), -cos * tilt] };
  }

  #load() {
    this.axes = this.map.axes.map(positions);
    const [x, y, z] = this.axes;
    [this.x, this.y] = [new Float32Array(x.length), new Float32Array(x.length)];
    this.mean = this.axes.map((axis) => axis.reduce((sum, position) => sum + position) / axis.length);
    // A 3-D map must fit its frame however it is turned.
    const radius = (most, _, at) => Math.max(most, Math.sqrt(x[at] ** 2 + y[at] ** 2 + z[at] ** 2));
    this.extent = z ? x.reduce(radius, 0.25) : 0.5;
  }

  /** Finds every point's place in the frame, from 0 to 1. Zooming closes in on the `chosen` one, or the mean. */
  #project(zoom, chosen) {
    const { right, up } = this.#directions();
    const focus = chosen === null ? this.mean : this.axes.map((axis) => axis[chosen]);
    for (const [places, weights, sign] of [
      [this.x, right, 1],
      [this.y, up, -1],
    ]) {
      const scale = (sign * 0.47 * zoom) / this.extent;
      const along = focus.reduce((sum, position, at) => sum + position * weights[at], 0);
      places.fill(0.5 - along * scale * (1 - 1 / zoom ** 2));
      this.axes.forEach((axis, at) => {
        const weight = weights[at] * scale;
        for (let point = 0; point < axis.length; point++) places[point] += axis[point] * weight;
      });
    }
  }

  /** The nearest of the first `count` points to a pointer, and how many pixels away it is. */
  nearest(pointer, count) {
    const frame = this.canvas.getBoundingClientRect();
    const [x, y] = [(pointer.clientX - frame.left) / frame.width, (pointer.clientY - frame.top) / frame.height];
    let [point, least] = [0, Infinity];
    for (let at = 0; this.axes && at < count; at++) {
      const squared = (this.x[at] - x) ** 2 + (this.y[at] - y) ** 2;
      if (squared < least) [point, least] = [at, squared];
    }
    return { point, distance: Math.sqrt(least) * frame.width };
  }

  /** Draws the map, and marks the `chosen` point's `neighbours`: the kept, the lost and the impostors. */
  draw({ colouring, zoom, chosen }, neighbours, moving = false) {
    const width = Math.round(this.canvas.clientWidth);
    if (width === 0) return;
    if (!this.axes) this.#load();
    this.#project(zoom, chosen);
    this.canvas.width = this.canvas.height = PIXEL_RATIO * width;
    const context = this.canvas.getContext("2d", { willReadFrequently: true });
    const count = Math.min(this.data.drawn, moving ? MAX_POINTS_WHILE_TURNING : Infinity);
    const radius = Math.min(4, this.data.radius * Math.sqrt(width / 240) * zoom ** 0.3);
    context.putImageData(this.#dots(colouring, count, radius), 0, 0);
    context.scale(PIXEL_RATIO, PIXEL_RATIO);
    if (chosen !== null) this.#mark(context, width, chosen, neighbours);
    if (this.is3d) this.#drawAxes(context, width);
  }

  #dots({ id, background, palette }, count, radius) {
    const side = this.canvas.width;
    const image = new ImageData(side, side);
    const colour = Uint8Array.of(background >> 16, background >> 8, background, 255);
    new Uint32Array(image.data.buffer).fill(new Uint32Array(colour.buffer)[0]);
    const paletteIndices = id === "label" ? this.data.classOf : this.map[id];
    // A few coloured dots among many grey ones need to be larger.
    const enlarged = paletteIndices.length < this.data.drawn / 4 ? Math.max(radius, 1.7) : radius;
    const [plain, coloured] = [radius, enlarged].map((size) => disc(PIXEL_RATIO * size, side));
    const [pixels, low, high] = [image.data, coloured.bound, side - coloured.bound];
    for (let point = count - 1; point >= 0; point--) {
      const x = Math.floor(this.x[point] * side);
      const y = Math.floor(this.y[point] * side);
      if (x < low || y < low || x >= high || y >= high) continue;
      if (point < paletteIndices.length)
        blendDisc(pixels, 4 * (y * side + x), coloured, palette[paletteIndices[point]], 0.9);
      else blendDisc(pixels, 4 * (y * side + x), plain, this.data.unexaminedColour, 0.6);
    }
    return image;
  }

  #mark(context, width, chosen, neighbours) {
    const place = (point) => [this.x[point] * width, this.y[point] * width];
    const style = getComputedStyle(this.canvas);
    context.fillStyle = "rgb(255 255 255 / 68%)";
    context.fillRect(0, 0, width, width);
    for (const [kind, { corners, size, turn, dashes }] of Object.entries(MARKERS)) {
      context.fillStyle = context.strokeStyle = style.getPropertyValue(`--${kind}`);
      context.setLineDash(dashes);
      for (const { point } of neighbours?.[kind] ?? []) {
        const [x, y] = place(point);
        context.stroke(new Path2D(`M${place(chosen)} L${x},${y}`));
        context.beginPath();
        for (let corner = 0; corner < corners; corner++) {
          const angle = turn + (2 * Math.PI * corner) / corners;
          context.lineTo(x + size * Math.sin(angle), y - size * Math.cos(angle));
        }
        context.fill();
      }
    }
    context.setLineDash([]);
    Object.assign(context, { strokeStyle: style.color, lineWidth: 2 });
    context.beginPath();
    context.arc(...place(chosen), 5.5, 0, 2 * Math.PI);
    context.stroke();
  }

  #drawAxes(context, width) {
    const { right, up } = this.#directions();
    const ink = getComputedStyle(this.canvas).getPropertyValue("--muted");
    Object.assign(context, {
      strokeStyle: ink,
      fillStyle: ink,
      lineWidth: 1,
      textAlign: "center",
      textBaseline: "middle",
    });
    for (const axis of [0, 1, 2]) {
      const tip = (length) => [26 + length * right[axis], width - 26 - length * up[axis]];
      context.stroke(new Path2D(`M${tip(0)} L${tip(14)}`));
      context.fillText(axis + 1, ...tip(20));
    }
  }
}
