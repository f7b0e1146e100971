"""What an earlier release stored opens whole. Never edit a folder in `homes/`: add one for each new format.

Their tabs are dated 2100, so that they outlast the 30 days for which closed tabs are kept.
"""

import shutil
from pathlib import Path

import pytest

from elbowroom.services.serving.loopback import remembered_loopback
from tests.support.daemon import Daemon, eventually
from tests.support.fake_browser import FakeBrowser, linked
from tests.support.view import View

ROOT = "/srv/elbowroom-example"
HOMES = Path(__file__).with_name("homes")


@pytest.mark.parametrize("stored", sorted(HOMES.iterdir()), ids=lambda p: p.name)
def test_a_stored_home_opens_whole(home, stored):
    shutil.copytree(stored, home.config, dirs_exist_ok=True)
    with Daemon(home) as daemon, View(home) as view:
        assert daemon.health()["status"] == "ok"
        assert remembered_loopback(home).token == "an-example-token"
        assert view.ask("screen")["recent"] == [ROOT]

        assert "holiday.mkv" in daemon.call("overview", root=ROOT)
        assert "cache:renders" in daemon.call("tree", root=ROOT)
        assert "renders" in daemon.call("growth", root=ROOT)
        marks = {(mark["verdict"], mark["author"], mark["reason"]) for mark in view.ask("marks")["marks"]}
        assert marks == {
            ("review", "agent", "Is there a backup?"),
            ("keep", "user", "Irreplaceable."),
            ("safe", "user", "A draft."),
        }
        (removal,) = (each for each in view.ask("removals")["removals"] if each["path"].startswith(ROOT))
        assert (removal["path"], removal["outcome"]) == (f"{ROOT}/renders", "deleted")

        browser = FakeBrowser("https://example.org/kept")
        browser.session = "a later session"
        with linked(home, browser):
            eventually(lambda: daemon.actor("tabs")["browsers"])
            assert "Still reading." in daemon.call("tabs_list")
            daemon.call("undo_close")
        assert "https://example.org/closed" in browser.urls


def test_stored_duplicates_and_hidden_sites_open(home):
    shutil.copytree(HOMES / "version-2", home.config, dirs_exist_ok=True)
    with Daemon(home) as daemon, View(home) as view:
        assert "holiday copy.mkv" in daemon.call("explain", root=ROOT, path="films/holiday.mkv")
        assert view.ask("hidden_sites")["sites"] == ["bank.example"]


def test_what_stayed_for_a_copy_and_what_a_batch_spared_open(home):
    shutil.copytree(HOMES / "version-3", home.config, dirs_exist_ok=True)
    with Daemon(home), View(home) as view:
        batch, _ = view.ask("history")["batches"]
    told = {line["path"].removeprefix("/srv/elbowroom-copies/"): line for line in batch["lines"]}
    assert {name: line["stays"] for name, line in told.items()} == {"music": False, "dump": True}
    assert "dump" in " ".join(told["music"]["remarks"])
