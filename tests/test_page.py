"""The report's verdict and sections, in headless Chromium. NumPy supplies what they should show."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import MARKUP, K, ranks, settle, stored_map, write_table
from playwright.sync_api import expect


@pytest.fixture
def table(dimloss):
    return write_table("table.csv")


@pytest.fixture(scope="module")
def compared(run_once):
    write_table(run_once.folder / "table.csv")
    run_once("compare table.csv --methods pca,lda,isomap,cca --dims 2..5 --repeats 2 -o out")
    return run_once.folder


@pytest.fixture
def page(compared, visit, monkeypatch):
    monkeypatch.chdir(compared)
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
    expect(page.locator("#verdict .warning")).to_contain_text("cannot win, so lda can be advised only")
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
    chart = page.locator("#curves .wide").first
    for mark in ["neighbours kept (q_nx)", "loss budget", "intrinsic dimension", "chance", "A band spans"]:
        expect(chart).to_contain_text(mark)
    page.select_option("#measure", label="distances (spearman_rho)")
    expect(chart).to_contain_text("loss budget: spearman_rho = 0.8")
    chart.locator("[data-method=isomap] text").hover()
    faded = chart.locator(".faded").evaluate_all("(all) => all.map((one) => one.dataset.method)")
    assert set(faded) == {"pca", "lda", "cca"}


def test_the_table_shows_the_scores_of_a_dimension_and_sorts(page):
    scores = pd.read_csv("out/scores.csv").query("dims == 3").pivot_table("value", "method", "measure")
    page.select_option("#dims", label="3")
    rows = page.locator(".scores tbody tr")

    def order():
        settle(page)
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
    page.select_option("#dims", label="2")
    assert order() == sorted(scores.index)


def test_the_dimensions_needed_are_in_the_table_and_the_chart_gives_its_values(page):
    scores = pd.read_csv("out/scores.csv").query("measure == 'q_nx'").pivot_table("value", "dims", "method")
    needed = scores.index[scores["pca"] >= 0.9].min()
    expect(page.locator(".scores tr:has([data-name=pca]) .needed")).to_have_text(str(needed))
    page.locator("#curves").scroll_into_view_if_needed()
    settle(page)
    guide = page.locator("#curves .wide [data-dims='3']").evaluate("(guide) => guide.getBoundingClientRect().toJSON()")
    page.mouse.move(guide["x"] + 9, guide["y"] + guide["height"] / 2)
    expect(page.get_by_role("tooltip").locator("tr")).to_have_text(
        [f"{method}{value:.3f}" for method, value in scores.loc[3].dropna().sort_values(ascending=False).items()]
    )


def test_no_best_is_marked_where_only_some_methods_were_tried(dimloss, visit):
    table = write_table("table.csv")
    np.save("given", table[["a", "b"]].to_numpy())
    dimloss("compare table.csv --methods pca,isomap --map given=given.npy --dims 2,3 --measures q_nx -o out")
    page = visit("out/report.html")
    expect(page.locator(".scores .best")).to_have_count(1)
    page.select_option("#dims", label="3")
    expect(page.locator("#scores")).to_contain_text("No best is marked")
    expect(page.locator(".scores .best")).to_have_count(0)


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


def test_the_chosen_map_has_its_classes_quality(page):
    table = pd.read_csv("table.csv")
    near = ranks(table[list("abcde")].to_numpy()) <= K
    for method, dims in [("isomap", 2), ("pca", 3)]:
        page.select_option("#detail", label=f"{method} in {dims}-D")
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
    page = visit("out/report.html", width=width)
    analysis = json.loads(Path("out/results.json").read_text())["analysis"]
    expect(page.locator(".advice").first).to_contain_text(
        f"{analysis['guarded']['ranking'][0]['method']} loses the least"
    )
    expect(page.locator("#study .part")).to_have_count(13)
    page.select_option("#measure", label="distances (spearman_rho)")
    page.get_by_role("button", name="continuity").click()
    page.select_option("#dataset", label="second")
    expect(page.locator("#study")).to_contain_text("The curves of second")
    expect(page.locator("[data-verdict]:visible")).to_contain_text("50 rows")
    expect(page.locator("#measure")).to_have_value("distances (spearman_rho)")
    expect(page.locator("[aria-sort]")).to_contain_text("continuity")
    expect(page).to_have_url(re.compile("dataset=second"))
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
    expect(page.locator("#row h2")).to_have_text(f"Row r4{MARKUP} (elm{MARKUP})")
    expect(page.locator(".scores")).to_contain_text(MARKUP.replace("=", " "))
    page.get_by_role("button", name=f"oak{MARKUP}").click()
    expect(page.locator("#selection")).to_contain_text(f"oak{MARKUP}30100%")
    expect(page.locator(".tag")).to_contain_text("</script>")
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.parametrize(
    "options",
    ["--dims 1", "--dims 4", "--methods isomap --metric manhattan -k 3", "--measures all", "--holdout 0.34 -k 2"],
)
def test_an_odd_comparison_of_a_tiny_table_still_has_a_page(dimloss, visit, options):
    write_table("tiny.csv", rows=6)
    dimloss(f"compare tiny.csv {options}" + ("" if "--methods" in options else " --methods pca,tsne"))
    text = visit("dimloss-out/report.html").locator("main").inner_text()
    assert re.search(r"(To look at|Best for neighbours): (pca|tsne|isomap)", text)
    assert not re.search(r"\b(NaN|inf|null)\b", text)


def test_the_verdict_names_the_methods_that_were_too_slow(dimloss, visit):
    np.save("long", np.random.default_rng(0).normal(size=(3001, 2)))
    dimloss("compare long.npy --dims 2 --measures q_nx")
    expect(visit("dimloss-out/report.html").locator("#verdict")).to_contain_text("too slow for 3001 rows: sammon, cca")


def test_the_verdict_names_the_class_that_a_map_treats_worst(dimloss, visit):
    values = np.random.default_rng(0).normal(size=(80, 6)) + np.repeat([[0], [50]], 40, axis=0)
    values[:40, 2:] = 0
    pd.DataFrame(values).add_prefix("x").assign(label=np.repeat(["flat", "round"], 40)).to_csv("two.csv", index=False)
    np.save("first", values[:, :2])
    dimloss("score two.csv first.npy --report two.html")
    expect(visit("two.html").locator("#verdict")).to_contain_text(re.compile(r"fewest.*“round”.*“flat” \(100%\)"))


def test_a_small_class_is_named_as_worst_with_its_size(dimloss, visit):
    values = np.random.default_rng(0).normal(size=(88, 6))
    values[:40, 2:], values[40:80, 2:] = 0, 0.3 * values[40:80, 2:]
    values[40:80] += 50
    # The small class lies far off in the data, and the map drops it into another.
    values[80:, 2:] += 99
    names = np.repeat(["flat", "round", "rare"], [40, 40, 8])
    pd.DataFrame(values).add_prefix("x").assign(label=names).to_csv("three.csv", index=False)
    np.save("first", values[:, :2])
    dimloss("score three.csv first.npy --measures q_nx --report three.html")
    kept = ((ranks(values) <= K) & (ranks(values[:, :2]) <= K))[80:].sum() - 8
    worst = f"fewest neighbours in class “rare” ({kept / (8 * K):.0%}, in only 8 rows)"
    expect(visit("three.html").locator("#verdict")).to_contain_text(worst)


def test_fifteen_classes_that_differ_in_the_middle_are_told_apart(dimloss, table, visit):
    middles = [f"{at % 15:02}" for at in range(90)]
    table["class"] = [f"peripheral blood of the healthy donor {at} taken at the first of the visits" for at in middles]
    table.to_csv("table.csv", index=False)
    np.save("map", table[["a", "b"]].to_numpy())
    dimloss("score table.csv map.npy --measures q_nx --report page.html")
    page = visit("page.html")
    keys = page.locator("#legend button:visible")
    expect(keys).to_have_text(sorted(set(table["class"])))
    assert len(set(keys.evaluate_all("(all) => all.map((one) => one.style.cssText)"))) == 15
    bars = page.locator("#faults figure svg").last.inner_html()
    assert {f"{at:02}" for at in range(15)} == set(re.findall(r"<text[^<]*… ?[a-z]* ?(\d\d)", bars))


def test_a_print_holds_every_column_every_map_and_the_open_record(dimloss, table, visit):
    dimloss("compare table.csv --methods pca,isomap --dims 2,3 --measures all -o out")
    page = visit("out/report.html", "#theme=dark")
    measures = page.locator(".scores thead code").all_text_contents()
    values = [text[:5] for text in page.locator(".scores tr:has([data-name=pca]) [data-value]").all_text_contents()]
    page.pdf(path="page.pdf", format="A4")
    subprocess.run(["pdftotext", "-raw", "page.pdf"], check=True)
    text = Path("page.txt").read_text(encoding="utf-8")
    scores = text[text.index("The scores") : text.index("Range:")]
    assert len(measures) > 20
    assert [each for each in measures + values if each not in scores] == []
    assert "Tenenbaum" in text[text.index("Parameters, repairs") : text.index("Settings")]
    images = subprocess.run(["pdfimages", "-list", "page.pdf"], capture_output=True, text=True, check=True).stdout
    assert images.count(" image ") >= 1 + 4
    expect(page.locator("#record details[open], .printed")).to_have_count(0)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
