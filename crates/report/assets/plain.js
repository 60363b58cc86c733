// A page without maps: it follows the system's theme, and has buttons that copy.

import { wireCopying } from "./sections/copy.js";

document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
wireCopying();
