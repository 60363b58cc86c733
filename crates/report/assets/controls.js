// The controls outside the gallery: menus of views, sorting, copying, and highlighting a curve.

/** Makes each `data-menu` element within `root` show the view that its menu picks. */
export function wireViewPickers(root) {
  for (const holder of root.querySelectorAll("[data-menu]")) {
    const menu = document.getElementById(holder.dataset.menu);
    const views = holder.querySelectorAll("template");
    const show = () => holder.firstElementChild.replaceChildren(views[menu.selectedIndex].content.cloneNode(true));
    menu.addEventListener("change", show);
    show();
  }
}

export function sortBy(heading) {
  const flipped = { ascending: "descending", descending: "ascending" };
  const order = flipped[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);

  const body = heading.closest("table").tBodies[0];
  const sign = order === "ascending" ? 1 : -1;
  const compare = (...rows) => {
    const [a, b] = rows.map((row) => row.cells[heading.cellIndex]?.dataset ?? {});
    if (heading.cellIndex === 0) return sign * a.name.localeCompare(b.name);
    // Rows without a score go last, whichever way the rest run.
    return a.value && b.value ? sign * (a.value - b.value) : !a.value - !b.value;
  };
  body.append(...[...body.rows].sort(compare));
}

export async function copy(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  button.addEventListener("blur", () => button.replaceChildren("Copy"), { once: true });
}

/** Fades the curves of every method but the one that `target` belongs to. */
export function highlightCurve(target) {
  for (const faded of document.querySelectorAll(".faded")) faded.classList.remove("faded");
  const picked = target.closest("[data-method]");
  for (const curve of picked?.closest(".part, section").querySelectorAll("[data-method]") ?? []) {
    curve.classList.toggle("faded", curve.dataset.method !== picked.dataset.method);
  }
}
