// Paints dots with a graphics card. The picture is copied to a plain canvas, which prints and never goes blank.

const VERTEX_SHADER = `
  attribute vec2 place;
  attribute vec4 colour;
  uniform vec2 size;
  uniform mediump float radius;
  varying lowp vec3 ink;
  void main() {
    gl_Position = vec4((place / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    gl_PointSize = 2.0 * radius + 1.0;
    ink = colour.rgb;
  }`;
const FRAGMENT_SHADER = `
  precision mediump float;
  uniform float radius;
  uniform float opacity;
  varying lowp vec3 ink;
  void main() {
    float reach = length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0);
    gl_FragColor = vec4(ink, opacity * clamp(radius + 0.5 - reach, 0.0, 1.0));
  }`;
/** Renderers that only imitate a graphics card, and are slower at this than `pixels.js`. */
const SOFTWARE_RENDERERS = /swiftshader|llvmpipe|softpipe|software|basic render/i;

/** @param {WebGLRenderingContext} gl */
function rendererOf(gl) {
  const name = gl.getParameter(gl.RENDERER);
  // Only browsers that hide the name need the extension, and the others warn of it.
  const extension = name === "WebKit WebGL" ? gl.getExtension("WEBGL_debug_renderer_info") : null;
  return extension ? gl.getParameter(extension.UNMASKED_RENDERER_WEBGL) : name;
}

/** A context with the program in use, or null if there is no graphics card or it refuses. */
function openCard() {
  /** @type {WebGLContextAttributes} */
  const options = { alpha: false, antialias: false, depth: false, failIfMajorPerformanceCaveat: true };
  const gl = document.createElement("canvas").getContext("webgl", options);
  if (!gl || SOFTWARE_RENDERERS.test(rendererOf(gl))) return null;
  const program = gl.createProgram();
  for (const [kind, source] of /** @type {const} */ ([
    [gl.VERTEX_SHADER, VERTEX_SHADER],
    [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
  ])) {
    const shader = gl.createShader(kind);
    if (!shader) return null;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) return null;
  gl.useProgram(program);
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  const [place, colour] = ["place", "colour"].map((name) => gl.getAttribLocation(program, name));
  gl.vertexAttribPointer(place, 2, gl.FLOAT, false, 12, 0);
  gl.vertexAttribPointer(colour, 4, gl.UNSIGNED_BYTE, true, 12, 8);
  for (const attribute of [place, colour]) gl.enableVertexAttribArray(attribute);
  const [size, radius, opacity] = ["size", "radius", "opacity"].map((name) => gl.getUniformLocation(program, name));
  return { gl, size, radius, opacity };
}

/** @type {ReturnType<typeof openCard> | undefined} */
let card;

/** Each dot's x, y and colour, from the bottom up. @param {Frame} frame @param {Layer} layer */
function verticesOf({ x, y }, { points, colours }) {
  const places = new Float32Array(3 * points.length);
  const bytes = new Uint32Array(places.buffer);
  for (let at = 0; at < points.length; at++) {
    const start = 3 * (points.length - 1 - at);
    places[start] = x[points[at]];
    places[start + 1] = y[points[at]];
    bytes[start + 2] = colours[at];
  }
  return bytes;
}

/** Returns whether it could. @param {CanvasRenderingContext2D} context @param {Picture} picture */
export function paintWithWebGl(context, { frame, ratio, background, opacity, layers }) {
  if (card === undefined) card = openCard();
  if (!card || card.gl.isContextLost()) return false;
  const [{ gl }, { width, height }] = [card, context.canvas];
  if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
  gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
  const [red, green, blue] = [0, 8, 16].map((shift) => ((background >> shift) & 255) / 255);
  gl.clearColor(red, green, blue, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.uniform2f(card.size, width / ratio, height / ratio);
  gl.uniform1f(card.opacity, opacity);
  for (const layer of layers) {
    gl.uniform1f(card.radius, layer.radius);
    gl.bufferData(gl.ARRAY_BUFFER, verticesOf(frame, layer), gl.STREAM_DRAW);
    gl.drawArrays(gl.POINTS, 0, layer.points.length);
  }
  context.drawImage(gl.canvas, 0, 0, width, height);
  return true;
}
