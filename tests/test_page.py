"""The report's page, driven in headless Chromium. NumPy supplies what it should show."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

K = 7
COMPARE = "compare table.csv --methods pca,lda,isomap,cca --dims 2..4 --repeats 2 -o out"
MARKUP = "</script><img src=x onerror=alert(1)>&amp;\"'<!--"
DRAWN = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
# It reads a copy, since Chromium warns of a canvas that is read again and again.
INKED = """(canvas) => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    copy.drawImage(canvas, 0, 0);
    return new Set(copy.getImageData(0, 0, canvas.width, canvas.height).data).size > 9;
}"""

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "these tests need Chromium: run scripts/check, or set CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it logged nothing and asked for nothing but itself."""
    faults = []
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(60_000)

    def open_page(path, width=1280):
        page, address = context.new_page(), Path(path).resolve().as_uri()
        page.set_viewport_size({"width": width, "height": 900})
        for event in ["console", "pageerror", "dialog"]:
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        settle(page)
        return page

    yield open_page
    context.close()
    assert faults == []


def settle(page):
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


def stored_map(method, dims):
    return pd.read_csv(f"out/maps/table-{method}-{dims}d.csv").filter(like="dim").to_numpy()


def until(page, holds):
    """Waits for frames, not for a time."""
    for _ in range(600):
        page.evaluate(DRAWN)
        if holds():
            return
    raise AssertionError("the page did not change")


def canvas_of(page, name):
    canvas = page.get_by_role("img", name=name, exact=True)
    canvas.evaluate("(canvas) => canvas.scrollIntoView({block: 'center'})")
    until(page, lambda: canvas.evaluate(INKED))
    return canvas


def changes(page, canvas, act):
    before = canvas.evaluate("(canvas) => canvas.toDataURL()")
    act()
    canvas.scroll_into_view_if_needed()
    until(page, lambda: canvas.evaluate("(canvas) => canvas.toDataURL()") != before)


@pytest.fixture
def table(dimloss):
    return write_table("table.csv")


@pytest.fixture
def page(dimloss, table, visit):
    dimloss(COMPARE)
    return visit("out/report.html")


def test_the_verdict_is_true_and_its_command_makes_the_map(dimloss, table, visit):
    dimloss("compare table.csv --methods pca,isomap,lda --dims 2,5 -o out")
    page, near = visit("out/report.html"), ranks(table[list("abcde")].to_numpy()) <= K
    kept = {name: ((near & (ranks(stored_map(name, 2)) <= K)).sum(1) - 1).mean() / K for name in ["pca", "isomap"]}
    best = max(kept, key=kept.get)
    advice = page.locator(".advice").first
    expect(advice).to_contain_text(re.compile(f"To look at: {best}[., ]"))
    expect(advice).to_contain_text(f"keeps {kept[best]:.0%} of a row's 7 nearest neighbours")
    expect(page.locator("#verdict")).to_contain_text(": pca in 5 dimensions")
    expect(page.locator("#verdict .warning")).to_contain_text("leaves out lda")
    advice.get_by_role("button", name="Copy").click()
    expect(advice.get_by_role("button")).to_have_text("Copied")
    dimloss(page.evaluate("navigator.clipboard.readText()").removeprefix("dimloss "))
    assert Path(f"table-{best}-2d.csv").read_text() == Path(f"out/maps/table-{best}-2d.csv").read_text()
    expect(page.locator("#paragraph")).to_contain_text("isomap (Tenenbaum, de Silva & Langford 2000)")


def test_a_tuned_method_is_said_to_be(dimloss, table, visit):
    dimloss("compare table.csv --methods isomap --dims 2 --tune 3 -o out")
    page = visit("out/report.html")
    expect(page.locator(".advice").first).to_contain_text("optimised for this measure")
    expect(page.locator(".scores")).to_contain_text("optimised for q_nx")
    expect(page.locator("#paragraph")).to_contain_text("tuned for q_nx at the lowest dimension, in up to 3 trials")


def test_the_curves_follow_the_measure_and_one_can_be_picked_out(page):
    chart = page.locator("#curves .wide")
    for mark in ["neighbours kept (q_nx)", "loss budget", "intrinsic dimension", "chance", "A band spans"]:
        expect(chart).to_contain_text(mark)
    page.select_option("#measure", label="distances (spearman_rho)")
    expect(chart).to_contain_text("(1 + spearman_rho) / 2")
    chart.locator("[data-method=isomap] text").hover()
    faded = chart.locator(".faded").evaluate_all("(all) => all.map((one) => one.dataset.method)")
    assert set(faded) == {"pca", "lda", "cca"}


def test_the_table_shows_the_scores_of_a_dimension_and_sorts(page):
    scores = pd.read_csv("out/scores.csv").query("dims == 3").pivot_table("value", "method", "measure")
    page.select_option("#dims", label="3")
    rows = page.locator(".scores tbody tr")

    def order():
        return rows.locator("th").evaluate_all("(all) => all.map((one) => one.dataset.name)")

    assert order() == list(scores["q_nx"].sort_values(ascending=False).index)
    for row, method in zip(rows.all(), order(), strict=True):
        expect(row.locator("td").first).to_contain_text(f"{scores.loc[method, 'q_nx']:.3f}")
    rising = list(scores["scale_normalized_stress"].sort_values().index)
    for expected in [rising, rising[::-1]]:
        page.get_by_role("button", name="scale_normalized_stress").click()
        assert order() == expected
    page.get_by_role("button", name="method", exact=True).click()
    assert order() == sorted(scores.index)


def test_a_mirrored_map_is_tied_and_a_shuffled_one_is_not(dimloss, table, visit):
    points = table[["a", "b"]].to_numpy()
    for name, values in [("plain", points), ("mirrored", -points), ("shuffled", points[::-1])]:
        np.save(name, values)
    dimloss("score table.csv plain.npy mirrored.npy shuffled.npy --measures q_nx --report page.html")
    page = visit("page.html")
    expect(page.locator("#verdict")).to_contain_text(", tied with mirrored.")
    assert page.locator(".scores tbody td").evaluate_all("(all) => all.map((one) => one.className)") == [
        "best",
        "tied",
        "",
    ]
    assert Path("page-figures/table-2d-shepard.svg").exists()


def test_a_row_is_followed_through_every_map(page, table):
    in_data, row = ranks(table[list("abcde")].to_numpy())[17], 17
    changes(page, canvas_of(page, "pca in 2-D"), lambda: page.fill("#search", "R17"))
    nearest = np.argsort(in_data)[1 : K + 1]
    expect(page.locator("#chosen")).to_contain_text(", ".join(f"r{other}" for other in nearest))
    for method, dims in [("pca", 2), ("cca", 2), ("isomap", 3), ("lda", 3)]:
        in_map = ranks(stored_map(method, dims))[row]
        lost = [(f"r{other}", str(in_map[other])) for other in nearest if in_map[other] > K]
        impostors = [(f"r{other}", str(in_data[other])) for other in np.argsort(in_map)[: K + 1] if in_data[other] > K]
        account = page.locator(f"canvas[aria-label='{method} in {dims}-D'] + .neighbours").inner_text()
        assert f"keeps {K - len(lost)} of {K}" in account
        assert re.findall(r"(r\d+)\s\((\d+)\)", account) == lost + impostors
    page.click("#clear")
    expect(page.locator(".neighbours p")).to_have_count(0)
    page.fill("#search", "nobody")
    expect(page.locator("#chosen")).to_contain_text("No row has the id “nobody”")


def test_a_dot_lies_where_equal_axes_put_it_and_names_its_row(page, table):
    points, canvas = stored_map("pca", 2), canvas_of(page, "pca in 2-D")
    shares = (points - (points.min(0) + points.max(0)) / 2) / np.ptp(points, axis=0).max()
    for row in [points[:, 0].argmin(), points[:, 1].argmax()]:
        x, y = canvas.bounding_box()["width"] * (0.5 + 0.94 * shares[row] * [1, -1])
        canvas.hover(position={"x": x, "y": y})
        expect(page.locator("#tip")).to_have_text(f"Row r{row} ({table['class'][row]})")
    canvas.click(position={"x": x, "y": y})
    expect(page.locator("#search")).to_have_value(f"r{row}")


def test_each_control_of_the_maps_changes_them(page):
    canvas = canvas_of(page, "pca in 2-D")
    for colouring, key in [("each row's quality", "are kept"), ("kind of error (CheckViz)", "false neighbours")]:
        changes(page, canvas, lambda label=colouring: page.select_option("#colouring", label=label))
        expect(page.locator("[data-menu=colouring] .wide")).to_contain_text(key)
    changes(page, canvas, lambda: page.fill("#zoom", "2"))
    changes(page, canvas, lambda: page.select_option("#size", label="large"))
    page.select_option("#shown", label="3-D maps")
    expect(canvas).to_be_hidden()
    solid = canvas_of(page, "pca in 3-D")
    changes(page, solid, lambda: solid.drag_to(solid, target_position={"x": 30, "y": 200}))
    expect(page.locator("#chosen")).to_be_hidden()


def test_the_chosen_map_has_its_classes_quality(page, table):
    near = ranks(table[list("abcde")].to_numpy()) <= K
    for method, dims in [("isomap", 2), ("pca", 3)]:
        page.select_option("#map", label=f"{method} in {dims}-D")
        kept = (
            pd.Series(((near & (ranks(stored_map(method, dims)) <= K)).sum(1) - 1) / K).groupby(table["class"]).mean()
        )
        panels = page.locator("#faults figure svg")
        expect(panels).to_have_count(4)
        expect(panels.last).to_contain_text("".join(f"{name}{share:.0%} (30 rows)" for name, share in kept.items()))


@pytest.mark.parametrize("width", [1280, 360])
def test_a_study_shows_each_data_set_and_fits_the_window(dimloss, visit, width):
    for seed, name in enumerate(["first", "second"]):
        write_table(f"{name}.csv", seed, rows=40 + 10 * seed)
    dimloss("compare first.csv second.csv --methods pca,isomap,lle,sammon --dims 2..5 -o out")
    page = visit("out/report.html", width)
    analysis = json.loads(Path("out/results.json").read_text())["analysis"]
    expect(page.locator(".advice").first).to_contain_text(
        f"{analysis['guarded']['ranking'][0]['method']} loses the least"
    )
    expect(page.locator("#study .part")).to_have_count(12)
    page.select_option("#dataset", label="second")
    expect(page.locator("#study")).to_contain_text("The curves of second")
    expect(page.locator("[data-verdict]:visible")).to_contain_text("50 rows")
    canvas_of(page, "pca in 2-D")
    page.get_by_role("button", name="first").click()
    expect(page.locator("#record")).to_contain_text("How first was read")
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_markup_in_names_stays_text(dimloss, table, visit):
    table["id"], table["class"] = table["id"] + MARKUP, table["class"] + MARKUP
    table.to_csv("<b>&.csv", index=False)
    np.save("map", table[["a", "b"]].to_numpy())
    dimloss(["compare", "<b>&.csv", "--methods", "pca", "--dims", "2", "--map", f"{MARKUP.replace('=', ' ')}=map.npy"])
    page = visit("dimloss-out/report.html")
    expect(page.locator("h1")).to_have_text("<b>&")
    page.fill("#search", f"r4{MARKUP}")
    expect(page.locator("#chosen")).to_contain_text(f"Row r4{MARKUP} (elm{MARKUP})")
    expect(page.locator(".scores")).to_contain_text(MARKUP.replace("=", " "))
    expect(page.locator("img")).to_have_count(0)


def test_a_large_table_is_sampled_and_says_so(dimloss, visit):
    values = np.random.default_rng(0).normal(size=(100_500, 3))
    np.save("large", values)
    np.save("flat", values[:, :2])
    dimloss("score large.npy flat.npy --measures q_nx --sample 200 --report large.html")
    page = visit("large.html")
    expect(page.locator("#maps .warning")).to_contain_text("sample of 100,000 of the 100,500 rows is drawn")
    expect(page.locator("#verdict")).to_contain_text("estimated from a sample")
    canvas_of(page, "flat in 2-D").click()
    row = int(page.input_value("#search")) - 1
    nearest = np.linalg.norm(values - values[row], axis=1).argsort()[1 : K + 1] + 1
    expect(page.locator("#chosen")).to_contain_text(", ".join(map(str, nearest)))


@pytest.mark.parametrize(
    "options",
    ["--dims 1", "--dims 4", "--methods isomap --metric manhattan -k 3", "--measures all", "--holdout 0.34 -k 2"],
)
def test_an_odd_comparison_of_a_tiny_table_still_has_a_page(dimloss, visit, options):
    write_table("tiny.csv", rows=6)
    dimloss(f"compare tiny.csv {options}" + ("" if "--methods" in options else " --methods pca,tsne"))
    text = visit("dimloss-out/report.html").locator("main").inner_text()
    assert re.search(r"Best \d-D map", text)
    assert not re.search(r"\b(NaN|inf|null)\b", text)


def test_the_verdict_names_the_methods_that_were_too_slow(dimloss, visit):
    np.save("long", np.random.default_rng(0).normal(size=(2100, 3)))
    dimloss("compare long.npy --dims 2 --measures q_nx")
    expect(visit("dimloss-out/report.html").locator("#verdict")).to_contain_text("too slow for 2100 rows: rankmap")


def test_the_verdict_names_the_class_that_a_map_treats_worst(dimloss, visit):
    values = np.random.default_rng(0).normal(size=(80, 6)) + np.repeat([[0], [50]], 40, axis=0)
    values[:40, 2:] = 0
    pd.DataFrame(values).add_prefix("x").assign(label=np.repeat(["flat", "round"], 40)).to_csv("two.csv", index=False)
    np.save("first", values[:, :2])
    dimloss("score two.csv first.npy --report two.html")
    expect(visit("two.html").locator("#verdict")).to_contain_text(re.compile(r"fewest.*“round”.*“flat” \(100%\)"))


def test_printing_draws_the_maps_that_were_out_of_sight(page):
    canvases = page.locator("#gallery canvas").all()
    assert not canvases[-1].evaluate(INKED)
    page.pdf()
    assert all(canvas.evaluate(INKED) for canvas in canvases if canvas.is_visible())
