"""Restoring and emptying, on a real journal and a real Trash."""

import os
import shutil
import subprocess
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.verdicts import SetMarks
from elbowroom.services.reclaim import journal
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.messages import STOPPED, EmptyTrash, Restore
from elbowroom.services.reclaim.trash import freedesktop, items
from elbowroom.services.reclaim.trash.history import RemovalHistory
from elbowroom.services.reclaim.trash.past import PastRemovals
from elbowroom.services.reclaim.turns import Turn
from elbowroom.services.storage.database import Database
from elbowroom.services.storage.files import open_database
from elbowroom.services.verdicts.actor import Verdicts
from tests.support.clutter import at_home, listing, mark, plant
from tests.support.forest import MIB
from tests.support.mesh import running
from tests.support.programs import installed

pytestmark = pytest.mark.anyio

TRASH = Path(".local/share/Trash")


class User:
    def __init__(self, database, mesh):
        self.database = database
        self.mesh = mesh
        self.history = RemovalHistory(database, mesh)
        self.turn = Turn("/", "Doing")

    async def begin(self, path, batch=None):
        return await self.database.run(journal.begin, time.time(), absolute(path), 1, "trash", "", batch)

    async def trash(self, path, batch=None):
        entry = await self.begin(path, batch)
        trashed = items.move_to_trash(os.getcwd(), absolute(path))
        await self.database.run(journal.finish, entry, "trashed", None, trashed)
        return trashed

    async def restore(self, root=".", **arguments):
        return said(await self.history.restore(Restore(absolute(root), "/", **arguments), self.turn))

    async def empty(self, root=".", **arguments):
        return said(await self.history.empty(EmptyTrash(absolute(root), "/", **arguments), self.turn))

    async def log(self):
        await self.history.reconcile()
        return [
            (entry.outcome, entry.in_trash) for entry in await PastRemovals(self.database).latest(10, "/")
        ]


def absolute(path):
    return os.path.abspath(path)


def trash_put(path):
    subprocess.run([installed("trash-put"), path], check=True)


def said(reply):
    return {os.path.relpath(each.path): each.detail or each.outcome for each in reply.outcomes}


def in_trash():
    assert sorted(f"{name}.trashinfo" for name in os.listdir(TRASH / "files")) == sorted(
        os.listdir(TRASH / "info")
    )
    return sorted(os.listdir(TRASH / "files"))


@pytest.fixture(autouse=True)
def clutter(home, monkeypatch):
    monkeypatch.chdir(Path.home())
    plant("a/x/one", "a/x/two", "b/y/file", "c")


@pytest.fixture
async def user(home):
    async with running(verdicts=lambda mesh: Verdicts(home, mesh)) as mesh:
        with closing(Database(home.state / "removals.sqlite", journal.MIGRATIONS)) as database:
            yield User(database, mesh)


async def test_a_stop_leaves_the_items_in_the_trash(user):
    await user.trash("c")
    user.turn.stopping = True
    assert await user.restore() == await user.empty() == {"c": STOPPED}
    assert in_trash() == ["c"]


async def test_batches_come_back_exactly_and_latest_first(user):
    before = listing()
    for path, batch in (("a/x", 1), ("b/y", 1), ("c", 2)):
        await user.trash(path, batch)
    assert await user.restore(dry_run=True) == await user.restore() == {"c": "restored"}
    assert await user.restore() == {"a/x": "restored", "b/y": "restored"}
    assert before.items() <= listing().items()
    assert (await user.restore(), in_trash()) == ({}, [])
    assert await user.restore(batch=2) == {"c": "It has been restored already."}
    with pytest.raises(Refusal, match="no batch 3"):
        await user.restore(batch=3)


async def test_nothing_is_overwritten_and_no_link_is_followed(user):
    trashed = await user.trash("a/x", 1)
    await user.trash("b/y", 1)
    os.mkdir("a/x")
    os.rmdir("b")
    os.symlink("a", "b")
    before, refusals = listing(), await user.restore()
    assert "in its old place" in refusals["a/x"]
    assert "become a link" in refusals["b/y"]
    with pytest.raises(Refusal, match="in its old place"):
        items.restore(trashed, absolute("a/x"))
    assert listing() == before


async def test_a_missing_folder_is_made_again_unless_it_waits_in_the_trash(user):
    for path in ("a/x", "a", "b/y"):
        await user.trash(path)
    os.rmdir("b")
    assert "Restore batch 2 first" in (await user.restore(batch=1))["a/x"]
    assert set((await user.restore(ids=(1, 2, 3))).values()) == {"restored"}


async def test_emptying_takes_only_what_elbowroom_trashed_from_under_the_root(user):
    await user.trash("a/x")
    await user.trash("b/y")
    trash_put("a")
    assert await user.empty("a", dry_run=True) == await user.empty("a") == {"a/x": "emptied"}
    assert in_trash() == ["a", "y"]
    assert await user.log() == [("emptied", False), ("trashed", True)]
    with pytest.raises(Refusal, match="no entry 2"):
        await user.empty("a", ids=(2,))


async def test_a_file_linked_between_items_counts_once(user):
    plant("store", size=MIB)
    os.link("store", "linked")
    for path in ("store", "linked"):
        await user.trash(path)
    for dry_run in (True, False):
        reply = await user.history.empty(EmptyTrash("/", "/", dry_run=dry_run), user.turn)
        assert [outcome.bytes for outcome in reply.outcomes] == [0, MIB]


async def test_a_later_item_of_the_same_name_is_not_taken_for_ours(user):
    trashed = await user.trash("c")
    os.rename(trashed.location, "elsewhere")
    os.unlink(TRASH / "info/c.trashinfo")
    plant("c", days=3)
    trash_put("c")
    assert (
        await user.empty(ids=(1,)) == await user.restore(ids=(1,)) == {"c": "It is not found in the Trash."}
    )
    assert in_trash() == ["c"]


@pytest.mark.parametrize("kept", ["a", TRASH / "files/x/one"])
async def test_a_keep_stops_emptying_but_not_restoring(user, kept):
    await user.trash("a/x")
    await user.mesh.ask(SetMarks(os.getcwd(), True, (at_home(mark(kept, "keep", "user")),)))
    assert "is marked keep" in (await user.empty())["a/x"]
    assert await user.restore() == {"a/x": "restored"}


async def test_what_was_written_in_the_trash_is_not_deleted(user):
    await user.trash("a/x")
    await user.database.run(lambda database: database.execute("UPDATE removals SET time = time - 1"))
    plant(TRASH / "files/x/patch", days=0)
    assert "written to in the Trash" in (await user.empty())["a/x"]
    assert in_trash() == ["x"]


async def test_a_kill_while_trashing_is_made_good(user):
    for path in ("a/x", "c"):
        await user.begin(path)
        trashed = items.move_to_trash(os.getcwd(), absolute(path))
    os.rename(trashed.location, "c")  # As if the kill came between the record and the move.
    assert await user.log() == [("trashed", True), ("interrupted", False)]
    assert in_trash() == ["x"]
    assert await user.restore() == {"a/x": "restored"}


async def test_a_record_is_dated_by_the_journals_clock(user, monkeypatch):
    ahead = time.time() + 5
    monkeypatch.setattr(time, "time", lambda: ahead)
    await user.begin("c")
    items.move_to_trash(os.getcwd(), absolute("c"))
    assert await user.restore() == {"c": "restored"}


@pytest.mark.parametrize("leaving", [User.restore, User.empty])
async def test_a_kill_is_made_good_when_a_trash_name_is_used_twice_in_one_second(user, monkeypatch, leaving):
    monkeypatch.setattr(freedesktop, "DATE_FORMAT", "2020-01-01T00:00:00")
    first = await user.trash("a/x")
    await leaving(user)
    plant("other/x/file")
    await user.begin("other/x")
    assert items.move_to_trash(os.getcwd(), absolute("other/x")).location == first.location
    assert await user.restore() == {"other/x": "restored"}


async def test_a_kill_while_restoring_is_made_good(user):
    os.rename((await user.trash("c")).location, "c")
    assert await user.log() == [("restored", False)]
    assert in_trash() == []


async def test_what_a_kill_left_half_emptied_is_never_restored_and_can_be_finished(user, monkeypatch):
    await user.trash("a/x")
    with monkeypatch.context() as patch:
        patch.setattr(removal, "delete", Mock(side_effect=RuntimeError("killed")))
        with pytest.raises(RuntimeError):
            await user.empty()
    os.unlink(TRASH / "files/x/one")
    assert "part of it may be gone" in (await user.restore(batch=1))["a/x"]
    assert await user.empty() == {"a/x": "emptied"}
    assert in_trash() == []


@pytest.fixture
def first_version(home):
    """A version 1 journal. The Trash holds its `a/x`, and a `c` that was trashed an hour after its own."""
    home.state.mkdir(parents=True, exist_ok=True)
    with closing(open_database(home.state / "removals.sqlite", journal.MIGRATIONS[:1])) as database, database:
        for path, age in (("c", 3600), ("a/x", 0)):
            row = (time.time() - age, os.fsencode(absolute(path)))
            database.execute("INSERT INTO removals VALUES (NULL, ?, ?, 1, 'trash', '', 'trashed', NULL)", row)
            items.move_to_trash(os.getcwd(), absolute(path))
    shutil.rmtree("a")


async def test_a_version_1_journal_finds_its_own_items_and_no_others(first_version, user):
    assert await user.log() == [("trashed", False), ("trashed", True)]
    assert await user.restore(batch=2) == {"a/x": "restored"}
    assert await user.empty() == {}
    assert in_trash() == ["c"]
