"""The report's viewer, driven by pointer, wheel, touch and keys. NumPy supplies what it should show."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import MARKUP, K, Tab, program, ranks, settle, stored_map, write_table
from playwright.sync_api import expect

PCA = "#map=pca+in+2-D"
# It reads a copy, since Chromium warns of a canvas that is read again and again.
COLOURS_AT = """(canvas, places) => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', {willReadFrequently: true});
    copy.drawImage(canvas, 0, 0);
    const {left, top} = canvas.getBoundingClientRect();
    return places.map(([x, y]) => [...copy.getImageData(x - left, y - top, 1, 1).data].slice(0, 3));
}"""
# Has the browser's software renderer pass for a graphics card, and counts the points that it draws.
AS_GRAPHICS_CARD = """
    const [canvas, gl] = [HTMLCanvasElement.prototype, WebGLRenderingContext.prototype];
    const [{getContext}, {getParameter, drawArrays}] = [canvas, gl];
    canvas.getContext = function (kind, options) {
        return getContext.call(this, kind, {...options, failIfMajorPerformanceCaveat: false});
    };
    gl.getParameter = function (name) { return name === this.RENDERER ? 'a card' : getParameter.call(this, name); };
    gl.drawArrays = function (...given) {
        [window.card, window.pointsDrawn] = [this, (window.pointsDrawn ?? 0) + given[2]];
        drawArrays.apply(this, given);
    };
"""


@pytest.fixture(scope="module")
def folder(run_once):
    write_table(run_once.folder / "table.csv")
    run_once("compare table.csv --methods pca,cca --dims 2,3 --measures q_nx -o out")
    return run_once.folder


@pytest.fixture(scope="module")
def table(folder):
    return pd.read_csv(folder / "table.csv")


@pytest.fixture(scope="module")
def in_data(table):
    return ranks(table[list("abcde")].to_numpy())


@pytest.fixture
def page(folder, visit):
    return visit(folder / "out/report.html", PCA)


@pytest.fixture
def points(folder):
    return stored_map("pca", 2, folder)


def surface(page):
    return page.get_by_role("application").first


def middle(page):
    box = surface(page).bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def places(page, points):
    """Where a whole map's points lie in the window, at equal aspect and filling nine tenths of the frame."""
    box = surface(page).bounding_box()
    scale = 0.9 * min([box["width"], box["height"]] / np.ptp(points, axis=0))
    return middle(page) + scale * (points - (points.min(0) + points.max(0)) / 2) * [1, -1]


def colours_at(page, spots):
    settle(page)
    return np.array(page.locator("#panes canvas").first.evaluate(COLOURS_AT, np.asarray(spots).tolist()))


def are_inked(page, spots):
    return bool((colours_at(page, spots).min(1) < 240).all())


def loneliest(spots):
    return np.sort(np.linalg.norm(spots[:, None] - spots, axis=2), axis=1)[:, 1].argmax()


def ring(page):
    """Where the followed row is ringed."""
    settle(page)
    box = page.locator(".marks .ring").last.evaluate("(ring) => ring.getBoundingClientRect().toJSON()")
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag(page, path):
    page.mouse.move(*path[0])
    page.mouse.down()
    for place in path[1:]:
        page.mouse.move(*place)
    page.mouse.up()


def lasso_left_half(page, spots):
    """Draws around the dots left of the widest gap near the middle, and returns which those are."""
    box, xs = surface(page).bounding_box(), np.sort(spots[:, 0])[len(spots) // 3 : -len(spots) // 3]
    edge = round(xs[np.diff(xs).argmax() :][:2].mean())
    left, top, bottom = box["x"] + 3, box["y"] + 3, box["y"] + box["height"] - 3
    page.get_by_role("button", name="Lasso").click()
    drag(page, [(left, top), (edge, top), (edge, bottom), (left, bottom)])
    return spots[:, 0] < edge


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save ids").click()
    return Path(download.value.path())


def saved_ids(page):
    return pd.read_csv(saved(page))["id"].tolist()


def test_the_first_screen_has_the_best_map_large_beside_the_verdict(folder, visit, in_data):
    page = visit(folder / "out/report.html")
    best = max(["pca", "cca"], key=lambda name: ((in_data <= K) & (ranks(stored_map(name, 2, folder)) <= K)).sum())
    box = page.get_by_role("application", name=f"{best} in 2-D").bounding_box()
    assert box["width"] * box["height"] > 0.4 * 1280 * 800
    for part in [".claim", "#thumbnails", "#legend", ".toolbar"]:
        expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)


def test_a_comparison_shows_the_audit_of_its_best_map_on_the_first_screen(dimloss, visit):
    x = np.random.default_rng(0).normal(size=(320, 2)) + np.outer(np.arange(320) >= 220, [12, 0])
    np.save("data", x)
    np.save("torn", x + np.outer((np.arange(320) < 220) & (x[:, 1] > 0), [0, 8]))
    dimloss("compare data.npy --methods none --map torn=torn.npy -o out")
    page = visit("out/report.html")
    expect(page.get_by_role("button", name="are one group in the data")).to_be_in_viewport(ratio=0.99)
    assert "group in the data" in page.locator("#colour option").all_text_contents()


def test_every_control_has_a_role_and_a_name(page):
    page.fill("#search", "r17")
    expect(page.get_by_role("status")).to_have_text("Row r17 (ash)")
    tree = page.locator("body").aria_snapshot()
    roles = "button|combobox|searchbox|application|link|img|region|navigation"
    assert re.findall(rf"- (?:{roles})(?: \[.*\])?:?$", tree, re.MULTILINE) == []
    for role, name in [("region", "Followed row"), ("group", "Legend"), ("combobox", "Colour"), ("button", "Zoom in")]:
        expect(page.get_by_role(role, name=name, exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="pca in 2-D", pressed=True)).to_be_visible()
    expect(surface(page)).to_have_accessible_description(re.compile("arrow keys"))


def test_a_click_follows_the_row_that_the_tooltip_names_and_fades_no_other(page, table, points):
    spots = places(page, points)
    row, before = loneliest(spots), colours_at(page, spots)
    assert are_inked(page, spots)
    page.mouse.move(*spots[row])
    expect(page.get_by_role("tooltip")).to_have_text(f"Row r{row} ({table['class'][row]})")
    page.mouse.click(*spots[row])
    expect(page.locator("#row h2")).to_have_text(f"Row r{row} ({table['class'][row]})")
    assert ring(page) == pytest.approx(spots[row], abs=1)
    assert (colours_at(page, spots) == before).all()


def test_every_neighbour_of_a_row_is_named_in_two_panes(dimloss, folder, visit, in_data):
    maps = [str(folder / f"out/maps/table-{name}d.csv") for name in ["pca-2", "cca-3"]]
    dimloss(["score", str(folder / "table.csv"), *maps, "-k", "30", "--measures", "q_nx", "--report", "page.html"])
    page = visit("page.html", "#map=table-pca-2d+in+2-D")
    page.get_by_role("button", name="table-cca-3d in 3-D").click(modifiers=["Shift"])
    expect(page.get_by_role("application")).to_have_count(2)
    page.fill("#search", "R17")
    nearest = np.argsort(in_data[17])[1:31]
    for at, (method, dims) in enumerate([("pca", 2), ("cca", 3)]):
        in_map, card = ranks(stored_map(method, dims, folder))[17], page.locator(".neighbours").nth(at)
        expected = {
            "kept": [f"r{row}" for row in nearest if in_map[row] <= 30],
            "lost": [f"r{row} ({in_map[row]})" for row in nearest if in_map[row] > 30],
            "impostor": [f"r{row} ({in_data[17, row]})" for row in np.argsort(in_map)[1:31] if in_data[17, row] > 30],
        }
        for kind, names in expected.items():
            expect(card.locator(f"[data-kind={kind}] button")).to_have_text(names)
        expect(page.locator("#thumbnails small").nth(at)).to_have_text(f"keeps {len(expected['kept'])} of 30")
    card.get_by_role("button", name=expected["kept"][0], exact=True).click()
    expect(page.locator("#row h2")).to_contain_text(f"Row {expected['kept'][0]} ")


def test_the_wheel_zooms_at_the_pointer_a_drag_pans_and_the_address_keeps_the_view(page, points):
    spots = places(page, points)
    page.fill("#search", "r17")
    pointer = np.round(spots[17] + [20, -10])
    page.mouse.move(*pointer)
    page.mouse.wheel(0, -300)
    expect(page).to_have_url(re.compile("view="))
    zoomed = pointer + 2 * (spots[17] - pointer)
    assert ring(page) == pytest.approx(zoomed, abs=1)
    address = page.url
    drag(page, [pointer, pointer + np.array([30, 40])])
    expect(page).not_to_have_url(address)
    assert ring(page) == pytest.approx(zoomed + np.array([30, 40]), abs=1)
    page.reload()
    expect(page.locator("#row h2")).to_have_text("Row r17 (ash)")
    assert ring(page) == pytest.approx(zoomed + np.array([30, 40]), abs=1)
    page.get_by_role("button", name="Reset").click()
    assert ring(page) == pytest.approx(spots[17], abs=1)
    page.get_by_role("link", name="Scores").click()
    expect(page).to_have_url(re.compile("#scores&map=pca.*row=18"))
    expect(page.locator("#scores h2")).to_be_in_viewport()


def test_an_address_that_fits_nothing_shows_the_default_view(folder, visit):
    page = visit(folder / "out/report.html", "#no&map=gone&view=1_x&row=1e9&picked=99&colour=constructor&lasso=1")
    expect(page.locator("#legend")).to_contain_text("oak")
    expect(page.locator(".card:visible")).to_have_count(0)


def test_the_keyboard_zooms_onto_a_dot_pans_follows_selects_and_clears(page, points):
    spots = places(page, points)
    row = np.linalg.norm(spots - middle(page), axis=1).argmin()
    surface(page).focus()
    for key in "+++++":
        page.keyboard.press(key)
    assert are_inked(page, [middle(page)])
    page.keyboard.press("Enter")
    expect(page.locator("#row h2")).to_contain_text(f"Row r{row} ")
    page.keyboard.press("ArrowRight")
    assert ring(page) == pytest.approx(middle(page) - [48, 0], abs=1)
    page.keyboard.press("0")
    settle(page)
    page.keyboard.press("s")
    expect(page.locator("#selection h2")).to_have_text("90 rows selected")
    page.keyboard.press("Escape")
    expect(page.locator(".card:visible")).to_have_count(0)


def test_a_drag_turns_a_solid_map(folder, visit):
    page = visit(folder / "out/report.html", "#map=pca+in+3-D&row=5")
    before = ring(page)
    drag(page, [middle(page), middle(page) + np.array([120, 0])])
    assert np.linalg.norm(ring(page) - before - [120, 0]) > 10 < np.linalg.norm(ring(page) - before)
    expect(page.locator("#row h2")).to_have_text("Row r4 (elm)")


def test_on_a_phone_a_tap_follows_a_row_and_a_pinch_zooms(folder, visit, points):
    page = visit(folder / "out/report.html", PCA, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    spots, centre = places(page, points), middle(page)
    row = loneliest(spots)
    page.touchscreen.tap(*spots[row])
    expect(page.locator("#row h2")).to_contain_text(f"Row r{row} ")
    session = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)]:
        fingers = [{"x": centre[0] + side * reach, "y": centre[1], "id": side + 1} for side in [-1, 1] if reach]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert ring(page) == pytest.approx(centre + 2 * (spots[row] - centre), abs=2)


def test_a_lasso_tells_its_size_classes_and_neighbours_and_saves_its_ids(page, table, points, in_data):
    spots = places(page, points)
    inside = lasso_left_half(page, spots)
    card = page.get_by_role("region", name="Selection")
    expect(card).to_contain_text(f"{inside.sum()} rows selected")
    held = ((in_data[inside][:, inside] <= K).sum() - inside.sum()) / (K * inside.sum())
    expect(card).to_contain_text(f"It holds {held:.0%} of its rows' 7 nearest neighbours")
    for name, count in table["class"][inside].value_counts().items():
        expect(card.get_by_role("row", name=f"{name} {count} {count / inside.sum():.0%}")).to_be_visible()
    colours = colours_at(page, spots).min(1)
    assert colours[inside].max() < 150 < colours[~inside].min()
    page.get_by_role("button", name="cca in 3-D").click()
    expect(page).to_have_url(re.compile("map=cca.*lasso="))
    page.reload()
    assert saved_ids(page) == table["id"][inside].tolist()


def test_columns_colour_the_map_and_tell_what_sets_a_selection_apart(dimloss, visit):
    table, site = write_table("table.csv"), f"site{MARKUP}"
    table[site] = np.where(table["a"] < table["a"].median(), f"west{MARKUP}", "east")
    table["depth"] = table["a"].rank() % 9 * 10
    table.loc[5, "depth"] = np.nan
    table.to_csv("table.csv", index=False)
    np.save("map", table[["a", "b"]].to_numpy())
    line = ["score", "table.csv", "map.npy", "--label", "class", "--drop", "depth", "--measures", "q_nx"]
    dimloss([*line, "--color", f"a,depth,{site},class,A", "--report", "page.html"])
    page = visit("page.html")
    assert page.locator("#colour option").all_text_contents()[:5] == ["class", "a", "depth", site, "group in the data"]
    page.select_option("#colour", label="a")
    spots = places(page, np.load("map.npy"))
    lightness = colours_at(page, spots) @ [0.3, 0.6, 0.1]
    assert np.corrcoef(lightness, table["a"])[0, 1] > 0.95
    page.select_option("#colour", label="depth")
    settle(page)
    for row, value in [(5, "missing"), (6, f"{table['depth'][6]:g}")]:
        page.mouse.move(*spots[row])
        expect(page.get_by_role("tooltip").locator("div")).to_have_text(f"depth: {value}")
    inside = lasso_left_half(page, spots)
    here, rest = table[inside], table[~inside]
    rows = page.locator("#selection table").last.locator("tr:has(td)")
    assert abs(here["depth"].mean() - rest["depth"].mean()) < 0.5 * table["depth"].std()
    expect(rows).to_have_count(2)
    expect(rows.filter(has_text="↓ a")).to_have_text(f"↓ a{here['a'].mean():.4g}{rest['a'].mean():.4g}")
    shares = "".join(f"{(part[site] != 'east').mean():.0%}" for part in [here, rest])
    expect(rows.filter(has_text="site")).to_have_text(f"↑ {site}: west{MARKUP}{shares}")
    expect(page.locator("img")).to_have_count(0)


def test_the_legend_picks_classes_and_their_names_stand_on_the_map(page, table):
    page.get_by_role("button", name="oak").click()
    page.get_by_role("button", name="ash").click(modifiers=["Shift"])
    expect(page.locator("#legend [aria-pressed=true]")).to_have_text(["ash", "oak"])
    assert sorted(page.locator(".tag").all_text_contents()) == ["ash", "oak"]
    assert saved_ids(page) == table["id"][table["class"] != "elm"].tolist()
    page.get_by_role("button", name="Clear: Selection").click()
    page.get_by_role("button", name="Names").click()
    expect(page.locator(".tag")).to_have_count(0)


def test_the_kind_of_error_agrees_with_the_lists_of_neighbours(page, points, in_data):
    page.select_option("#colour", label="kind of error")
    spots, in_map, seen = places(page, points), ranks(points), set()
    for row in range(0, 90, 6):
        lost, false = (
            in_map[row][(in_data[row] <= K) & (in_map[row] > K)],
            in_data[row][(in_map[row] <= K) & (in_data[row] > K)],
        )
        ratio = np.exp(np.log(false).mean() - np.log(lost).mean())
        kind = "mostly false neighbours" if ratio > 1.5 else "mostly torn" if ratio < 1 / 1.5 else "both alike"
        losses = ["1 to 2", "3 to 4", "5 to 7"][np.digitize(len(lost), [3, 5])]
        page.mouse.move(*spots[row])
        expect(page.get_by_role("tooltip")).to_contain_text(f"{kind}, loses {losses} of 7")
        seen.add((kind, losses))
    assert len(seen) > 3


def test_a_map_that_keeps_every_neighbour_is_all_faithful_and_a_shuffled_one_is_not(dimloss, visit):
    along, height = np.random.default_rng(0).uniform([1, 0], [9, 5], size=(300, 2)).T
    np.save("roll", np.c_[8 * np.cos(along / 8), height, 8 * np.sin(along / 8)])
    np.save("flat", np.c_[along, height])
    np.save("shuffled", np.c_[along, height][::-1])
    dimloss("score roll.npy flat.npy shuffled.npy --measures q_nx --report page.html")
    whole = ((ranks(np.load("roll.npy")) <= K) == (ranks(np.load("flat.npy")) <= K)).all(1).sum()
    page = visit("page.html", "#colour=error")
    page.get_by_role("button", name="faithful").click()
    expect(page.locator("#selection h2")).to_have_text(f"{whole} rows selected")
    assert whole > 290
    page.select_option("#map", label="shuffled in 2-D")
    expect(page.get_by_role("button", name="faithful")).to_be_hidden()


def test_a_search_finds_parts_of_ids_and_repeated_ones(dimloss, visit):
    table = write_table("table.csv", rows=30)
    table.loc[[3, 4], "id"] = "twin"
    table.to_csv("table.csv", index=False)
    np.save("map", table[["a", "b"]].to_numpy())
    dimloss("score table.csv map.npy --id id --measures q_nx --report page.html")
    page = visit("page.html")
    choices = page.locator("#matches .chip")
    page.fill("#search", "9")
    expect(choices).to_have_text(["Row r9 (oak)", "Row r19 (elm)", "Row r29 (ash)"])
    page.fill("#search", "twin")
    expect(choices).to_have_text(["Row twin (oak), 1 of 2", "Row twin (elm), 2 of 2"])
    choices.last.click()
    assert ring(page) == pytest.approx(places(page, np.load("map.npy"))[4], abs=1)
    page.fill("#search", "nobody")
    expect(page.locator("#matches")).to_contain_text("No id holds “nobody”")


def test_saved_ids_stay_text_and_are_read_back_as_they_were(dimloss, visit):
    table = write_table("table.csv", rows=12)
    table.loc[:6, "id"] = ["=1+1", "@sum", "-a", "'=x", 'a,"b"\nc', MARKUP, "Öl"]
    table.loc[7:, "id"] = [f"<img src={row}>" for row in range(5)]
    table.to_csv("table.csv", index=False)
    dimloss("embed table.csv --id id -m pca -o map.csv")
    dimloss("score table.csv map.csv --id id -k 3 --measures q_nx --report page.html")
    page = visit("page.html")
    expect(page.locator("text.id").filter(has_text="<img src=").first).to_be_visible()
    surface(page).press("s")
    ids = saved_ids(page)
    assert ids[:3] == ["'=1+1", "'@sum", "'-a"]
    assert ids == pd.read_csv("map.csv")["id"].tolist()
    expect(page.locator("img")).to_have_count(0)


def test_a_finding_lights_its_islands_joins_them_and_is_kept(dimloss, visit):
    values = np.random.default_rng(0).normal(size=(450, 4))
    values[300:, 1] += 30
    parts = np.where(np.arange(450) >= 300, "apart", np.where(values[:, 0] > 0, "torn", "left"))
    np.save("data", values)
    np.save("cut", values[:, :2] + np.outer(parts == "torn", [25, 0]))
    dimloss("audit data.npy cut.npy --pointwise rows.csv --report page.html")
    page, rows = visit("page.html"), pd.read_csv("rows.csv")
    spots = places(page, np.load("cut.npy"))
    page.select_option("#colour", label="group in the data")
    finding = page.get_by_role("button", name="are one group in the data")
    expect(finding).to_be_in_viewport()
    finding.hover()
    colours = colours_at(page, spots).min(1)
    assert colours[parts != "apart"].max() < 150 < colours[parts == "apart"].min()
    ends = np.array(re.findall(r"[\d.]+", page.locator(".bridge").get_attribute("d")), float).reshape(2, 2)
    corner = [surface(page).bounding_box()[side] for side in "xy"]
    assert {parts[np.linalg.norm(spots - corner - end, axis=1).argmin()] for end in ends} == {"left", "torn"}
    assert page.locator(".crossing").get_attribute("d")
    finding.click()
    expect(page).to_have_url(re.compile("finding=1"))
    page.reload()
    expect(finding).to_have_attribute("aria-pressed", "true")
    assert set(page.locator(".tag").all_text_contents()) == {f"island {at}" for at in rows["island"][:300]}
    for colouring, key, expected in [
        ("group in the data", f"group {rows['group'][449]}", parts == "apart"),
        ("dubious rows", "not dubious", ~rows["dubious"].astype(bool)),
    ]:
        page.select_option("#colour", label=colouring)
        page.get_by_role("button", name=key).click()
        expect(page.locator("#selection")).to_contain_text(key)
        assert saved_ids(page) == list(np.flatnonzero(expected) + 1)


def test_the_theme_follows_the_system_until_it_is_chosen(page):
    corner = [middle(page) - [surface(page).bounding_box()["width"] / 2 - 4, 0]]
    page.emulate_media(color_scheme="dark")
    expect(page.get_by_role("button", name="Dark theme", pressed=True)).to_be_visible()
    paper = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert paper == "rgb({}, {}, {})".format(*colours_at(page, corner)[0]) != "rgb(255, 255, 255)"
    page.get_by_role("button", name="Dark theme").click()
    assert colours_at(page, corner).tolist() == [[255, 255, 255]]
    page.emulate_media(color_scheme="light")


def test_the_page_works_in_a_notebooks_frame(dimloss, folder, visit):
    inner = html.escape((folder / "out/report.html").read_text(encoding="utf-8"))
    frame = f'<iframe sandbox="allow-scripts allow-downloads" width=1000 height=700 srcdoc="{inner}"></iframe>'
    Path("notebook.html").write_text(f"<meta charset=utf-8><main aria-busy=false>{frame}</main>", encoding="utf-8")
    page = visit("notebook.html")
    report = page.frame_locator("iframe")
    report.get_by_role("button", name="elm").click()
    expect(report.locator("#selection h2")).to_have_text("30 rows selected")
    report.get_by_role("link", name="Scores").click()
    expect(report.locator("#scores h2")).to_be_in_viewport()


def test_a_large_table_is_sampled_says_so_and_a_click_takes_the_tooltips_row(dimloss, visit):
    values = np.random.default_rng(0).normal(size=(100_500, 3))
    np.save("large", values)
    np.save("flat", values[:, :2])
    dimloss("score large.npy flat.npy --measures q_nx --sample 100 --report large.html")
    page = visit("large.html")
    expect(page.locator("#panes figcaption").first).to_contain_text("100,000 of 100,500 rows are drawn")
    expect(page.locator("#verdict")).to_contain_text("estimated from a sample")
    for shift in [0, 17, 60]:
        page.mouse.move(*(middle(page) + shift))
        named = page.get_by_role("tooltip").locator("b").inner_text()
        page.mouse.click(*(middle(page) + shift))
        expect(page.locator("#row h2")).to_have_text(named)
    page.locator("#row .chip").first.click()
    expect(page.locator(".neighbours")).to_be_visible()
    row = int(page.locator("#row h2").inner_text().split()[1]) - 1
    listed = page.locator("[data-kind=kept] .chip, [data-kind=lost] .chip").all_text_contents()
    nearest = np.linalg.norm(values - values[row], axis=1).argsort()[1 : K + 1] + 1
    assert {int(text.split()[0]) for text in listed} == set(nearest)


@pytest.fixture(scope="module")
def crowd(run_once):
    """A map of two clumps, with enough rows for WebGL to be tried."""
    values = np.random.default_rng(0).uniform(size=(5200, 3)) + np.arange(5200)[:, None] % 2 * [1.2, 0, 0]
    values[0] = [-0.2, 1.2, 0]
    np.save(run_once.folder / "crowd", values)
    np.save(run_once.folder / "flat", values[:, :2])
    run_once("score crowd.npy flat.npy --measures q_nx --sample 200 --report crowd.html")
    return values[:, :2]


def walk_the_main_path(tab, path, points):
    page = tab.visit(path)
    spots = places(page, points)
    assert are_inked(page, spots[:200])
    assert not are_inked(page, [places(page, np.r_[points, [[1.1, 0.5]]])[-1]])
    page.mouse.click(*np.round(spots[0]))
    expect(page.locator("#row h2")).to_have_text("Row 1")
    page.mouse.wheel(0, -300)
    expect(page).to_have_url(re.compile("view="))
    assert are_inked(page, [ring(page)])
    page.get_by_role("button", name="Reset").click()
    lasso_left_half(page, spots)
    expect(page.locator("#selection h2")).to_have_text("2,600 rows selected")
    page.get_by_role("button", name="q_nx").click()
    expect(page.locator("[aria-sort=ascending]")).to_be_visible()
    assert [fault for fault in tab.faults if "GPU stall" not in fault] == []


def test_the_main_path_with_webgl_and_after_its_loss(chromium, run_once, crowd):
    tab = Tab(chromium.page.context.new_page())
    tab.page.add_init_script(AS_GRAPHICS_CARD)
    walk_the_main_path(tab, run_once.folder / "crowd.html", crowd)
    assert tab.page.evaluate("pointsDrawn") >= 5200
    tab.page.evaluate("card.getExtension('WEBGL_lose_context').loseContext(); scrollTo(0, 0)")
    tab.page.get_by_role("button", name="Clear: Selection").click()
    assert are_inked(tab.page, places(tab.page, crowd)[:200])
    tab.page.close()


def test_the_main_path_with_webgl_off(playwright, run_once, crowd):
    browser = playwright.chromium.launch(executable_path=program("CHROMIUM", "chromium"), args=["--disable-3d-apis"])
    tab = Tab(browser.new_page())
    walk_the_main_path(tab, run_once.folder / "crowd.html", crowd)
    assert tab.page.evaluate("document.createElement('canvas').getContext('webgl')") is None
    browser.close()


def test_the_main_path_in_firefox(playwright, run_once, crowd):
    # This channel drives an unpatched Firefox, by WebDriver BiDi.
    browser = playwright.firefox.launch(
        channel="moz-firefox", executable_path=program("FIREFOX", "firefox-esr", "firefox")
    )
    walk_the_main_path(Tab(browser.new_page()), run_once.folder / "crowd.html", crowd)
    browser.close()
