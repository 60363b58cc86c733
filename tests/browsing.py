"""Opens the report in a browser, and makes the table that the browser tests share."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

K = 7
MARKUP = "</script><img src=x onerror=alert(1)>&amp;\"'<!--"
FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

expect.set_options(timeout=60_000)


def program(variable, *names):
    found = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
    assert found, f"these tests need {names[0]}: run scripts/check, or set {variable}"
    return found


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright):
    """One tab for all the tests of a file, since opening a tab costs more than most tests."""
    browser = playwright.chromium.launch(executable_path=program("CHROMIUM", "chromium"))
    context = browser.new_context(offline=True, has_touch=True, permissions=["clipboard-read", "clipboard-write"])
    return Tab(context.new_page())


class Tab:
    """A page that notes whatever it logs, and whatever it asks for besides its own file."""

    def __init__(self, page):
        self.page, self.faults = page, []
        page.set_default_timeout(60_000)
        for event in ["console", "pageerror", "dialog"]:
            page.on(event, lambda fault: self.faults.append(str(fault)))
        page.on("request", lambda request: request.is_navigation_request() or self.faults.append(request.url))

    def visit(self, path, view="", width=1280):
        self.page.goto("about:blank")
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.goto(Path(path).resolve().as_uri() + view)
        settle(self.page)
        return self.page


@pytest.fixture
def visit(chromium):
    chromium.faults.clear()
    yield chromium.visit
    assert chromium.faults == []


def settle(page):
    """Waits until the page shows its state."""
    page.evaluate(FRAMES)
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#failure")).to_be_hidden()


def write_table(name, seed=0, rows=90):
    values = np.random.default_rng(seed).normal(size=(rows, 5)) + np.arange(rows)[:, None] % 3
    table = pd.DataFrame(values, columns=list("abcde"))
    table.insert(0, "id", [f"r{row}" for row in range(rows)])
    table["class"] = [["oak", "elm", "ash"][row % 3] for row in range(rows)]
    table.to_csv(name, index=False)
    return table


def ranks(points):
    distances = np.linalg.norm(points[:, None] - points[None], axis=2)
    return distances.argsort(1).argsort(1)


def stored_map(method, dims, folder="."):
    return pd.read_csv(Path(folder, f"out/maps/table-{method}-{dims}d.csv")).filter(like="dim").to_numpy()
