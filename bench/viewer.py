"""The report's page in headless Chromium: its size, how soon the map appears, and the time of a frame."""

import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import WORK, Row, clusters, dimloss, saved
from playwright.sync_api import sync_playwright

SHOWN = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    while (document.querySelector("main")?.ariaBusy !== "false") await frame();
    await frame();
    await frame();
}"""
# Sends the map one event in each frame, and returns the seconds from each frame to the next.
FRAME_SECONDS = """async (kind) => {
    const surface = document.querySelector(".surface");
    const {left, top, width, height} = surface.getBoundingClientRect();
    const place = {clientX: left + width / 2, clientY: top + height / 2};
    const times = [];
    for (let step = 0; step <= 120; step++) {
        const isOutward = step % 40 < 20;
        surface.dispatchEvent(kind === "zoom"
            ? new WheelEvent("wheel", {...place, deltaY: isOutward ? -50 : 50})
            : new KeyboardEvent("keydown", {key: step % 8 < 4 ? "ArrowLeft" : "ArrowRight"}));
        await new Promise(requestAnimationFrame);
        times.push(performance.now() / 1000);
    }
    return times.slice(1).map((time, at) => time - times[at]);
}"""


def timings(page_file: Path) -> tuple[float, dict[str, list[float]]]:
    """The seconds until the map is on the screen, and those of each frame of a pan and of a zoom."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        start = time.perf_counter()
        page.goto(page_file.as_uri(), wait_until="commit")
        page.evaluate(SHOWN)
        appearing = time.perf_counter() - start
        return appearing, {kind: page.evaluate(FRAME_SECONDS, kind) for kind in ("pan", "zoom")}


def page(rows: int = 100_000) -> Iterator[Row]:
    """As many maps as a comparison of thirteen methods draws."""
    x, _ = clusters(rows, 20)
    rng = np.random.default_rng(0)
    maps = [saved(f"map{at}", x @ rng.normal(size=(20, 2 + at % 2))) for at in range(26)]
    ours = dimloss("score", saved("x", x), *maps, "--measures", "q_nx", "--report", "page.html", runs=1)
    appearing, frames = timings(WORK / "page.html")
    size = f"the page is {(WORK / 'page.html').stat().st_size / 1e6:.1f} MB"
    work = f"the page of 26 maps, n = {rows:,}"
    yield Row(f"{work}: the map appears", replace(ours, seconds=appearing), target="3 s; a page of 10 MB", check=size)
    for kind, seconds in frames.items():
        median = replace(ours, seconds=float(np.median(seconds)))
        slow = f"19 frames in 20 take under {np.quantile(seconds, 0.95):.3f} s"
        yield Row(f"{work}: a frame of a {kind}", median, target="0.05 s", check=slow)
