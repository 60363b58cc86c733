// The maps side by side, and the one row that the reader follows through them.

import { ScatterPlot } from "./scatter.js";

/** How near a pointer must be to a dot to name it, in pixels. */
const HOVER_RADIUS = 12;
/** How far a pointer moves before a click is a drag, in pixels. */
const DRAG_THRESHOLD = 4;
/** A list of row ids is cut short after this many. */
const MAX_LISTED = 10;
/** A gallery of up to this many maps opens with the size set to large. */
const MAX_LARGE_MAPS = 4;

const byId = (id) => document.getElementById(id);

export class Gallery {
  constructor(data) {
    this.data = data;
    this.state = { colouring: data.colourings[0], zoom: 1, chosen: null };
    const canvases = document.querySelectorAll("#gallery canvas");
    this.plots = data.maps.map((map, at) => new ScatterPlot(canvases[at], map, data));
    this.stale = new Set(this.plots);
    this.visible = new Set();

    const plotOf = (entry) => this.plots.find((plot) => plot.canvas === entry.target);
    const onIntersection = (entries) => {
      for (const entry of entries) this.visible[entry.isIntersecting ? "add" : "delete"](plotOf(entry));
      this.#redraw([]);
    };
    this.observers = [
      new IntersectionObserver(onIntersection, { rootMargin: "300px" }),
      new ResizeObserver((entries) => this.#redraw(entries.map(plotOf))),
    ];
    for (const plot of this.plots) {
      for (const observer of this.observers) observer.observe(plot.canvas);
      this.#wirePointer(plot);
    }
    this.#wireControls();
    window.onbeforeprint = () => {
      for (const plot of this.stale) plot.draw(this.state, this.#neighbours(plot.map), false);
    };
  }

  close() {
    window.onbeforeprint = null;
    for (const observer of this.observers) observer.disconnect();
    this.visible.clear();
  }

  /** Marks `plots` as stale, and redraws the visible stale ones, about 12 ms at a time so that input is not blocked. */
  #redraw(plots) {
    for (const plot of plots) this.stale.add(plot);
    this.frame ??= requestAnimationFrame((start) => {
      this.frame = null;
      for (const plot of this.visible) {
        if (!this.stale.delete(plot)) continue;
        plot.draw(this.state, this.#neighbours(plot.map), plot === this.turning);
        if (performance.now() - start > 12) return this.#redraw([]);
      }
    });
  }

  #set(change) {
    Object.assign(this.state, change);
    this.#redraw(this.plots);
  }

  #wireControls() {
    const on = (id, event, act) => byId(id).addEventListener(event, ({ target }) => act(target.value));
    on("colouring", "change", (at) => this.#set({ colouring: this.data.colourings[at] }));
    on("zoom", "input", (power) => this.#set({ zoom: 2 ** power }));
    const resize = (size) => byId("gallery").classList.toggle("large", size === "1");
    on("size", "change", resize);
    byId("size").selectedIndex = Number(this.plots.length <= MAX_LARGE_MAPS);
    resize(byId("size").value);
    on("shown", "change", (shown) => {
      document.querySelectorAll("#gallery .group").forEach((group, at) => {
        group.hidden = shown !== "0" && Number(shown) !== at + 1;
      });
    });
    on("search", "input", (text) => this.#search(text));
    on("clear", "click", () => {
      byId("search").value = "";
      this.#choose(null);
    });
  }

  #wirePointer(plot) {
    const { canvas } = plot;
    let last = null;
    canvas.addEventListener("pointerdown", (event) => {
      last = event;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!last || !plot.is3d) return this.#showTooltip(event, plot.nearest(event, this.data.drawn));
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (!this.turning && Math.hypot(right, down) < DRAG_THRESHOLD) return;
      [this.turning, last, byId("tip").hidden] = [plot, event, true];
      plot.turn(right, down);
      this.#redraw([plot]);
    });
    canvas.addEventListener("pointerup", (event) => {
      const { point, distance } = plot.nearest(event, this.data.examined);
      if (last && !this.turning && distance < Infinity) this.#chooseInPlace(point, canvas);
    });
    canvas.addEventListener("lostpointercapture", () => {
      [this.turning, last] = [null, null];
      this.#redraw([plot]);
    });
    canvas.addEventListener("pointerleave", () => this.#showTooltip(null, { distance: Infinity }));
  }

  #title(point) {
    const { ids, classes, classOf } = this.data;
    return `Row ${ids[point]}${classes.length > 0 ? ` (${classes[classOf[point]]})` : ""}`;
  }

  #showTooltip(pointer, { point, distance }) {
    const tip = byId("tip");
    tip.hidden = distance > HOVER_RADIUS;
    if (tip.hidden) return;
    tip.textContent = this.#title(point);
    const left = Math.min(pointer.clientX + 12, document.documentElement.clientWidth - tip.offsetWidth - 4);
    tip.style.translate = `${left}px ${pointer.clientY + 16}px`;
  }

  #search(text) {
    const { ids, rows } = this.data;
    const wanted = text.trim().toLowerCase();
    const alike = ids.filter((id) => wanted && id.toLowerCase().includes(wanted));
    byId("ids").replaceChildren(...alike.slice(0, MAX_LISTED).map((id) => new Option("", id)));
    const point = ids.indexOf(alike.includes(text) ? text : alike.find((id) => id.toLowerCase() === wanted));
    const missing = `No row ${ids.length < rows ? "in the sample " : ""}has the id “${text}”.`;
    this.#choose(point < 0 ? null : point, wanted && point < 0 ? missing : "");
  }

  /** The chosen point's neighbours in a map, by kind. A lost one has its rank in the map, an impostor in the data. */
  #neighbours(map) {
    const { k, examined, neighbors } = this.data;
    const { chosen } = this.state;
    if (chosen === null || chosen >= examined) return null;
    const links = (points, ranks) =>
      points.slice(chosen * k, (chosen + 1) * k).map((point, at) => ({ point, rank: ranks[chosen * k + at] }));
    const inData = links(neighbors, map.mapRanks);
    return {
      kept: inData.filter(({ rank }) => rank <= k),
      lost: inData.filter(({ rank }) => rank > k),
      impostor: links(map.neighbors, map.dataRanks).filter(({ rank }) => rank > k),
    };
  }

  /** Chooses a point, and scrolls so that the text which appears does not move the clicked map. */
  #chooseInPlace(point, canvas) {
    const before = canvas.getBoundingClientRect().top;
    byId("search").value = this.data.ids[point];
    this.#choose(point);
    scrollBy(0, canvas.getBoundingClientRect().top - before);
  }

  #choose(chosen, message = "") {
    this.#set({ chosen });
    const { ids, k, examined, neighbors } = this.data;
    const list = (texts) =>
      texts.slice(0, MAX_LISTED).join(", ") +
      (texts.length > MAX_LISTED ? ` and ${texts.length - MAX_LISTED} more` : "");
    const isExamined = chosen !== null && chosen < examined;
    let summary = message;
    if (isExamined) {
      const nearest = neighbors.slice(chosen * k, (chosen + 1) * k).map((point) => ids[point]);
      summary = `${this.#title(chosen)} is ringed. Its nearest neighbours in the data are ${list(nearest)}.`;
    } else if (chosen !== null) {
      summary = `${this.#title(chosen)} is ringed. It is not in the sample whose neighbours were examined.`;
    }
    byId("chosen").hidden = !summary;
    byId("chosen").querySelector("span").textContent = summary;
    byId("chosen").querySelector(".marks").hidden = !isExamined;

    const ranked = (links) => list(links.map(({ point, rank }) => `${ids[point]}\u00a0(${rank})`));
    const line = (className, textContent) => Object.assign(document.createElement("p"), { className, textContent });
    for (const { canvas, map } of this.plots) {
      const found = this.#neighbours(map);
      const lines = found ? [line("kept", `● keeps ${found.kept.length} of ${k}`)] : [];
      if (found?.lost.length > 0) {
        lines.push(line("lost", `■ lost: ${ranked(found.lost)}`));
        lines.push(line("impostor", `▲ impostors: ${ranked(found.impostor)}`));
      }
      canvas.nextElementSibling.replaceChildren(...lines);
    }
  }
}
