"""The command, the terminal map and the page say the same of the same removal, and find a running one."""

import os
import re
import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import anyio
import pytest
from playwright.sync_api import expect

from elbowroom.services.client.link import own_command
from tests.support.clutter import node_project, plant
from tests.support.daemon import GIVE_UP, elbowroom, eventually
from tests.support.forest import MIB
from tests.support.terminal import browsing
from tests.support.view import View

COPIES = ("a/film.mkv", "b/film.mkv", "c/film.mkv")


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch):
    monkeypatch.chdir(Path.home())


def in_terminal(home, act):
    """Runs the pilot in a thread, since Playwright has this one's event loop."""

    async def run():
        async with browsing(home, Path.home(), size=(100, 40)) as terminal:
            return await act(terminal)

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(anyio.run, run).result()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def sentences(text):
    """The sentences about a removal, less what one front end adds."""
    starts = "Move |Moved |The space |A copy goes|It stays|One copy always|\\d+ items? (?:will )?stay"
    return set(re.findall(rf"(?:{starts}).*?(?:\?|\.(?!\d))", " ".join(text.split())))


def by_command():
    return elbowroom("clean", "--duplicates", input="1-3\ny\n").stdout


async def by_terminal(terminal):
    await terminal.press("=")
    await terminal.sees("1 set of duplicates", *COPIES)
    await terminal.press("space", "space", "space", "d")
    # Until it is laid out again, a new text has only the one line of the old.
    await terminal.sees("to the Trash?", "will not find the other.")
    asked = terminal.text
    await terminal.press("y")
    await terminal.sees("Moved ", "empty the Trash.", "trashed")
    return f"{asked} {terminal.text}".replace("Move to the Trash", "").replace("y move to Trash", "")


def by_page(page):
    press(page, "Clean up")
    press(page, "Duplicates")
    expect(page.locator("#review-duplicates")).to_contain_text("1 set of duplicates, wasting 4.00 MiB")
    for copy in COPIES:
        page.locator("#review-duplicates").get_by_role("checkbox", name=copy).check()
    expect(page.locator("#review-total")).to_have_text("2 items (4.00 MiB) and 1 last copy picked")
    press(page, "Move to Trash…")
    dialog, report = page.get_by_role("dialog"), page.locator("#review-report")
    expect(dialog).to_contain_text("to the Trash?")
    asked = dialog.inner_text().removesuffix("Move to Trash")
    press(dialog, "Move to Trash")
    expect(report).to_contain_text("Moved ")
    said = f"{asked} {report.inner_text()}"
    expect(page.locator("#review-duplicates")).not_to_contain_text("1 set")
    return said


def test_all_three_ask_and_report_alike_when_the_last_copy_is_picked_too(home, daemon, open_page):
    for number, copy in enumerate(COPIES):
        plant(copy, size=2 * MIB, days=30)
        Path(copy).write_bytes(b"film" * (MIB // 2))
        plant(f"{os.path.dirname(copy)}/own-{number}")
    page = open_page(daemon, Path.home())
    said = []
    for front_end in (by_command, lambda: in_terminal(home, by_terminal), lambda: by_page(page)):
        said.append(sentences(front_end()))
        assert sum(map(os.path.exists, COPIES)) == 1
        log = elbowroom("clean", "--log").stdout
        assert elbowroom("clean", "--restore", "last", "--yes").returncode == 0
        with View(home) as view:
            view.ask("find_duplicates")
    assert said[0] == said[1] == said[2]
    assert said[0] >= {
        "Move 2 items (4.00 MiB) to the Trash?",
        "It stays, as the last copy.",
        "Moved 2 items (4.00 MiB) to the Trash.",
        "1 item stayed.",
    }
    assert "batch 3: 2 items (4.00 MiB), 1 item spared" in log
    assert "It went as a copy of" in log


@contextmanager
def held_after_two_items(home):
    """Starts `clean --yes` on many folders. Each write to the journal after the second item's is slow."""
    for number in range(12):
        node_project(f"project-{number:02}")
    slow = (
        "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n LIMIT 3000000) SELECT max(x) FROM n"
    )
    with closing(sqlite3.connect(home.state / "removals.sqlite")) as journal:
        later = f"NEW.path > CAST('{Path.home()}/project-02' AS BLOB)"
        journal.execute(f"CREATE TRIGGER s BEFORE INSERT ON removals WHEN {later} BEGIN SELECT ({slow}); END")
    command = [*own_command(), "clean", "--yes"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as clean:
        try:
            eventually(lambda: len(left()) <= 10)
            yield clean
        finally:
            clean.kill()


def left():
    return list(Path.home().glob("project-*/node_modules"))


def test_a_page_that_is_loaded_during_a_batch_shows_it_stops_it_and_restores_all_of_it(
    home, daemon, open_page
):
    page = open_page(daemon, Path.home())
    daemon.call("overview")
    with held_after_two_items(home) as clean:
        page.reload()
        press(page, "Clean up")
        expect(page.locator("#review-total")).to_contain_text(" of 12: project-")
        press(page.locator("#review > footer"), "Stop")
        expect(page.locator("#review-report")).to_contain_text("stayed.")
        assert clean.wait(GIVE_UP) == 1
    stayed = len(left())
    press(page, "History")
    expect(page.locator("#review-history h2")).to_contain_text(f"{stayed} item")
    expect(page.locator("#review-history")).to_contain_text("The batch was stopped before its turn.")
    press(page, "Restore all")
    expect(page.locator("#review-report")).to_contain_text(f"Restored {12 - stayed} items.")
    assert len(left()) == 12


async def stop_in_terminal(terminal):
    await terminal.sees("X stops. Removing")
    await terminal.press("X")
    await terminal.sees("stayed.")


STOPS = {
    "terminal": lambda home, _: in_terminal(home, stop_in_terminal),
    "another command": lambda *_: elbowroom("clean", "--stop", check=True),
    "Ctrl+C": lambda _, clean: clean.send_signal(signal.SIGINT),
}


@pytest.mark.parametrize("by", STOPS)
def test_a_running_batch_can_be_stopped(home, daemon, by):
    with held_after_two_items(home) as clean:
        STOPS[by](home, clean)
        said = clean.communicate(timeout=GIVE_UP)[0]
    assert f"Moved {12 - len(left())} items" in said
    assert " stayed." in said


def test_a_command_whose_daemon_dies_says_what_went(home, daemon):
    with held_after_two_items(home) as clean:
        daemon.stop(signal.SIGKILL)
        said = clean.communicate(timeout=GIVE_UP)[0]
    elbowroom("stop")
    assert clean.returncode == 1
    assert f"Batch 1 was cut short: {12 - len(left())} items" in said
    assert f"trashed  {Path.home()}/project-00/node_modules" in said
    assert "elbowroom clean --restore 1" in said


def test_the_loser_of_two_removals_says_that_the_items_had_gone(home, daemon):
    node_project("site")
    with View(home) as view:
        arguments = {"plan": view.ask("reclaimable")["plan"], "paths": [f"{Path.home()}/site/node_modules"]}
        view.ask("reclaim", **arguments)
        assert (
            view.ask("reclaim", **arguments)["statement"]["headline"]
            == "Nothing was removed. 1 item had gone already."
        )
        assert len(view.ask("history")["batches"]) == 1


def test_history_totals_linked_folders_together_and_one_button_empties_them(home, daemon, open_page):
    for name in "ab":
        node_project(name)
    plant("a/node_modules/left-pad/blob.js", size=20 * MIB)
    os.link("a/node_modules/left-pad/blob.js", "b/node_modules/left-pad/blob.js")
    elbowroom("clean", "--only", "a/node_modules", "--only", "b/node_modules", "--yes", check=True)
    page = open_page(daemon, Path.home())
    press(page, "Clean up")
    press(page, "History")
    expect(page.locator("#review-history h2")).to_contain_text("2 items (20.")
    expect(page.locator("#review-trash")).to_contain_text("In the Trash from here: 2 items (20.")
    press(page, "Empty…")
    expect(page.get_by_role("dialog")).to_contain_text("Delete 2 items (20.")
    press(page.get_by_role("dialog"), "Delete for good")
    expect(page.locator("#review-trash")).to_be_hidden()
    assert not os.listdir(".local/share/Trash/files")
