"""What is removed is what was reviewed: the view requests, on the real actors and a real disk."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import anyio
import pytest

from elbowroom.protocol.errors import Refusal, Unavailable
from elbowroom.protocol.messages.disk import Rescan, ScanFinished, WaitForScan
from elbowroom.protocol.messages.verdicts import SetMarks
from elbowroom.protocol.wire import Hello
from elbowroom.services.disk.scan.scanner import Scanner
from elbowroom.services.disk.scan.state import TreeState
from elbowroom.services.reclaim import last_check
from elbowroom.services.reclaim.actor import Reclaimer
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.planning import review
from elbowroom.services.reclaim.planning.store import PlanStore
from elbowroom.services.reclaim.views import reclaim, reclaimable, selection
from elbowroom.services.storage.home import Home
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.verdicts.actor import Verdicts
from tests.support.clutter import PNPM_FILE, at_home, git, listing, mark, node_project, plant, python_project
from tests.support.daemon import GIVE_UP, eventually
from tests.support.forest import MIB
from tests.support.mesh import running

pytestmark = pytest.mark.anyio

TARGET = "a/node_modules"
FILE = f"{TARGET}/left-pad/index.js"


def absolute(path):
    return str(Path.home() / path)


def let_the_clock_tick():
    """Files are dated by a clock that lags, so a write just after a scan could seem to come before it."""
    probe = Path(os.environ["ELBOWROOM_HOME"], "clock")
    probe.touch()
    began = probe.stat().st_ctime
    eventually(lambda: probe.touch() or probe.stat().st_ctime > began + 0.01)


class Client:
    def __init__(self, mesh):
        self.mesh, self.root = mesh, str(Path.home())

    async def ask(self, request, **arguments):
        call = Call(self.mesh, Hello("view", "/", self.root))
        return await request.answer(arguments, call)

    async def review(self, **arguments):
        """The reply, with its items by their paths from the home folder."""
        reply = await self.ask(reclaimable, **arguments)
        let_the_clock_tick()
        return reply | {"items": {item["shown"]: item for item in reply["items"]}}

    async def rescan(self, path=None):
        ticket = await self.mesh.ask(Rescan(self.root, path and absolute(path)))
        assert await self.mesh.ask(WaitForScan(self.root, 9, ticket)) is None

    async def delete(self, review, *paths):
        return await self.ask(reclaim, paths=list(map(absolute, paths)), method="delete", plan=review["plan"])

    async def outcome(self, review, path=TARGET):
        return (await self.delete(review, path))["outcomes"][0]["outcome"]

    async def refusal(self, review, path=TARGET):
        before = listing()
        (outcome,) = (await self.delete(review, path))["outcomes"]
        assert outcome["outcome"] == "refused"
        assert listing() == before
        return outcome["detail"]


@pytest.fixture
async def client(home, monkeypatch):
    monkeypatch.chdir(Path.home())
    node_project("a")
    async with running(
        scanner=lambda mesh: Scanner(Home.locate(), mesh),
        tree=TreeState,
        verdicts=lambda mesh: Verdicts(home, mesh),
        reclaim=lambda mesh: Reclaimer(home, mesh),
    ) as mesh:
        yield Client(mesh)


async def test_a_plan_and_its_ticks_survive_a_rescan_that_finds_no_change(client):
    picked = await client.review()
    await client.rescan()
    assert (await client.review())["items"][TARGET]["state"] == picked["items"][TARGET]["state"]
    assert await client.outcome(picked) == "deleted"


@pytest.mark.parametrize("rescanned", [None, "a", TARGET])
async def test_a_rescan_and_anothers_list_do_not_bless_a_new_file(client, rescanned):
    picked = await client.review()
    plant(f"{TARGET}/left-pad/my-patch.js", days=0)
    await client.rescan(rescanned)
    assert (await client.review())["items"][TARGET]["state"] != picked["items"][TARGET]["state"]
    assert "changed since" in await client.refusal(picked)


async def test_a_change_that_no_tree_shows_changes_the_state(client):
    picked = await client.review()
    os.rename(FILE, f"{TARGET}/left-pad/mine.js")
    await client.rescan()
    assert (await client.review())["items"][TARGET]["state"] != picked["items"][TARGET]["state"]


@pytest.mark.parametrize("renamed", [False, True])
async def test_a_tick_outlives_a_restart_only_if_the_item_is_untouched(client, monkeypatch, renamed):
    state = (await client.review())["items"][TARGET]["state"]
    if renamed:
        os.rename(FILE, f"{TARGET}/left-pad/mine.js")
    monkeypatch.setattr(PlanStore, "_latest", lambda *_: None)
    await client.rescan()
    assert ((await client.review(picked=[state]))["items"][TARGET]["state"] != state) == renamed


async def test_an_item_too_large_to_compare_is_held_to_its_first_showing_once(client, monkeypatch):
    monkeypatch.setattr(review, "_MOST_COMPARED", 0)
    await client.review()
    os.chmod(f"{TARGET}/left-pad", 0o755)
    await client.rescan()
    assert "changed since" in await client.refusal(await client.review())
    assert await client.outcome(await client.review()) == "deleted"


async def test_a_review_mark_after_the_pick_holds_until_it_is_seen(client):
    picked = await client.review()
    await client.mesh.ask(SetMarks(client.root, True, (at_home(mark(TARGET, "review")),)))
    again = await client.review()
    assert again["items"][TARGET]["state"] != picked["items"][TARGET]["state"]
    assert "An agent marked it review" in await client.refusal(picked)
    assert await client.outcome(again) == "deleted"


async def test_an_identical_project_renamed_into_its_place_stays(client):
    node_project("b")
    picked = await client.review()
    os.rename("a", "away")
    os.rename("b", "a")
    await client.rescan("a")
    await client.review()
    assert "another has taken its place" in await client.refusal(picked)


EVIDENCE = {
    "do not say how to install": lambda: os.unlink("lab/api/requirements.txt"),
    "Its project is active": lambda: plant("lab/docs/notes.md", days=0),
    "git tracks files in it": lambda: git("lab", "add", "--force", "."),
    "git tracks files in it is unknown": lambda: Path("lab/.git/index").write_text("damaged"),
    "a symbolic link": lambda: os.symlink("api/.venv/bin/activate", "lab/tool"),
    "far-away": lambda: os.symlink("lab/api/.venv/bin/activate", "far-away"),
}


@pytest.mark.parametrize("said", EVIDENCE)
async def test_the_evidence_is_read_again_from_disk(client, monkeypatch, said):
    monkeypatch.setattr(last_check, "_REUSE", 0)
    python_project("lab/api")
    git("lab", "init")
    picked = await client.review()
    assert picked["items"]["lab/api/.venv"]["recommended"]
    EVIDENCE[said]()
    assert said in await client.refusal(picked, "lab/api/.venv")


@pytest.mark.parametrize("said", [*list(EVIDENCE)[:5], "synchronised", "launcher script"])
async def test_a_change_during_a_batch_is_seen_though_an_untouched_project_is_not_scanned_again(
    client, monkeypatch, said
):
    def add_a_launcher():
        plant("bin/tool", text=f"#!{absolute('lab/api/.venv/bin/activate')}")
        os.chmod("bin/tool", 0o755)

    changes = EVIDENCE | {"synchronised": lambda: plant("lab/.stfolder/a"), "launcher script": add_a_launcher}
    python_project("lab/api")
    plant("bin/other")
    git("lab", "init")
    picked = await client.review()
    delete, read_again, scanned = removal.delete_as_shown, last_check.LastCheck._read_again, []
    monkeypatch.setattr(last_check, "_REUSE", 0)
    monkeypatch.setattr(last_check, "_COARSEST_CLOCK", 0)
    # Other tests change the folders above this home.
    monkeypatch.setattr(last_check, "lineage", lambda path: [path])
    monkeypatch.setattr(
        last_check.LastCheck, "_read_again", lambda *given: scanned.append(given[1]) or read_again(*given)
    )
    monkeypatch.setattr(
        removal, "delete_as_shown", lambda *given: (delete(*given), let_the_clock_tick(), changes[said]())
    )
    first, second = (await client.delete(picked, TARGET, "lab/api/.venv"))["outcomes"]
    assert (first["outcome"], second["outcome"]) == ("deleted", "refused")
    assert said in second["detail"]
    assert scanned == [client.root, absolute("lab")]


async def test_cautions_that_were_shown_do_not_stop_a_pick(client):
    node_project("a", days=0)
    for link in ("a/tool", "0-tool"):
        os.symlink(absolute(FILE), link)
    picked = await client.review()
    assert len(picked["items"][TARGET]["cautions"]) == 2
    assert await client.outcome(picked) == "deleted"


async def test_a_process_that_began_after_the_list_keeps_its_folder(client):
    picked = await client.review()
    async with await anyio.open_process(["cat"], cwd=TARGET):
        assert "in use by cat" in await client.refusal(picked)


async def test_what_a_partial_rescan_found_can_go_but_only_from_a_list_that_showed_it(client):
    earlier = await client.review()
    node_project("a/new")
    plant(f"{TARGET}/left-pad/.DS_Store")
    await client.rescan("a/new")
    await client.rescan(f"{TARGET}/left-pad")
    later = await client.review()
    reply = await client.delete(later, "a/new/node_modules", TARGET)
    assert [each["outcome"] for each in reply["outcomes"]] == ["deleted", "deleted"]
    node_project("a/new")
    await client.rescan()
    assert "not on the list" in await client.refusal(earlier, "a/new/node_modules")


async def test_a_store_and_its_project_are_totalled_together_and_free_space_is_measured(client, monkeypatch):
    store = ".local/share/pnpm/store"
    plant(PNPM_FILE, size=8 * MIB)
    os.mkdir(f"{TARGET}/.cache")
    os.link(PNPM_FILE, f"{TARGET}/.cache/blob.pack")
    review = await client.review()
    alone, together = [
        (await client.ask(selection, plan=review["plan"], paths=list(map(absolute, paths))))["freed"]
        for paths in ([store], [store, TARGET, TARGET])
    ]
    assert alone == review["items"][store]["freed"] < MIB < 8 * MIB <= together < 9 * MIB
    # Other programs write to the real disk meanwhile, so the gauge is given one that only this test changes.
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1000 - len(listing())))
    names = len(listing())
    reply = await client.delete(review, store, TARGET)
    (space,) = reply["space"]
    assert reply["freed"] == together
    assert space["after"] - space["before"] == names - len(listing()) == 10
    assert client.root.startswith(space["volume"])


async def test_a_plan_that_was_never_made_is_refused(client):
    await client.review()
    for arguments in ({"plan": "guess"}, {}):
        with pytest.raises(Refusal, match=r"Review it again|plan is required"):
            await client.ask(reclaim, paths=[absolute(TARGET)], **arguments)
    assert FILE in listing()


async def test_a_batch_goes_on_when_its_client_leaves(client, monkeypatch):
    for project in "bc":
        node_project(project)
    review, delete, left = await client.review(), removal.delete_as_shown, threading.Event()
    asking = anyio.CancelScope()

    def leave_then_delete(*arguments):
        anyio.from_thread.run_sync(asking.cancel)
        left.wait(GIVE_UP)
        delete(*arguments)

    monkeypatch.setattr(removal, "delete_as_shown", leave_then_delete)
    with client.mesh.subscribe(ScanFinished, capacity=1) as scans:
        with asking:
            await client.delete(review, *review["items"])
        left.set()
        await scans.receive()
    assert asking.cancelled_caught
    assert not [path for path in listing() if "node_modules" in path]


async def test_what_went_is_reported_even_if_no_rescan_can_follow(client, monkeypatch):
    review, ask = await client.review(), client.mesh.ask

    async def without_rescans(request):
        if isinstance(request, Rescan):
            raise Unavailable("The tree actor stopped during this request.")
        return await ask(request)

    monkeypatch.setattr(client.mesh, "ask", without_rescans)
    assert await client.outcome(review) == "deleted"


async def test_a_file_that_is_written_during_the_deletion_is_not_deleted(client, monkeypatch):
    review, delete = await client.review(), removal.delete_as_shown
    monkeypatch.setattr(removal, "delete_as_shown", lambda *given: (plant(FILE, text="mine"), delete(*given)))
    assert await client.outcome(review) == "failed"
    (written,) = (path for path in listing() if path.endswith("left-pad/index.js"))
    assert await anyio.Path(written).read_text() == "mine"


async def test_a_folder_that_is_moved_in_after_the_last_check_is_not_deleted(client, monkeypatch):
    plant("photos/wedding.jpg", text="mine")
    review, delete = await client.review(), removal.delete_as_shown

    def move_in_then_delete(root, path, *rest):
        os.rename(Path.home() / "photos", f"{path}/photos")
        delete(root, path, *rest)

    monkeypatch.setattr(removal, "delete_as_shown", move_in_then_delete)
    assert await client.outcome(review) == "failed"
    assert [path for path in listing() if path.endswith("photos/wedding.jpg")]


async def interrupt(client, home, monkeypatch):
    """Leaves the disk and the journal as a kill does, after one file has gone."""
    review, unlink, calls = await client.review(), os.unlink, iter([True])

    def unlink_once(name, dir_fd):
        if not next(calls, False):
            raise InterruptedError
        unlink(name, dir_fd=dir_fd)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", unlink_once)
        await client.delete(review, TARGET)
    with closing(sqlite3.connect(home.state / "removals.sqlite")) as journal, journal:
        journal.execute("UPDATE removals SET outcome = 'begun', detail = NULL")


async def test_a_half_deleted_folder_is_shown_as_such_and_can_be_finished(client, home, monkeypatch):
    for dependency in "xyz":
        plant(f"{TARGET}/{dependency}/package.json", f"{TARGET}/{dependency}/test/id_rsa")
    os.unlink(f"{TARGET}/.package-lock.json")  # With no record, no file is a stranger's.
    await interrupt(client, home, monkeypatch)
    node_project("a")
    await client.rescan()
    review, remnant = await client.review(), f"{TARGET}.half-deleted-1"
    assert {path: item["recommended"] for path, item in review["items"].items()} == {
        remnant: False,
        TARGET: True,
    }
    assert "half deleted" in review["items"][remnant]["cautions"][0]
    assert await client.outcome(review, remnant) == "deleted"
    assert [item["recommended"] for item in (await client.review())["items"].values()] == [True]


async def test_a_folder_that_was_half_deleted_under_its_own_name_is_not_starred(client, home, monkeypatch):
    monkeypatch.setattr(removal, "_rename", lambda *_: False)
    await interrupt(client, home, monkeypatch)
    review = await client.review()
    assert not review["items"][TARGET]["recommended"]
    assert "interrupted" in review["items"][TARGET]["cautions"][0]
    assert await client.outcome(review) == "deleted"
