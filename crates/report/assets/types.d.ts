// The shapes that the modules share. `src/page/viewer/` writes those of the payload.
// A point is an index into a map's coordinates. Points are shuffled, so the first few are a fair sample.

type Whole = Uint8Array | Uint16Array | Uint32Array;
type Theme = "light" | "dark";
type Pair = [number, number];

interface Payload {
  /** The HTML for each element that has a `data-slot` attribute. */
  slots: Record<string, string>;
  viewer: Data;
}

/** One data set's maps, and what is known of their points. */
interface Data {
  name: string;
  k: number;
  rows: number;
  /** How many of the first points have their neighbours listed. */
  examined: number;
  /** The points' ids, in the order of the file. */
  ids: string[];
  /** Each point's index in `ids`. */
  fileOrder: Whole;
  /** For each examined point, its k nearest points in the data. */
  neighbors: Whole;
  /** The yaw and pitch from which a 3-D map is first seen. */
  angles: Pair;
  /** The title of the map that is shown first. */
  recommended: string;
  maps: DrawnMap[];
  colourings: Colouring[];
  findings: Finding[];
}

interface DrawnMap {
  title: string;
  dims: number;
  caption: string;
  /** How many of the first points are drawn. */
  drawn: number;
  /** Each point's place on each axis, from 1 to 65,535, or 0 if the page does not hold it. */
  axes: Whole[];
  /** For each examined point, its k nearest points in the map. */
  neighbors: Whole;
  /** The rank in the data of each of this map's `neighbors`. */
  dataRanks: Whole;
  /** The rank in the map of each of the data's `neighbors`. */
  mapRanks: Whole;
  /** By a colouring's id, the codes that hold for this map alone. */
  codes: Record<string, Whole>;
}

/** A way to colour points. A point's code indexes the names and palettes, whose last entry is for the unknown. */
interface Colouring {
  id: string;
  title: string;
  names: string[];
  /** What is written on the map for each code. Empty if nothing is. */
  tags: string[];
  /** Colours as 0xRRGGBB. */
  palettes: Record<Theme, number[]>;
  /** The codes for any map that has none of its own. */
  codes: Whole;
  /** Whether it shows a column that the user asked for, other than the label. */
  isColumn: boolean;
  /** Each point's value, for a column of numbers. */
  values: (number | null)[] | null;
}

/** What a finding of the audit is about: some codes of a colouring, or some points. */
interface Finding {
  map: string;
  by: string;
  codes: number[];
  points: number[];
  /** Whether the codes are islands that the data joins. */
  joined: boolean;
  /** The colouring that shows it best, if that matters. */
  colouring: string | null;
}

/** The points that a lasso or the legend picked. */
interface Selected {
  /** 1 for each point that belongs, drawn or not. */
  holds: Uint8Array;
  /** How many of the first points could be picked. */
  among: number;
  /** Whether it is known for every listed neighbour if it belongs. */
  coversNeighbors: boolean;
  /** How it was picked, as in "by lasso in pca in 2-D". */
  origin: string;
}

/** The state, with its names looked up in the data. */
interface Scene {
  data: Data;
  /** The map of each pane. */
  maps: DrawnMap[];
  colouring: Colouring;
  theme: Theme;
  /** The point that is followed. */
  followed: number | null;
  selection: Selected | null;
  finding: Finding | null;
  /** 1 for each point that stands out while the others fade. */
  lit: Uint8Array | null;
}

interface Camera {
  centre: number[];
  zoom: number;
  yaw: number;
  pitch: number;
}

/** A map as a camera sees it. Lengths are in CSS pixels. */
interface Frame {
  map: DrawnMap;
  camera: Camera;
  width: number;
  height: number;
  /** Pixels to one unit of the map. */
  scale: number;
  /** Each point's place, or NaN. */
  x: Float32Array;
  y: Float32Array;
}

/** Dots that are painted together, the first of them on top. */
interface Layer {
  points: Uint32Array;
  /** Each dot's colour, as the bytes of red, green, blue and 255. */
  colours: Uint32Array;
  /** In the canvas's own pixels. */
  radius: number;
}

/** All that a painter needs. */
interface Picture {
  frame: Frame;
  /** The canvas's pixels to one CSS pixel. */
  ratio: number;
  background: number;
  opacity: number;
  /** From the bottom up. */
  layers: Layer[];
}
