// Makes the page ready for paper, and puts it back afterwards.

import { findAll } from "../dom.js";
import { update } from "../state.js";

/** `show` must draw the state at once, since no frame passes before printing. @param {() => void} show */
export function wirePrinting(show) {
  addEventListener("beforeprint", () => {
    const closed = findAll("section:not(#maps) details:not([open])");
    /** @param {boolean} isPrinting */
    const set = (isPrinting) => {
      for (const details of closed) details.toggleAttribute("open", isPrinting);
      update({ isPrinting });
      show();
    };
    set(true);
    addEventListener("afterprint", () => set(false), { once: true });
  });
}
