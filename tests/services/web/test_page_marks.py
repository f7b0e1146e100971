"""Verdicts on the map, in Chromium."""

from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from elbowroom.protocol.units import format_size
from tests.support.agent import agent
from tests.support.daemon import eventually
from tests.support.forest import MIB, du, plant
from tests.support.view import View

COLOURS = {"safe": "green", "review": "orange", "keep": "slate"}
RECORD_TEXTS = """() => {
  window.texts = [];
  CanvasRenderingContext2D.prototype.fillText = (text) => texts.push(text);
}"""


@pytest.fixture(scope="module")
def call(shared_daemon):
    """Calls a tool as a real MCP client, on a thread of its own since Playwright has this one's loop."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(agent()) as client:
        yield lambda tool, **arguments: portal.call(partial(client.call, tool, **arguments))


@pytest.fixture
def annotate(call):
    return lambda path, verdict, reason="Because.": call(
        "annotate", path=path, verdict=verdict, reason=reason
    )


def clear_all(shown):
    shown.button("Clear all").click()
    shown.page.get_by_role("dialog").get_by_role("button", name="Clear").click()


@pytest.mark.parametrize("chart", ["Treemap", "Sunburst"])
def test_a_verdict_recolours_the_chart_and_clearing_restores_every_pixel(open_map, annotate, root, chart):
    shown = open_map()
    shown.button(chart).click()
    shown.shows(root, chart.lower())
    before = shown.look()
    assert all(before[colour] < before["painted"] / 100 for colour in COLOURS.values())

    for verdict, colour in COLOURS.items():
        annotate("films", verdict)
        expect(shown.row("films").get_by_role("img", name=verdict)).to_be_visible()
        after = shown.look()
        assert after[colour] > 0.3 * after["painted"]
        assert after["painted"] == pytest.approx(before["painted"], rel=0.002)  # No tile has moved.
    clear_all(shown)
    expect(shown.marked_only).to_be_hidden()
    assert shown.look() == before


def test_the_nearest_mark_wins_shows_its_reason_and_is_counted_once(open_map, annotate, root):
    shown = open_map()
    annotate("films", "review", "Years old.")
    annotate("films/drafts", "keep", "The only cut.")
    kept = du(root / "films/drafts")
    totals = ["Safe 0 B", f"Review {format_size(du(root / 'films') - kept)}", f"Keep {format_size(kept)}"]
    expect(shown.page.locator("#verdicts p")).to_have_text(totals)
    shown.page.mouse.move(*shown.point(0.2, 0.3))
    expect(shown.tooltip).to_contain_text("Review: Years old. (by an agent, on films)")
    shown.page.mouse.move(*shown.point(0.2, 0.9))
    expect(shown.tooltip).to_contain_text("Keep: The only cut. (by an agent, on drafts)")


def test_the_users_keep_governs_all_below_it_and_shows_under_another_root(daemon, open_map, annotate, root):
    shown = open_map()
    annotate("films/drafts", "review", "Years old.")
    with View(daemon.home) as view:
        view.ask("set_mark", path="films", verdict="keep", reason="Mine.")
        totals = ["Safe 0 B", "Review 0 B", f"Keep {format_size(du(root / 'films'))}"]
        expect(shown.page.locator("#verdicts p")).to_have_text(totals)
        shown.page.mouse.move(*shown.point(0.2, 0.9))
        expect(shown.tooltip).to_contain_text("Keep: Mine. (by you, on films)")
        look = shown.look()
        assert look["orange"] < look["painted"] / 100

        view.show(root / "films/drafts")
        expect(shown.subject).to_contain_text("drafts")
        expect(shown.subject).to_contain_text("Keep: Mine. (by you, on films, in the scan of")
        expect(shown.page.locator("#verdicts")).to_contain_text(
            f"Keep {format_size(du(root / 'films/drafts'))}"
        )


def test_a_keep_made_under_another_root_shows_at_once(daemon, open_map, root):
    shown = open_map()
    with View(daemon.home, root / "work") as view:
        view.ask("rescan")
        view.ask("set_mark", path="site", verdict="keep", reason="Live.")
    expect(shown.row("site").get_by_role("img", name="Keep")).to_be_visible()


def test_marked_only_arms_stays_off_and_rearms_on_every_page(open_map, annotate):
    shown, other = open_map(), open_map()
    expect(shown.marked_only).to_be_hidden()
    annotate("work/site", "review")
    expect(shown.marked_only).to_be_checked()
    shown.lists("work", "site")
    other.lists("work", "site")

    shown.marked_only.uncheck()
    other.lists("films", "music", "work")
    annotate("music", "keep")
    expect(shown.row("music").get_by_role("img", name="Keep")).to_be_visible()
    shown.page.reload()
    expect(shown.row("music").get_by_role("img", name="Keep")).to_be_visible()
    expect(shown.marked_only).not_to_be_checked()

    clear_all(other)
    expect(shown.marked_only).to_be_hidden()
    annotate("music", "review")
    expect(shown.marked_only).to_be_checked()
    shown.lists("music")


def test_focus_selects_and_reveals_a_folder_that_marked_only_hides(open_map, annotate, call, root):
    shown = open_map()
    annotate("music", "keep")
    shown.lists("music")
    assert "Shown on" in call("focus", path="work/notes")
    shown.shows(root / "work")
    expect(shown.row("notes")).to_have_attribute("aria-selected", "true")
    expect(shown.subject).to_contain_text("notes")


def test_the_user_sets_changes_and_clears_a_mark(daemon, open_map, call):
    shown = open_map()
    shown.row("music").click()
    for label, reason in (("Review", "Ripped?"), ("Keep", "Not on any disc.")):
        shown.page.locator("#inspector").get_by_role("button", name=label).click()
        shown.page.get_by_label("Reason").fill(reason)
        shown.page.keyboard.press("Enter")
        expect(shown.subject).to_contain_text(f"{label}: {reason} (by you)")
    assert "Not on any disc." in daemon.refusal("annotate", path="music", verdict="review", reason="Big.")
    shown.button("Clear").click()
    shown.lists("films", "music", "work")
    assert "marked:" not in call("tree")


def test_marks_outlast_a_rescan_and_going_home_and_stay_with_their_root(daemon, open_map, annotate, root):
    shown = open_map()
    annotate("work/site", "review")
    annotate("films/drafts", "review")
    with View(daemon.home) as view:
        view.ask("set_mark", path="music", verdict="keep", reason="Mine.")
        shown.lists("films", "drafts", "music", "work", "site")
        (root / "films/drafts").rename(root / "films/final")
        shown.button("Rescan").click()
        shown.lists("music", "work", "site")

        view.show(root / "work")
        shown.lists("site", "notes")
        expect(shown.page.locator("#verdicts")).to_be_hidden()
        view.show(root)
        shown.lists("music", "work", "site")

        shown.button("Home").click()
        eventually(lambda: view.ask("screen")["root"] is None)
    shown.button(str(root)).click()
    shown.lists("music", "work", "site")


def test_small_files_are_listed_and_can_be_marked(open_map, call):
    shown = open_map()
    for folder in ("work", "site"):
        shown.row(folder).locator(".twisty").click()
    shown.row("about.js").click()
    expect(shown.subject).to_contain_text("about.js")
    shown.button("Keep").click()
    shown.button("Mark Keep").click()
    shown.lists("work", "site", "about.js")
    assert "Marked keep by the user" in call("explain", path="work/site/about.js")


def test_a_shortened_title_names_the_marked_folder_and_not_the_project_around_it(open_map, annotate, root):
    plant(root, {f"shop/output/{'long' * 50}/{name}.bin": 9 * MIB for name in "ab"})
    shown = open_map()
    shown.page.evaluate(RECORD_TEXTS)
    annotate("shop/output", "review")
    eventually(lambda: "shop/output" in shown.page.evaluate("texts"))
