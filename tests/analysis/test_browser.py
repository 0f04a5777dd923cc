"""The page in a real browser."""

import shutil
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect, sync_playwright

from sslbench.cli.report import main
from tests.analysis.made_up import runs, stored

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
ODD = "</script><img src=x>'"
LONG = "random_forest_self_training"
DATA, BUDGETS = [ODD, "abalone", "car"], (50, 100, 200, 350, 500)
# As text, 9 would sort after 50.
SCORES = {
    "x": {ODD: 0.1, "abalone": 0.08, "car": 0.09},
    LONG: {ODD: 0.8, "abalone": 0.2, "car": 0.7},
    ODD: {ODD: 0.05, "abalone": 0.55, "car": 0.8},
}
SHOWN = "#picker .beside > div:not([hidden])"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    grids = [runs(m, lambda d, *_, m=m: SCORES[m][d], DATA, BUDGETS) for m in SCORES]
    variants = [runs("x", 0.01, DATA, BUDGETS, variant=f"depth={depth}") for depth in (1, 2)]
    strays = [runs(f"stray{n}", 0.01, ["abalone"], [50], [0]) for n in range(2)]
    failed = [runs("y", None, "a", [n], [0], status="failed", error=str(n)) for n in range(1, 61)]
    stored(folder, *grids, *variants, *strays, *failed)
    main([str(folder)])
    return (folder / "report/index.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, address):
    page, problems = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda sent: sent.url.startswith("file:") or problems.append(sent.url))
    page.goto(address)
    yield page
    page.close()
    assert not problems


def names(page, table):
    return page.locator(f"{table} tbody tr:not([hidden]) td:first-child").all_text_contents()


def test_the_first_click_sorts_the_best_first(page):
    table = "#table-leaderboard"
    for heading, order in (
        ("macro AUPRC", [LONG, ODD, "x"]),
        ("macro AUPRC", ["x", ODD, LONG]),
        ("mean rank", [LONG, ODD, "x"]),
    ):
        page.click(f"{table} th button:has-text('{heading}')")
        assert names(page, table)[-1] == order[-1]


def test_the_chosen_budget_stays_when_the_variants_are_shown(page):
    page.click("#leaderboard button:text('100 labels')")
    page.click("button:text('With controls and variants')")
    expect(page.locator("#table-leaderboard_with_controls_100")).to_contain_text("x[depth=2]")
    expect(page.locator("#table-leaderboard_with_controls_100")).to_be_visible()


def test_going_back_shows_the_dataset_that_was_chosen(page):
    page.select_option("#picker select", "car")
    link = page.locator(f"{SHOWN} a:text('Markdown')").evaluate("link => link.href")
    page.goto(link)
    page.go_back()
    expect(page.locator("#picker select")).to_have_value("car")
    expect(page.locator(f"{SHOWN} h3")).to_have_text("car")
    assert names(page, SHOWN)[:3] == [ODD, LONG, "x"]
    assert ">80<" in unquote(page.get_attribute("#picker a[download]", "href"))
    heights = page.eval_on_selector_all(
        "#picker .curve",
        "all => all.map(c => [c.querySelector('polyline').points[0].y, c.textContent])",
    )
    assert [name for _, name in sorted(heights)][:3] == [ODD, LONG, "x"]


def test_the_keyboard_picks_a_curve_and_the_best_are_named(page):
    page.select_option("#picker select", "abalone")
    page.focus(f"{SHOWN} th:last-child button")
    for key, name in (("Tab", ODD), ("ArrowDown", LONG), ("Tab", "x"), ("ArrowUp", LONG)):
        page.keyboard.press(key)
        assert page.locator("#picker .picked").all_text_contents() == [name]
        assert page.text_content("#picker .label") == name
    assert {*SCORES, "stray1"} <= {*page.locator("#picker svg > text").all_text_contents()}


def test_a_phone_shows_legible_figures_and_says_where_a_table_goes_on(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    sizes = page.eval_on_selector_all(
        "svg text:visible",
        """all => all.map(text => {
            const { a, b } = text.getCTM();
            return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
        })""",
    )
    assert len(sizes) > 50 and min(sizes) >= 11
    assert page.eval_on_selector_all(
        "td.text:visible",
        "all => all.every(td => td.scrollWidth <= td.clientWidth && td.offsetWidth < 240)",
    )
    expect(page.locator("#table-leads .cue")).to_be_visible()


def test_a_desktop_shows_every_section_and_says_where_rows_are_hidden(page):
    links = page.eval_on_selector_all(
        "nav a", "all => all.map(a => [a.hash, a.getBoundingClientRect().right])"
    )
    assert [link for link, right in links if right <= 1280] == page.eval_on_selector_all(
        "section", "all => all.map(section => '#' + section.id)"
    )
    assert page.locator(".answers").bounding_box()["y"] < 300
    expect(page.locator("#table-leads .cue")).to_be_hidden()
    assert len(names(page, "#table-failures")) == 15
    page.click("#table-failures button:text('Show all 60 rows')")
    assert len(names(page, "#table-failures")) == 60


def test_a_dark_page_has_light_text_and_curves(page):
    def brightness(selector, style):
        color = page.eval_on_selector(selector, f"node => getComputedStyle(node).{style}")
        return sum(map(int, color.removeprefix("rgb(").removesuffix(")").split(","))) / 3

    page.emulate_media(color_scheme="dark")
    assert brightness("body", "backgroundColor") < 50
    assert brightness("#figure-learning_curves text", "fill") > 200
    assert brightness("#picker .curve[style*='--ink']", "stroke") > 200
