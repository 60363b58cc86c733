// The viewer of one data set's maps: wires its parts, and shows them the scene.

import { find, findAll } from "../dom.js";
import { update } from "../state.js";
import { showFindings, wireFindings } from "./findings.js";
import { wireGestures } from "./gestures.js";
import { CLOSING, showInspector } from "./inspector.js";
import { showLegend, wireLegend } from "./legend.js";
import { Pane } from "./pane.js";
import { sceneOf } from "./scene.js";
import { Thumbnails } from "./thumbnails.js";
import { showToolbar, wireToolbar } from "./toolbar.js";

export class Viewer {
  #lifetime = new AbortController();
  #resizing = new ResizeObserver(() => update({}));

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.panes = findAll("#panes figure").map((figure, at) => new Pane(figure, at === 0 ? "view" : "besideView"));
    this.thumbnails = new Thumbnails(data);
    for (const pane of this.panes) {
      wireGestures(pane);
      this.#resizing.observe(pane.surface);
    }
    const { signal } = this.#lifetime;
    wireToolbar(data);
    wireLegend(data);
    wireFindings(data, signal);
    for (const [id, change] of Object.entries(CLOSING)) {
      find(`#${id} .close`).addEventListener("click", () => update(change));
    }
    const clear = { ...CLOSING.row, ...CLOSING.selection, finding: 0, isLassoing: false };
    find("#top").addEventListener("keydown", ({ key }) => key === "Escape" && update(clear), { signal });
  }

  show() {
    const scene = sceneOf(this.data);
    showToolbar(scene);
    showLegend(scene);
    showFindings();
    showInspector(scene);
    // All that changes a pane's size comes before it is painted.
    this.panes[1].figure.hidden = scene.maps.length < 2;
    for (const [at, map] of scene.maps.entries()) this.panes[at].show(scene, map);
    this.thumbnails.show(scene);
  }

  close() {
    this.#lifetime.abort();
    this.#resizing.disconnect();
    this.thumbnails.observer.disconnect();
  }
}
