// Decodes the compressed data that is embedded in the page.

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** The HTML and the points of the data set at `index`. */
export function decodePayload(index) {
  const bytes = bytesOf(document.querySelectorAll(".payload")[index].textContent);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Decodes the positions along one axis, from -0.5 to 0.5. */
export function positions(base64) {
  const bytes = bytesOf(base64);
  const values = new Float32Array(bytes.length / 2);
  for (let at = 0; at < values.length; at++) values[at] = (bytes[2 * at] + 256 * bytes[2 * at + 1]) / 65535 - 0.5;
  return values;
}
