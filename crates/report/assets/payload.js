// Decodes the data that `src/page/packing.rs` packs into the page.

import { findAll } from "./dom.js";

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** A list of numbers that is stored as all their low bytes, then all their next. @param {Uint8Array} bytes @param {number[]} where */
function unpacked(bytes, [start, length, width]) {
  const numbers = width > 2 ? new Uint32Array(length) : new Uint16Array(length);
  for (let byte = 0; byte < width; byte++) {
    const from = start + byte * length;
    for (let at = 0; at < length; at++) numbers[at] |= bytes[from + at] << (8 * byte);
  }
  return numbers;
}

/** Replaces each `{packed}` within `value` by its numbers. @param {any} value @param {Uint8Array} bytes */
function unpackWithin(value, bytes) {
  for (const [key, inner] of Object.entries(value)) {
    if (inner?.packed) value[key] = unpacked(bytes, inner.packed);
    else if (inner instanceof Object && (!Array.isArray(inner) || inner[0] instanceof Object)) {
      unpackWithin(inner, bytes);
    }
  }
}

/** The data set at `index`: a line of JSON, and then the packed lists. @param {number} index @returns {Promise<Payload>} */
export async function decodePayload(index) {
  const zipped = new Blob([bytesOf(findAll(".payload")[index].textContent ?? "")]).stream();
  const bytes = new Uint8Array(await new Response(zipped.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
  const end = bytes.indexOf(10);
  const payload = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  unpackWithin(payload.viewer, bytes.subarray(end + 1));
  return payload;
}
