"""The map in Chromium, with no agent."""

import os
import shutil
import signal
import time

import pytest
from playwright.sync_api import expect

from elbowroom.protocol.units import YEAR, format_size
from tests.support.daemon import elbowroom, eventually
from tests.support.forest import MIB, du, plant
from tests.support.map_page import MapPage
from tests.support.view import View

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_home_screen_scans_a_typed_path_and_remembers_it(daemon, open_page, root):
    shown = MapPage(open_page(daemon))
    expect(shown.page.locator("#volumes button").first).to_contain_text("free of")
    field = shown.page.get_by_label("Path", exact=True)
    field.fill(f"{root}/absent")
    field.press("Enter")
    expect(shown.page.locator("#home-message")).to_contain_text("No such file")
    field.fill(f"{root}/")
    field.press("Enter")
    shown.shows(root)
    expect(shown.page.locator("#totals")).to_have_text(f"{format_size(du(root))} in 6 files and 7 folders")
    shown.button("Home").click()
    shown.button(str(root)).click()
    shown.lists("films", "music", "work")


def test_a_click_zooms_everything_and_back_undoes_it(open_map, root):
    shown = open_map()
    shown.page.mouse.click(*shown.point(0.05, 0.015))
    shown.shows(root / "films")
    shown.lists("holiday.mkv", "drafts")
    expect(shown.page.locator("#types .row")).to_contain_text([".mkv", ".mp4"])

    shown.button("Sunburst").click()
    shown.page.mouse.click(*shown.point(0.4, 0.35))
    shown.shows(root / "films/drafts", "sunburst")
    expect(shown.page.locator("#crumbs button")).to_have_text([str(root), "films", "drafts"])
    shown.page.reload()
    shown.shows(root / "films/drafts", "sunburst")
    for folder in (root / "films", root):
        shown.page.go_back()
        shown.shows(folder, "sunburst")
    shown.page.go_forward()
    shown.shows(root / "films", "sunburst")
    shown.button(str(root)).click()
    shown.shows(root, "sunburst")


def test_a_tiles_area_is_its_share_and_hovering_tells_of_it(open_map, root):
    shown = open_map()
    shown.page.mouse.move(*shown.point(0.2, 0.3))
    expect(shown.tooltip).to_contain_text(f"holiday.mkv{format_size(du(root / 'films/holiday.mkv'))}")
    shown.page.mouse.click(*shown.point(0.2, 0.3), button="right")
    expect(shown.row("holiday.mkv")).to_have_attribute("aria-selected", "true")

    sizes = [600, 600, 400, 300, 200, 200, 100]
    boxes = shown.page.evaluate(
        """async (sizes) => {
          const { squarify } = await import(new URL("map/squarify.js", document.scripts[0].src));
          return squarify(sizes, { x: 0, y: 0, width: 60, height: 40 });
        }""",
        sizes,
    )
    assert [box["width"] * box["height"] for box in boxes] == pytest.approx(sizes)
    assert all(1 / 3 < box["width"] / box["height"] < 3 for box in boxes)


def test_the_keyboard_alone_walks_the_outline_and_the_chart(open_map, root):
    shown = open_map()
    shown.lists("films", "music", "work")
    for key in ("End", "ArrowRight"):
        shown.outline.press(key)
    shown.lists("films", "music", "work", "site", "notes")
    for key in ("ArrowDown", "Enter"):
        shown.outline.press(key)
    shown.shows(root / "work/site")
    shown.page.keyboard.press("Backspace")
    shown.shows(root / "work")
    for key in ("ArrowRight", "Enter"):
        shown.page.get_by_role("application").press(key)
    shown.shows(root / "work/notes")


def test_the_lists_sort_search_and_find_the_largest_files(open_map, root):
    shown = open_map(viewport={"width": 1440, "height": 800})
    shown.button("Files").click()
    shown.lists("work", "films", "music")
    shown.button("Files").click()
    shown.lists("music", "films", "work")

    shown.button("Largest files").click()
    every = ("holiday.mkv", "live.flac", "cut.mp4", "index.js", "about.js", "plan.pdf")
    shown.lists(*every, within="Largest files")
    shown.page.get_by_label("Kind", exact=True).select_option("Installers")
    expect(shown.page.locator("#largest")).to_contain_text("No matches")
    shown.page.get_by_label("Kind", exact=True).select_option("Media")
    shown.lists("holiday.mkv", "live.flac", "cut.mp4", within="Largest files")
    shown.page.keyboard.press("/")
    shown.page.keyboard.type("a/b")
    expect(shown.page.locator("#results")).to_contain_text("one name, not a path")
    shown.page.get_by_role("searchbox").fill("CUT")
    shown.lists("cut.mp4", within="Search results")
    shown.row("cut.mp4").dblclick()
    shown.shows(root / "films/drafts")
    expect(shown.subject).to_contain_text("cut.mp4")


def test_a_new_search_starts_at_its_largest_match(open_map, root):
    plant(root, {f"logs/week{number}/log": 1000 for number in range(60)})
    shown = open_map()
    results = shown.page.get_by_role("tree", name="Search results").get_by_role("treeitem")
    shown.page.get_by_role("searchbox").fill("week")
    expect(results).to_have_count(60)
    results.last.scroll_into_view_if_needed()
    expect(results.first).not_to_be_in_viewport()
    shown.page.get_by_role("searchbox").fill("week??")
    expect(results).to_have_count(50)
    expect(results.first).to_be_in_viewport()


def test_colour_by_age_tells_old_from_new_where_type_does_not(open_map, root):
    os.utime(root / "films/holiday.mkv", (0, time.time() - 5 * YEAR))
    shown = open_map()
    shown.row("films").dblclick()
    shown.shows(root / "films")

    def is_blue(across):
        red, _, blue, _ = shown.picture.evaluate(
            "(canvas, across) => "
            "[...canvas.getContext('2d').getImageData(canvas.width * across, canvas.height / 2, 1, 1).data]",
            across,
        )
        return blue > red

    assert (is_blue(0.3), is_blue(0.85)) == (False, False)
    shown.page.get_by_label("Colours").select_option("age")
    expect(shown.page.locator("#legend")).to_contain_text("Older")
    eventually(lambda: (is_blue(0.3), is_blue(0.85)) == (True, False))


def test_a_rescan_shows_a_mere_renaming_and_steps_out_of_a_folder_that_has_gone(daemon, open_map, root):
    shown = open_map()
    shown.row("work").dblclick()
    shown.lists("site", "notes")
    (root / "work/site").rename(root / "work/blog")
    shown.button("Rescan").click()
    shown.lists("blog", "notes")
    shutil.rmtree(root / "work")
    daemon.call("rescan")
    shown.shows(root)
    shown.lists("films", "music")


def test_copy_briefing_gives_the_commands_bytes(daemon, open_map, root):
    odd = "café \\n 日本"
    plant(root, {f"{odd}/deep/a\nb.iso": 9 * MIB})
    shown = open_map()
    shown.button("Copy briefing").click()
    assert shown.copied() + "\n" == elbowroom("call", "tree").stdout
    shown.row(odd).dblclick()
    shown.shows(root / odd)
    shown.page.keyboard.press("Control+Shift+C")
    expect(shown.page.locator("#toast")).to_contain_text(odd)
    escaped = odd.replace("\\", "\\\\")
    assert shown.copied() + "\n" == elbowroom("call", "tree", f"path={escaped}").stdout


def test_names_and_reasons_stay_text(daemon, open_map, root):
    plant(root, {f"{MARKUP}/{MARKUP}.<b>": 20 * MIB, f"{MARKUP}/bad\udce9\u202e/a.iso": MIB})
    shown = open_map()
    daemon.call("annotate", path=MARKUP, verdict="review", reason=f"Why {MARKUP}")
    expect(shown.outline).to_contain_text(f"Why {MARKUP}")
    shown.marked_only.uncheck()
    shown.row(MARKUP).dblclick()
    shown.lists(f"{MARKUP}.<b>", "bad\ufffd\ufffd")
    expect(shown.page).to_have_title(f"{MARKUP} · Elbowroom")
    shown.page.mouse.move(*shown.point(0.3, 0.5))
    expect(shown.tooltip).to_contain_text(f"Review: Why {MARKUP}")
    expect(shown.page.locator("img:not(#brand img)")).to_have_count(0)
    shown.row("bad\ufffd\ufffd").dblclick()
    shown.lists("a.iso")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_at_1024_pixels_everything_fits_and_every_control_says_what_it_does(daemon, open_map, scheme):
    shown = open_map(viewport={"width": 1024, "height": 640}, color_scheme=scheme)
    daemon.call("annotate", path="music", verdict="keep", reason="Mine.")
    expect(shown.marked_only).to_be_visible()
    controls = shown.page.locator("button:visible, select:visible, input:visible")
    assert controls.count() > 20
    faults = controls.evaluate_all(
        """(controls) => controls
          .filter((one) => !one.closest("[data-hint]")?.dataset.hint
            || one.getBoundingClientRect().right > innerWidth)
          .map((one) => one.outerHTML)"""
    )
    assert faults == []
    assert shown.page.evaluate("document.documentElement.scrollHeight") == 640
    background = shown.page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(background[4:].split(",")[0]) < 128) == (scheme == "dark")
    shown.button("Rescan").hover()
    expect(shown.tooltip).to_contain_text("keeps the marks")


def test_the_page_reconnects_to_the_same_place_after_a_kill(daemon, open_map, root):
    shown = open_map()
    shown.row("films").dblclick()
    shown.shows(root / "films")
    daemon.call("annotate", path="films/drafts", verdict="review", reason="Before.")
    daemon.stop(signal.SIGKILL)
    expect(shown.page.locator("#banner")).to_contain_text("reconnects")
    daemon.start()
    daemon.call("annotate", path="music", verdict="keep", reason="After.")
    expect(shown.outline.locator(".reason")).to_have_text(["Before.", "After."])
    expect(shown.page.locator("#banner")).to_be_hidden()
    shown.shows(root / "films")


def test_a_page_without_the_token_shows_nothing_until_it_is_given(daemon, new_page, root):
    with View(daemon.home) as view:
        view.show(root)
        address = view.ask("address")
        shown = MapPage(new_page())
        shown.page.goto(address["url"].partition("#")[0])
        expect(shown.page.locator("#banner")).to_contain_text("elbowroom open")
        assert "films" not in shown.page.content()
        shown.page.goto(address["once"])
        shown.shows(root)
        assert "#" not in shown.page.url
