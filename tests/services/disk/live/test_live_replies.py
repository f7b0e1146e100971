"""What agents and maps see of a disk that changes under a running daemon."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest

from elbowroom.protocol.messages.disk import GetScan, WaitForScan
from elbowroom.services.disk.live import current
from elbowroom.services.disk.scan import state
from elbowroom.services.disk.scan.scanner import Scanner
from elbowroom.services.host.watching.allowance import watches_of
from elbowroom.services.serving.client_counter import ClientCounter
from tests.support.clutter import node_project, plant
from tests.support.daemon import GIVE_UP, eventually
from tests.support.mesh import running
from tests.support.pipe import Pipe
from tests.support.view import View

MIB = 2**20

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/sys/fs/inotify"), reason="needs inotify")


@pytest.fixture
def root():
    plant("root/a/old.bin", "root/b/notes.txt", size=MIB)
    return Path.home() / "root"


def snapshots(home):
    return sorted(home.state.glob("snapshots/*/*.snapshot"))


def test_the_next_reply_shows_a_change_and_says_that_it_is_live(daemon, root):
    assert daemon.call("overview", root=root).count(f"Root {root}: live.") == 1
    plant("root/a/new/pyvenv.cfg")
    node_project("root/site", size=MIB)
    os.remove(root / "a/old.bin")
    assert "a/new/pyvenv.cfg" in daemon.call("find", root=root, pattern="PYVENV.*")
    assert "cache:" in daemon.call("tree", root=root)
    assert 'has no "old.bin"' in daemon.refusal("explain", root=root, path="a/old.bin")


def test_agents_that_share_readings_each_see_what_they_did_before_asking(daemon, root):
    daemon.call("overview", root=root)

    def work(agent):
        with Pipe(root) as pipe:
            for turn in range(5):
                name = f"note-{agent}-{turn}"
                plant(f"root/b/{name}")
                assert "matched: 1," in pipe.call("find", pattern=name)
                pipe.call("annotate", path=f"b/{name}", verdict="keep", reason="Mine.")
                assert "marked:keep" in pipe.call("find", pattern=name)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))


def test_with_watch_off_replies_give_their_age_but_explain_and_annotate_look(home, daemon, root):
    home.config_file.write_text("watch = false\n")
    assert f"Root {root}: scanned just now." in daemon.call("tree", root=root)
    plant("root/b/new.txt", "root/c/fresh.txt")
    os.remove(root / "a/old.bin")
    assert "matched: 0" in daemon.call("find", root=root, pattern="new.txt")
    assert "A file." in daemon.call("explain", root=root, path="b/new.txt")
    assert "A file." in daemon.call("explain", root=root, path="c/fresh.txt")
    assert "old.bin" in daemon.refusal("annotate", root=root, path="a/old.bin", verdict="safe", reason="Old.")
    assert daemon.actor("tree")["watches"] == 0

    home.config_file.write_text("watch = true\n")
    eventually(lambda: f"Root {root}: live." in daemon.call("tree", root=root))


def test_a_live_change_writes_no_snapshot_and_leaves_the_baseline(home, daemon, root):
    daemon.call("tree", root=root)
    first = eventually(lambda: snapshots(home))
    plant("root/b/more.bin", size=2 * MIB)
    assert "+2.00 MiB" in daemon.call("growth", root=root)
    assert snapshots(home) == first

    assert "2.00 MiB more than at the last scan" in daemon.call("rescan", root=root)
    plant("root/b/yet-more.bin", size=MIB)
    assert "+3.00 MiB" in daemon.call("growth", root=root)


def test_growth_that_is_too_slow_for_any_one_rescan_is_saved_once_it_adds_up(home, daemon, root):
    plant("root/large.bin", size=18 * MIB)
    daemon.call("tree", root=root)
    for day in range(2):
        eventually(lambda: len(snapshots(home)) == 1)
        plant(f"root/b/{day}.txt", size=16 * 1024)
        daemon.call("rescan", root=root)
    eventually(lambda: len(snapshots(home)) == 2)


def test_a_map_is_told_of_a_change_and_a_shown_plan_stays_as_it_was(home, daemon, root):
    node_project("root/site")
    with View(home, root) as view:
        before = view.show(root)
        plan = view.ask("reclaimable")
        plant("root/b/unrelated.txt")
        view.event("disk-changed")
        after = view.ask("scan")
        assert (after["files"], after["dated"], after["state"]) == (
            before["files"] + 1,
            before["dated"],
            "Live",
        )
        assert view.ask("reclaimable")["plan"] == plan["plan"]

        plant("root/site/node_modules/mine.txt")
        assert view.ask("scan")["files"] == after["files"] + 1
        view.reply("reclaim", plan=plan["plan"], paths=[f"{root}/site/node_modules"], method="delete")
        assert (root / "site/node_modules/mine.txt").exists()


def test_a_sweep_finds_a_write_through_a_link_that_has_gone(daemon, root):
    daemon.call("tree", root=root)
    os.link(root / "a/old.bin", root / "b/link")
    with open(root / "b/link", "ab") as file:
        file.write(bytes(MIB))
    os.remove(root / "b/link")
    eventually(lambda: "2.00 MiB  a/old.bin" in daemon.call("top", root=root, kind="files"))


def test_a_root_that_is_deleted_is_not_called_live_and_is_followed_again_once_back(daemon, root):
    daemon.call("tree", root=root)
    shutil.rmtree(root)
    assert "No such file or directory" in daemon.call("tree", root=root)
    plant("root/again.txt")
    eventually(lambda: "matched: 1" in daemon.call("find", root=root, pattern="again.txt"))
    assert ": live." in daemon.call("tree", root=root)


@asynccontextmanager
async def followed(home, root, clients=None):
    """Yields a function that asks for the root's scan, from actors in this process."""
    actors = {
        "scanner": lambda mesh: Scanner(home, mesh),
        "tree": lambda mesh: state.TreeState(mesh, home, clients),
    }
    async with running(**actors) as mesh:
        await mesh.ask(WaitForScan(str(root), WaitForScan.deadline / 2))
        with anyio.fail_after(GIVE_UP):
            yield lambda: mesh.ask(GetScan(str(root), (None,)))


@pytest.mark.anyio
async def test_watches_end_after_the_last_client_leaves_and_the_next_sees_what_changed(
    home, root, monkeypatch
):
    monkeypatch.setattr(state, "UNWATCH_AFTER", 0.05)
    clients = ClientCounter()
    async with followed(home, root, clients) as scan:
        with clients.counting():
            while (await scan()).unwatched():
                pass
            await anyio.sleep(2 * state.UNWATCH_AFTER)
            assert watches_of(str(os.getpid())) == 3
        while watches_of(str(os.getpid())):  # noqa: ASYNC110
            await anyio.sleep(0.01)
        plant("root/b/meanwhile.txt")
        with clients.counting():
            while (latest := await scan()).unwatched():
                pass
            assert latest.tree.find(f"{root}/b/meanwhile.txt")


@pytest.mark.anyio
async def test_a_tree_that_reports_nothing_is_still_swept_while_it_is_asked_about(home, root, monkeypatch):
    for name in ("_QUIET_SWEEP_AFTER", "_SOONEST_SWEEP"):
        monkeypatch.setattr(current, name, 0.1)
    monkeypatch.setattr(current, "_SWEEPING_SHARE", 1)
    async with followed(home, root) as scan:
        before = (await scan()).tree.bytes[0]
        os.link(root / "b/notes.txt", root.with_name("outside"))
        root.with_name("outside").write_bytes(os.urandom(2 * MIB))
        while (await scan()).tree.bytes[0] != before + MIB:  # noqa: ASYNC110
            await anyio.sleep(0.05)
