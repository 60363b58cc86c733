// Saves work that would be done again for every frame.

/**
 * `compute`, with its last result kept for each first argument until another argument changes.
 * @template {[object, ...unknown[]]} Inputs
 * @template Result
 * @param {(...inputs: Inputs) => Result} compute
 * @returns {(...inputs: Inputs) => Result}
 */
export function remembered(compute) {
  /** @type {WeakMap<object, {inputs: Inputs, result: Result}>} */
  const last = new WeakMap();
  return (...inputs) => {
    let known = last.get(inputs[0]);
    if (!known?.inputs.every((input, at) => input === inputs[at])) {
      known = { inputs, result: compute(...inputs) };
      last.set(inputs[0], known);
    }
    return known.result;
  };
}
