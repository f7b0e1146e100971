"""The terminal map against a real daemon. The tests share that, and each has a root of its own."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from textual.events import MouseScrollUp

from elbowroom.services.browse.widgets import RowList
from elbowroom.services.client.link import own_command
from tests.support.clutter import node_project, plant
from tests.support.daemon import GIVE_UP, elbowroom
from tests.support.fixtures import daemon_fixture, home_fixture
from tests.support.pseudo_terminal import PseudoTerminal
from tests.support.terminal import browsing

pytestmark = pytest.mark.anyio

home = home_fixture("module")
daemon = daemon_fixture("module")

MIB = 2**20


@pytest.fixture
def root(request, daemon):
    root = Path.home() / f"root{request.node.location[1]}"
    plant("videos/2024/trip.mp4", size=5 * MIB, under=root)
    plant("backup.tar", size=3 * MIB, days=900, under=root)
    plant("a-note.txt", under=root)
    node_project(f"{root.name}/site", size=2 * MIB)
    plant("site/index.js", size=8192, under=root)
    return root


def names(terminal):
    return [line.split()[-1] for line in terminal.lines[2:-4] if line.strip()]


async def test_ncdus_keys_move_sort_and_search(home, root):
    async with browsing(home, root) as terminal:
        assert names(terminal) == ["videos/", "backup.tar", "site/", "a-note.txt"]
        await terminal.press("j", "j", "l")
        assert names(terminal) == ["node_modules/", "index.js", "package.json"]
        await terminal.press("h")
        assert "site/" in terminal.selected
        await terminal.press("n", "n")
        assert names(terminal) == ["videos/", "site/", "backup.tar", "a-note.txt"]
        await terminal.press("M")
        assert "2y backup.tar" in terminal.text
        assert "backup.tar" in terminal.selected

        await terminal.press("/", *"a/b", "enter")
        await terminal.sees("matches one name, not a path")
        await terminal.press("escape", "/", *"oops", "ctrl+u", *"trip", "enter")
        await terminal.sees("1 match, 5.00 MiB", "videos/2024/trip.mp4")
        await terminal.press("enter")
        assert f"{root}/videos/2024" in terminal.lines[0]

        shutil.rmtree(root / "videos/2024")
        await terminal.press("h", "r")
        await terminal.sees("Nothing here.")


async def test_a_shows_apparent_sizes_and_e_hides_dot_files(home, root):
    plant(".secret", "draft~", under=root)
    with (root / "sparse.img").open("wb") as file:
        file.truncate(900 * MIB)
    async with browsing(home, root) as terminal:
        assert names(terminal)[0] == "videos/"
        await terminal.press("a")
        await terminal.sees("Apparent↓", "900 MiB", "MiB apparent")
        assert names(terminal)[0] == "sparse.img"
        assert "videos/" in terminal.selected
        await terminal.press("e")
        await terminal.sees("2 hidden")
        assert not {".secret", "draft~"} & set(names(terminal))
        await terminal.press("e")
        await terminal.sees(".secret", "draft~")


async def test_a_changing_tree_keeps_the_folder_the_cursor_and_the_ticks(home, daemon, root):
    async with browsing(home, root) as terminal:
        await terminal.press("j", "j", "l", "j", "space")
        plant("site/huge.bin", size=9 * MIB, days=400, under=root)
        await terminal.sees("huge.bin")
        assert names(terminal)[0] == "huge.bin"
        assert "package.json" in terminal.selected
        assert [line.split()[-1] for line in terminal.lines if line.startswith("*")] == ["index.js"]

        await terminal.press("x")
        await terminal.sees("site/node_modules")
        await terminal.press("space")
        node_project(f"{root.name}/bigger", size=4 * MIB)
        daemon.call("rescan", root=root)
        await terminal.sees("bigger/node_modules", "1 item (2.0")
        assert terminal.selected.startswith(" [x]")


async def test_the_open_folder_is_followed_when_a_folder_above_it_is_renamed(home, root):
    async with browsing(home, root, size=(130, 30)) as terminal:
        await terminal.press("l", "l")
        await terminal.sees(">trip.mp4")
        os.rename(root / "videos", root / "films")
        await terminal.sees("films/2024", ">trip.mp4")


async def test_a_folder_that_goes_while_it_is_open_is_left_without_complaint(home, root):
    async with browsing(home, root, size=(130, 30)) as terminal:
        await terminal.press("l", "l", "w")
        await terminal.sees(">trip.mp4", "Since the scan before")
        os.rename(root / "videos/2024", root / "2025")
        await terminal.until(lambda: terminal.lines[0].split()[0].endswith("videos"))
        assert "has no" not in terminal.text


async def test_the_mouse_selects_and_opens_and_the_other_lists_lead_to_the_map(home, root):
    async with browsing(home, root) as terminal:
        await terminal.pilot.click(offset=(40, 4), times=2)
        await terminal.sees("node_modules/")
        await terminal.press("h", "T")
        await terminal.sees("video .mp4")
        await terminal.press("enter")
        await terminal.sees("1 match, 5.00 MiB")
        await terminal.press("q", "q", "?")
        await terminal.sees("Find and remove duplicates")
        await terminal.press("end")
        await terminal.sees("Show these keys")
        await terminal.press("q", "L")
        await terminal.sees("backup.tar", "Largest files")
        await terminal.press("enter")
        await terminal.until(lambda: "videos/2024 " in terminal.lines[0] and "trip.mp4" in terminal.selected)


async def test_growth_covers_rows_too_small_for_a_tile(home, root):
    async with browsing(home, root) as terminal:
        plant("site/new.txt", size=8192, under=root)
        plant("backup.tar", size=MIB, under=root)
        await terminal.press("r", "W")
        await terminal.sees("+8.00 KiB site/", "-2.00 MiB backup.tar", "same videos/")
        assert names(terminal)[0] == "site/"
        await terminal.press("tab")
        await terminal.sees("■ up ■ same ■ down 10%")
        assert "Size" not in terminal.text
        await terminal.press("tab")
        await terminal.until(lambda: names(terminal)[:1] == ["site/"] and "■" not in terminal.text)


async def test_an_agents_marks_and_focus_arrive_with_their_reasons(home, daemon, root):
    async with browsing(home, root) as terminal:
        daemon.call("annotate", root=root, path="videos/2024", verdict="review", reason="Also on the NAS")
        await terminal.sees(
            "An agent marked videos/2024. Review: Also on the NAS (by an agent)", "1 mark inside"
        )
        assert "Shown on 1 open page" in daemon.call("focus", root=root, path="videos/2024/trip.mp4")
        await terminal.sees(
            "An agent points at videos/2024/trip.mp4. Review: Also on the NAS (by an agent, on 2024)"
        )
        assert "trip.mp4" in terminal.selected

        await terminal.press("K", *"Mine")
        daemon.call("focus", root=root, path="backup.tar")
        await terminal.sees("An agent points at backup.tar")
        await terminal.press("enter", "V")
        await terminal.sees("videos/2024/trip.mp4 keep: Mine")
    assert "No page shows" in daemon.call("focus", root=root, path="videos")


async def test_a_file_goes_only_once_marked_safe_and_confirmed_and_comes_back(home, root):
    async with browsing(home, root) as terminal:
        await terminal.press("j", "d")
        await terminal.sees("Nothing will be removed.", "only once you mark it safe")
        await terminal.press("y", "S")
        await terminal.sees("to the Trash?", "Nothing shows that 1 of these would come back")
        await terminal.press("n", "D")
        await terminal.sees("it can only go to the Trash")
        await terminal.press("y", "n", "d")
        await terminal.sees("to the Trash?")
        assert (root / "backup.tar").exists()
        await terminal.press("y")
        await terminal.sees("Moved 1 item (3.00 MiB) to the Trash.")
        assert not (root / "backup.tar").exists()

        await terminal.press("u")
        await terminal.sees("in the Trash backup.tar")
        await terminal.press("r")
        await terminal.sees("Put back 1 item?")
        await terminal.press("y")
        await terminal.sees("Restored 1 item.")
        assert (root / "backup.tar").stat().st_size == 3 * MIB


async def test_a_pick_that_changes_during_the_confirmation_stays(home, daemon, root):
    async with browsing(home, root) as terminal:
        await terminal.press("x")
        await terminal.sees("site/node_modules")
        await terminal.press("space", "d")
        await terminal.sees("to the Trash?")
        daemon.call("annotate", root=root, path="site/node_modules", verdict="review", reason="Patched")
        await terminal.sees("Nothing will be removed.", "It changed since you picked it.")
        await terminal.press("y", "n")
        await terminal.sees("1 item changed, and lost the tick.")
        assert (root / "site/node_modules").exists()


async def test_odd_names_are_shown_escaped_and_can_be_opened_and_marked(home, root):
    shown = {"\x1b[2J\x07": r"\x1b[2J\x07", "[red]a\\n\n": r"\x5bred]a\\n\n", os.fsdecode(b"\xff"): r"\xff"}
    for name in shown:
        plant(f"odd/{name}/inside", under=root)
    async with browsing(home, root / "odd") as terminal:
        for _ in shown:
            await terminal.press("K", "enter", "l")
            await terminal.sees("# inside")
            await terminal.press("h", "j")
        assert all(f"# {name}/ keep" in terminal.text for name in shown.values())


async def test_a_wide_folder_loads_more_as_the_cursor_nears_its_end(home, root):
    plant(*(f"wide/{number:04}" for number in range(1200)), size=0, under=root)
    plant("wide/large", size=MIB, under=root)
    async with browsing(home, root / "wide") as terminal:
        await terminal.press("end")
        await terminal.until(lambda: "0199" in terminal.selected)
        await terminal.press("end")
        assert "1199" in terminal.selected
        terminal.app.query_one(RowList).post_message(MouseScrollUp(None, 9, 9, 0, 0, 0, False, False, False))
        await terminal.until(lambda: "1199" not in terminal.text)


async def test_an_export_can_be_browsed_but_nothing_in_it_removed(home, root):
    export = root / "export.json"
    elbowroom("scan", root / "site", "--export", export, check=True)
    async with browsing(home, export, size=(130, 30)) as terminal:
        await terminal.sees("2 files under 1 MiB", ">node_modules/")
        await terminal.press("d")
        await terminal.sees("nothing in it can be removed from here")
        await terminal.press("y", "n", "l")
        await terminal.sees("left-pad/")
        await terminal.press("/", *"left", "enter")
        await terminal.sees("1 match", "only totals of most files under 1 MiB")
    assert (root / "site/node_modules").exists()


async def test_it_keeps_its_place_across_a_restart_of_the_daemon(home, daemon, root):
    async with browsing(home, root) as terminal:
        await terminal.press("j", "j", "l", "j")
        daemon.stop(signal.SIGKILL)
        await terminal.sees("The daemon has stopped")
        plant("site/zebra.txt", under=root)
        daemon.start()
        await terminal.sees("zebra.txt", " Total ")
        assert "index.js" in terminal.selected
        assert "stopped" not in terminal.text


def test_the_real_command_takes_keys_that_were_typed_ahead_in_order(root):
    with PseudoTerminal(*own_command(), "browse", root) as terminal:
        terminal.seconds_until("█")
        terminal.press("/oops\x15tripx\x7f\r")
        terminal.seconds_until("1 match, 5.00 MiB")
        terminal.press("qq")
        terminal.settle()
        assert terminal.process.wait(GIVE_UP) == 0


def test_without_a_terminal_it_says_so_and_without_a_desktop_open_points_to_it(root):
    refused = elbowroom("browse", root)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "needs a terminal" in refused.stderr
    assert f"elbowroom browse {root}" in elbowroom("open", root, check=True).stderr
