"""The map while the disk changes under it."""

import shutil

from playwright.sync_api import expect

from tests.support.forest import KIB, MIB, plant


def test_the_map_follows_the_disk_and_keeps_its_zoom_and_selection(open_map, root):
    shown = open_map()
    expect(shown.page.locator("#freshness")).to_have_text("Live")
    shown.row("films").dblclick()
    shown.shows(root / "films")
    shown.row("holiday.mkv").click()
    before = shown.look()["digest"]

    plant(root, {"films/new/wedding.mkv": 6 * MIB, "films/notes.txt": KIB})
    shown.lists("new", "holiday.mkv", "drafts", "notes.txt")
    shown.shows(root / "films")
    expect(shown.row("holiday.mkv")).to_have_attribute("aria-selected", "true")
    expect(shown.subject).to_contain_text("holiday.mkv")

    shown.page.get_by_role("searchbox").fill("notes")
    shown.lists("notes.txt", within="Search results")
    assert shown.look()["digest"] != before

    (root / "films").rename(root / "videos")
    shown.shows(root / "videos")
    shutil.rmtree(root / "videos")
    shown.shows(root)
    shown.lists("notes", within="Search results")


def test_a_click_is_not_lost_to_a_redraw_between_press_and_release(open_map, root):
    shown = open_map()
    shown.row("music").hover()
    shown.page.mouse.down()
    plant(root, {"work/added.mkv": 20 * MIB})
    expect(shown.page.locator("#totals")).to_contain_text("in 7 files")
    expect(shown.page.locator("#types")).to_contain_text("24.0 MiB")
    shown.page.mouse.up()
    expect(shown.row("music")).to_have_attribute("aria-selected", "true")
    shown.lists("work", "films", "music")
