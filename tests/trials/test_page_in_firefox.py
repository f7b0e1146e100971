"""The page's main uses again, in the installed Firefox."""

import os
from pathlib import Path

import pytest

from tests.support import clutter
from tests.support.daemon import eventually
from tests.support.firefox_page import BACKSPACE, DOWN, END, ENTER, RIGHT, firefox_page
from tests.support.fixtures import daemon_fixture, home_fixture
from tests.support.forest import KIB, MIB, plant
from tests.support.map_fixtures import daemon, root
from tests.support.map_page import LOOK
from tests.support.view import View

__all__ = ["daemon", "root"]

home = home_fixture("module")
shared_daemon = daemon_fixture("module")


@pytest.fixture(scope="module")
def firefox(home, tmp_path_factory):
    with firefox_page(tmp_path_factory.mktemp("firefox")) as page:
        yield page


@pytest.fixture
def page(firefox, daemon, root):
    with View(daemon.home) as view:
        view.show(root)
        firefox.send("WebDriver:Navigate", url=view.ask("address")["url"])
    firefox.shows(root)
    yield firefox
    firefox.run("localStorage.clear();")
    firefox.send("WebDriver:Navigate", url="about:blank")


def open_from_home(page, path):
    page.click("button", "Home")
    page.click("#home input")
    page.press(f"{path}{ENTER}")


def look(page):
    return page.run(f"return ({LOOK})(document.querySelector('#picture'));")


def test_the_home_screen_scans_a_typed_path(page, root):
    open_from_home(page, f"file://{root}/work")
    page.shows(root / "work")
    page.lists("site", "notes")


def test_a_double_click_zooms_once_and_the_zoom_outlasts_a_reload_and_is_undone_by_back(page, root):
    page.click("#overlay", at=(0.05, 0.015), times=2)
    page.shows(root / "films")
    page.lists("holiday.mkv", "drafts")
    page.click("button", "Sunburst")
    page.click("#overlay", at=(0.4, 0.35))
    page.shows(root / "films/drafts", "sunburst")
    page.send("WebDriver:Refresh")
    page.shows(root / "films/drafts", "sunburst")
    page.run("history.go(-2);")
    page.shows(root, "sunburst")


def test_the_keyboard_walks_the_outline_and_a_search_and_keeps_its_place(page, root):
    page.click("[role=treeitem]", "films")
    page.press(END + RIGHT)
    page.lists("films", "music", "work", "site", "notes")
    page.press(DOWN + ENTER)
    page.shows(root / "work/site")
    page.press(BACKSPACE * 2)
    page.shows(root)
    page.press("/draft")
    page.lists("drafts")
    page.press(DOWN + ENTER)
    page.shows(root / "films/drafts")
    page.find("#outline [role=tree]:focus")


def test_a_verdict_recolours_the_chart_and_clearing_restores_every_pixel(page, daemon):
    page.lists("films", "music", "work")
    before = look(page)
    daemon.call("annotate", path="films", verdict="safe", reason="Backed up.")
    eventually(lambda: look(page)["green"] > 0.3 * before["painted"] > before["green"])
    page.click("button", "Clear all")
    page.click("dialog button", "Clear")
    eventually(lambda: look(page) == before)


def test_growth_is_told_after_a_rescan(page, root):
    plant(root, {"music/new.flac": 5 * MIB})
    page.click("#rescan")
    page.find("#totals", "7 files")
    page.run("visible('select[aria-label=Colours]')[0].focus();")
    page.press(END)
    page.find("#growth", "+5.00 MiB")


def test_a_folder_goes_to_the_trash_and_comes_back(page):
    clutter.node_project("site", size=9 * KIB)
    packages = Path.home() / "site/node_modules"
    inode = os.stat(packages).st_ino
    open_from_home(page, Path.home() / "site")
    page.shows(Path.home() / "site")
    for label in ("Clean up", "Select all", "Move to Trash…"):
        page.click("button", label)
    page.click("dialog button:enabled", "Move to Trash")
    page.find("#review-report:focus", "Moved 1 item")
    assert not packages.exists()
    page.click("button", "History")
    page.find("#review-trash b", "Trash")  # The page has then stopped moving.
    page.click("button", "Restore")
    page.find("#review-report", "Restored 1 item")
    assert os.stat(packages).st_ino == inode
