"""The page of a daemon that runs as an ordinary user, over folders that this user may not read."""

import os
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from elbowroom.services.client.link import own_command
from tests.support.daemon import GIVE_UP, Daemon
from tests.support.forest import MIB, plant
from tests.support.map_page import MapPage
from tests.support.programs import installed

NOBODY = 65534


@pytest.fixture
def as_user(home):
    """The words that run Elbowroom with no privilege. Root gives the test's home to another user."""
    if os.getuid():
        return own_command()
    for folder in (Path.home().parent, *Path.home().parent.iterdir()):
        os.chown(folder, NOBODY, NOBODY)
    return [installed("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *own_command()]


@pytest.fixture
def root(as_user):
    layout = {"shared/film.mkv": 4 * MIB, "shared/private/diary.pdf": 9 * MIB, "music/live.flac": 2 * MIB}
    root = plant(Path.home() / "disk", layout)
    (root / "shared/private").chmod(0)
    yield root
    for folder in (root, root / "shared/private"):
        folder.chmod(0o755)


def test_what_cannot_be_read_is_unknown_everywhere_and_never_empty(home, as_user, root, open_address):
    with Daemon(home, command=as_user):
        opened = subprocess.check_output([*as_user, "open", root], text=True, timeout=GIVE_UP)
        shown = MapPage(open_address(opened.splitlines()[0]))
        page = shown.page
        expect(page.locator("#totals")).to_contain_text("At least 6.0")
        expect(shown.row("shared")).to_contain_text("At least 4.0")
        expect(shown.row("music")).not_to_contain_text("At least")
        shown.button("1 place skipped").click()
        expect(page.locator("#skipped")).to_contain_text(f"{root}/shared/private")
        page.keyboard.press("Escape")

        shown.row("shared").dblclick()
        shown.shows(root / "shared")
        expect(shown.row("private")).to_contain_text("could not be read")
        shown.row("private").click()
        expect(shown.subject).to_contain_text("age unknown")
        shown.button("Keep").click()
        shown.button("Mark Keep").click()
        expect(shown.subject).to_contain_text("(by you)")
        shown.marked_only.uncheck()
        page.get_by_role("searchbox").fill("priv")
        expect(page.locator("#results h2")).to_contain_text("1 match, at least")
        page.get_by_role("searchbox").fill("")

        (root / "shared/private").chmod(0o755)
        shown.button("Rescan").click()
        expect(page.locator("#totals")).to_contain_text("15.0 MiB in 3 files")
        page.get_by_label("Colours").select_option("growth")
        expect(page.locator("#growth")).to_contain_text("here, from")
        page.mouse.move(*shown.point(0.2, 0.5))
        expect(shown.tooltip).to_contain_text("Growth unknown")

        root.chmod(0)
        shown.button("Home").click()
        page.get_by_label("Path", exact=True).fill(str(root))
        page.keyboard.press("Enter")
        expect(page.locator("#old-scan")).to_contain_text("Permission denied. This map is old")
