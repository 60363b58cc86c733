// The page's one tooltip.

import { find } from "./dom.js";

/** @param {MouseEvent} pointer @param {(Node | string)[]} content */
export function showTooltip({ clientX, clientY }, content) {
  const tip = find("#tip");
  tip.replaceChildren(...content);
  tip.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const left = clientX + 14 + tip.offsetWidth < clientWidth ? clientX + 14 : clientX - 14 - tip.offsetWidth;
  const top = Math.min(clientY + 14, clientHeight - tip.offsetHeight - 4);
  tip.style.translate = `${Math.max(left, 4)}px ${top}px`;
}

export function hideTooltip() {
  find("#tip").hidden = true;
}
