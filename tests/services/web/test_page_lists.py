"""The lists beside the chart say what they cover, and what they leave out."""

import os

from playwright.sync_api import expect

from elbowroom.protocol.tree.terms import State
from elbowroom.services.disk import queries
from elbowroom.services.disk.views import outline
from tests.support.forest import KIB, MIB, made_up, plant
from tests.support.view import View


def test_a_file_type_lists_all_that_it_counts_and_a_search_names_its_folder(root, open_map):
    plant(root, {"lib/libLLVM-15.so.1": 7 * MIB, "lib/libz.so": 512 * KIB, "lib/not.so.txt": MIB})
    shown = open_map()
    shown.page.get_by_role("group", name="File types").get_by_role("button", name=".so").click()
    shown.lists("libLLVM-15.so.1", "libz.so", within="Search results")
    expect(shown.page.locator("#results h2")).to_have_text("2 matches, 7.50 MiB")
    shown.page.keyboard.press("Escape")
    shown.row("films").dblclick()
    shown.page.get_by_role("searchbox", name="Search").fill("live")
    expect(shown.page.locator("#results h2")).to_have_text("No matches in films")
    shown.button("Search all").click()
    shown.lists("live.flac", within="Search results")


def test_a_folder_of_second_hard_links_lists_them(root, open_map):
    (root / "links").mkdir()
    os.link(root / "films/holiday.mkv", root / "links/again.mkv")
    shown = open_map()
    shown.row("links").dblclick()
    expect(shown.row("again.mkv")).to_contain_text("a hard link of 4.00 MiB, counted as films/holiday.mkv")
    expect(shown.subject).to_contain_text("0 files · and 1 hard link counted elsewhere")


def test_the_first_tab_stop_leads_to_the_chart(open_map):
    page = open_map().page
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#overlay")).to_be_focused()


def test_the_rows_of_a_folder_of_logs_add_up_to_it(root, daemon):
    plant(root, {f"logs/app.log.{number}": number * MIB // 2 for number in range(1, 7)})
    with View(daemon.home) as view:
        view.show(root)
        listed = view.ask("outline", path="logs")
    assert sum(row["bytes"] for row in listed["rows"]) == 21 * MIB // 2


def test_no_list_of_a_partly_read_folder_looks_whole():
    tree = made_up({"a/f.iso": MIB, "a/locked": State.UNREADABLE, "b/g.iso": MIB, "c": State.PENDING}).tree
    for path, is_partial in (("/data", True), ("/data/a", True), ("/data/b", False)):
        top = tree.find(path).folder
        assert outline.types(tree, top, 9).lower_bound is is_partial
        assert outline.selected(tree, top, queries.largest_files(tree, top, 0), 9).lower_bound is is_partial
        assert (
            outline.matches(tree, top, *queries.every_named(tree, top, "*.iso"), 9).lower_bound is is_partial
        )
    locked = tree.find("/data/a/locked")
    assert (
        outline.children(tree, locked.folder, "size", False, 9, ()).empty
        == "Contents unknown: could not be read."
    )
