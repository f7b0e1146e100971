"""The review screen, in Chromium."""

import json
import os
import re
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from elbowroom.protocol.units import format_size
from elbowroom.services.reclaim import journal, remnants
from tests.support.clutter import PIP_FILE, UV_FILE, listing, node_project, plant
from tests.support.forest import MIB, du
from tests.support.view import View

ODD = "<img src=x> caf\udce9"
CHANGED = "changed since you picked it"


@pytest.fixture
def page(home, daemon, open_page, monkeypatch):
    monkeypatch.chdir(Path.home())
    plant("Downloads/old.mkv", PIP_FILE, size=2 * MIB)
    plant(".local/share/Trash/files/draft")
    node_project("active", days=0)
    node_project(ODD)
    page = open_page(daemon, Path.home())
    page.get_by_text("Clean up", exact=True).click()
    expect(box(page, ".cache/pip")).to_be_visible()
    daemon.call("annotate", path="Downloads/old.mkv", verdict="safe", reason="A <b>draft</b>.")
    expect(page.get_by_role("region", name="Your call")).to_contain_text("A <b>draft</b>.")
    return page


def box(page, text):
    return page.locator("#review").get_by_role("checkbox", name=text)


def row(page, text):
    return page.locator("#review .groups li:visible", has_text=text)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_select_all_takes_what_regenerates_and_nothing_goes_until_confirmed(page):
    expect(box(page, ".local/share/Trash")).to_be_disabled()
    expect(page.get_by_role("button", name="Move to Trash…")).to_be_disabled()
    before = listing()
    press(page, "Select all")
    expect(page.locator("#review-total")).to_contain_text("2 items")
    press(page, "Delete permanently…")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text(
        [".cache/pip", "<img src=x> caf"]
    )
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(box(page, "<img src=x> caf")).to_be_checked()
    assert listing() == before

    press(page, "Delete permanently…")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.locator("#review-report")).to_contain_text("Deleted 2 items")
    expect(page.locator("#review-report")).to_contain_text("as measured")
    expect(page.locator("#review-report")).to_be_focused()
    expect(box(page, "")).to_have_count(3)
    assert {path.split("/")[0] for path in before.keys() - listing().keys()} == {".cache", ODD}


def test_an_opinion_can_only_go_to_the_trash_and_what_changed_is_reported(page, daemon):
    box(page, "old.mkv").check()
    box(page, ".cache/pip").check()
    expect(page.get_by_role("button", name="Delete permanently…")).to_be_disabled()
    press(page, "Move to Trash…")
    expect(page.get_by_role("dialog")).to_contain_text("only when you empty the Trash")
    # A running daemon could report the change first, and the page would then drop the pick itself.
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        plant(".cache/pip/fresh", days=0)
        press(page.get_by_role("dialog"), "Move to Trash")
        expect(page.get_by_role("button", name="Stop", exact=True)).to_be_visible()
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    expect(page.locator("#review-report")).to_contain_text("Moved 1 item")
    expect(page.locator("#review-report")).to_contain_text(".cache/pipIt has changed")
    assert sorted(os.listdir(".local/share/Trash/files")) == ["draft", "old.mkv"]


def test_a_pick_that_is_written_to_or_marked_loses_its_tick(page, daemon):
    press(page, "Select all")
    box(page, "old.mkv").check()
    page.keyboard.press("Tab")
    plant(f"{ODD}/node_modules/my-patch.js", days=0)
    daemon.call("rescan")
    expect(row(page, "<img src=x> caf")).to_contain_text(CHANGED)
    expect(box(page, "<img src=x> caf")).not_to_be_checked()
    expect(page.locator("#review-total")).to_contain_text("2 items")
    expect(row(page, "old.mkv").get_by_role("button", name="Show")).to_be_focused()

    daemon.call("annotate", path="Downloads/old.mkv", verdict="review", reason="Not sure.")
    expect(page.locator("#review-caveats")).to_contain_text(f"Downloads/old.mkv {CHANGED}")
    daemon.call("annotate", path=".cache/pip", verdict="keep", reason="Needed offline.")
    expect(page.get_by_role("region", name="Not offered")).to_contain_text("Needed offline.")
    expect(page.locator("#review-total")).to_contain_text("Nothing picked")

    box(page, "<img src=x> caf").check()
    expect(row(page, "<img src=x> caf")).not_to_contain_text(CHANGED)


def test_an_untouched_pick_keeps_its_tick_across_a_restart(page, daemon):
    box(page, ".cache/pip").check()
    daemon.stop()
    node_project("later")
    daemon.start()
    expect(box(page, "later/node_modules")).to_be_visible()
    expect(box(page, ".cache/pip")).to_be_checked()
    expect(page.locator("#review")).not_to_contain_text(CHANGED)


def test_the_legend_stops_counting_a_mark_that_lapses(page):
    press(page, "Map")
    expect(page.locator("#verdicts")).to_contain_text("Safe 2.00 MiB")
    plant("Downloads/old.mkv", size=3 * MIB, days=0)
    expect(page.locator("#verdicts")).to_be_hidden()


def test_a_pick_that_changes_while_the_confirmation_is_open_stays(page, daemon):
    dialog = page.get_by_role("dialog")
    box(page, ".cache/pip").check()
    press(page, "Delete permanently…")
    daemon.call("annotate", path=".cache/pip", verdict="review", reason="Slow line.")
    expect(dialog).to_contain_text(f".cache/pip{CHANGED}")
    expect(dialog.get_by_role("button", name="Delete")).to_be_disabled()
    press(dialog, "Cancel")

    box(page, ".cache/pip").check()
    box(page, "<img src=x> caf").check()
    press(page, "Delete permanently…")
    plant(f"{ODD}/node_modules/my-patch.js", days=0)
    daemon.call("rescan")
    expect(dialog.get_by_role("heading")).to_contain_text("Delete 1 item ")
    press(dialog, "Delete")
    expect(page.locator("#review-report")).to_contain_text("Deleted 1 item")
    assert os.path.exists(f"{ODD}/node_modules/my-patch.js")
    assert not os.path.exists(PIP_FILE)


def test_rescan_covers_the_root_whatever_the_zoom_and_the_total_is_joint(page):
    plant(UV_FILE, size=4 * MIB)
    os.link(UV_FILE, PIP_FILE.removesuffix(".body"))
    press(page, "Map")
    page.get_by_role("treeitem", name="Downloads").dblclick()
    expect(page.locator("#rescan")).to_have_attribute("data-hint", re.compile("the zoomed folder"))
    press(page, "Clean up")
    press(page, "Rescan")
    box(page, ".cache/uv").check()
    box(page, ".cache/pip").check()
    joint = du(Path(".cache")) - os.stat(".cache").st_blocks * 512
    expect(page.locator("#review-total")).to_have_text(f"2 items ({format_size(joint)}) picked")


def test_history_restores_and_deletes_for_good_once_for_a_double_click(page):
    dialog, report = page.get_by_role("dialog"), page.locator("#review-report")
    wheel = os.stat(PIP_FILE).st_ino
    box(page, "old.mkv").check()
    box(page, ".cache/pip").check()
    page.get_by_role("button", name="Move to Trash…").dblclick()
    dialog.get_by_role("button", name="Move to Trash").dblclick()
    expect(report).to_contain_text("Moved 2 items")

    press(page, "History")
    plant("Downloads/old.mkv", text="A new download.")
    press(row(page, "old.mkv"), "Restore")
    expect(report).to_contain_text("old.mkvSomething else is in its old place")
    assert Path("Downloads/old.mkv").read_text() == "A new download."

    row(page, ".cache/pip").get_by_role("button", name="Restore").dblclick()
    expect(row(page, ".cache/pip")).to_contain_text("Restored.")
    expect(report).to_contain_text("Restored 1 item")
    assert os.stat(PIP_FILE).st_ino == wheel

    press(row(page, "old.mkv"), "Delete for good…")
    expect(dialog).to_contain_text("Downloads/old.mkv")
    page.keyboard.press("Enter")
    expect(row(page, "old.mkv").get_by_role("button", name="Delete for good…")).to_be_focused()
    assert sorted(os.listdir(".local/share/Trash/files")) == ["draft", "old.mkv"]
    page.keyboard.press("Enter")
    press(dialog, "Delete for good")
    expect(row(page, "old.mkv")).to_contain_text("Deleted for good")
    assert os.listdir(".local/share/Trash/files") == ["draft"]


def test_a_batch_tells_its_progress_and_a_stop_that_came_too_soon_is_sent_again(page):
    held, stops, progress = [], [], []

    def hold_the_removal_until_stop(socket):
        def from_page(frame):
            request = json.loads(frame).get("request")
            if request == "reclaim":
                held.append(frame)
                return
            server.send(frame)
            if request == "stop_removal":
                stops.append(frame)
                while held:
                    server.send(held.pop())

        def from_daemon(frame):
            progress.append(json.loads(frame).get("progress"))
            socket.send(frame)

        server = socket.connect_to_server()
        socket.on_message(from_page)
        server.on_message(from_daemon)

    page.route_web_socket("**/view", hold_the_removal_until_stop)
    page.reload()
    for name in ("Clean up", "Select all", "Move to Trash…", "Move to Trash"):
        press(page, name)
    footer = page.locator("#review > footer")
    press(footer, "Stop")
    expect(page.locator("#review-report")).to_contain_text("Moved")
    expect(footer.get_by_role("button", name="Stop")).to_be_hidden()
    expect(page.locator("#toast")).to_be_empty()
    assert "Removing 1 of 2: .cache/pip" in progress
    assert len(stops) > 1


def test_history_lists_whole_batches_and_show_older_adds_more(page, home):
    with closing(sqlite3.connect(home.state / "removals.sqlite")) as database, database:
        for batch, length in enumerate((2, 90, 210), 1):
            for number in range(length):
                entry = journal.begin(database, 1, f"{Path.home()}/{number}", 1, "delete", "", batch)
                journal.finish(database, entry, "deleted", None)
    headings = page.locator("#review-history h2")
    press(page, "History")
    expect(headings).to_have_text([re.compile("^210 items")])
    page.get_by_role("button", name="Show older").press("Enter")
    expect(headings).to_contain_text(["210 items", "90 items", "2 items"])
    expect(page.get_by_role("region", name="Batch 2")).to_be_focused()
    expect(page.get_by_role("button", name="Show older")).to_be_hidden()


def test_a_keep_whose_path_has_gone_is_listed_and_clearing_it_frees_its_parent(page, daemon):
    kept = Path.home() / ".cache/pip/back\\slash"
    plant(kept / "wheel")
    with View(daemon.home) as view:
        view.ask("rescan")
        view.ask("set_mark", path=str(kept).replace("\\", "\\\\"), verdict="keep", reason="Patched.")
        shutil.rmtree(kept)
        view.ask("rescan")
    parent = page.locator(f'#review input[value="{kept.parent}"]')
    gone = page.get_by_role("region", name="Kept, but gone")
    expect(gone).to_contain_text("Patched.")
    expect(parent).to_be_disabled()
    press(page, "Map")
    gone.get_by_role("button", name="Clear").click()
    expect(gone).to_have_count(0)
    press(page, "Clean up")
    expect(parent).to_be_enabled()


def test_an_interrupted_deletion_and_an_old_scan_read_as_such(page, home, daemon):
    daemon.stop(signal.SIGKILL)
    path = str(Path.home() / ".cache/pip")
    with closing(sqlite3.connect(home.state / "removals.sqlite")) as database, database:
        entry = journal.begin(database, time.time(), path, 2 * MIB, "delete", "A cache.")
    os.rename(path, remnants.remnant_path(path, entry))
    daemon.start()
    expect(row(page, ".cache/pip.half-deleted")).to_contain_text("interrupted")
    press(page, "History")
    expect(row(page, ".cache/pip")).to_contain_text("Interrupted.")

    # The daemon's clock cannot be moved, so its replies are aged on their way to the page.
    old = "This list is from a scan made 3h ago."
    rescans = []

    def age_replies(socket):
        def from_page(frame):
            if (message := json.loads(frame)).get("request") == "rescan":
                rescans.append(message["arguments"])
            server.send(frame)

        def from_daemon(frame):
            message = json.loads(frame)
            if "outdated" in message.get("result", {}) and not rescans:
                message["result"]["outdated"] = old
            socket.send(json.dumps(message))

        server = socket.connect_to_server()
        socket.on_message(from_page)
        server.on_message(from_daemon)

    page.route_web_socket("**/view", age_replies)
    page.reload()
    press(page, "Clean up")
    expect(page.locator("#review-outdated")).to_contain_text(old)
    press(page, "Scan again")
    expect(page.locator("#review-outdated")).to_be_hidden()
    assert rescans == [{}]


def test_a_managed_item_has_a_command_to_copy_and_cannot_be_picked(page, daemon):
    plant(".android/avd/<b>.avd/userdata.img", size=MIB)
    daemon.call("rescan")
    managed = page.get_by_role("region", name="By their own command")
    expect(managed).to_contain_text("The apps and data on it are lost.")
    expect(managed.get_by_role("checkbox")).to_have_count(0)
    press(managed, "Copy")
    expect(page.get_by_text("Copied the command.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "avdmanager delete avd --name '<b>'"
