"""The checks at the moment of removal, on the real actor and a real disk."""

import os
import shutil
import sqlite3
from collections import namedtuple
from contextlib import closing
from pathlib import Path

import anyio
import pytest
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Rescan
from elbowroom.protocol.messages.verdicts import GetMarks, SetMarks
from elbowroom.services.disk.scan.scanner import Scanner
from elbowroom.services.reclaim.actor import Reclaimer
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.messages import STOPPED, GetPlan, GetRemovals, MakePlan, Remove, StopBatches
from elbowroom.services.reclaim.trash.items import move_to_trash
from elbowroom.services.runtime.actor import Actor, handler
from elbowroom.services.storage.home import Home
from elbowroom.services.verdicts.actor import Verdicts
from tests.support.clutter import (
    PNPM_FILE,
    at_home,
    git,
    listing,
    mark,
    node_project,
    plant,
    scan,
    write_catalogue,
)
from tests.support.mesh import running
from tests.support.processes import NOBODY, without_root_powers

pytestmark = pytest.mark.anyio

TARGET = "site/node_modules"
FILE = f"{TARGET}/left-pad/index.js"


Seen = namedtuple("Seen", "scan review")


class NoRescans(Actor):
    """Stands in for the tree state, since each test hands over the scans that it made."""

    @handler
    async def _rescan(self, request: Rescan):
        return 0


class User:
    def __init__(self, mesh):
        self.mesh = mesh

    async def mark(self, *words, root=""):
        await self.mesh.ask(SetMarks(str(Path.home() / root), True, (at_home(mark(*words)),)))

    async def review(self, scan):
        """The list that is shown of a scan."""
        return Seen(scan, await self.mesh.ask(MakePlan(scan)))

    async def sees(self, *arguments, **settings):
        return await self.review(scan(*arguments, **settings))

    async def delete(self, seen, path=TARGET):
        plan = await self.mesh.ask(GetPlan(seen.scan.root, seen.review.plan))
        path = os.path.join(Path.home(), path)
        with await self.mesh.ask(Remove(plan, (path,), "delete", seen.scan)) as batch:
            *_, report = [news async for news in batch]
        return report.reply.outcomes[0]

    async def refusal(self, seen, path=TARGET):
        before = listing()
        outcome = await self.delete(seen, path)
        assert (outcome.outcome, outcome.freed) == ("refused", 0)
        assert listing() == before
        assert not await self.journal()
        return outcome.detail

    async def journal(self):
        return await self.mesh.ask(GetRemovals(10))


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    monkeypatch.chdir(Path.home())
    node_project("site")


@pytest.fixture
async def user(home):
    actors = {"verdicts": lambda mesh: Verdicts(home, mesh), "reclaim": lambda mesh: Reclaimer(home, mesh)}
    async with running(
        scanner=lambda mesh: Scanner(Home.locate(), mesh), tree=lambda _: NoRescans(), **actors
    ) as mesh:
        yield User(mesh)


async def test_a_target_goes_whole_and_nothing_that_it_links_to(user):
    plant("site/packages/a/index.js", "site/shared.bin", f"{TARGET}/.cache/caf\udce9\n/-rf.pack")
    os.symlink("../packages/a", f"{TARGET}/a")
    os.symlink("nowhere", f"{TARGET}/dangling")
    os.link("site/shared.bin", f"{TARGET}/.cache/shared.pack")
    os.mkfifo(f"{TARGET}/pipe")
    outside = {path: facts for path, facts in listing().items() if not path.startswith(TARGET)}
    assert (await user.delete(await user.sees())).outcome == "deleted"
    assert listing() == outside


async def test_a_stop_ends_its_own_roots_batch_after_the_current_item(user):
    for name in "abcd":
        node_project(name)
    seen = await user.sees()
    plan = await user.mesh.ask(GetPlan(seen.scan.root, seen.review.plan))

    async def stopped(names, root):
        paths = tuple(f"{seen.scan.root}/{name}/node_modules" for name in names)
        with await user.mesh.ask(Remove(plan, paths, "delete", seen.scan)) as batch:
            await batch.receive()
            await user.mesh.ask(StopBatches(root))
            *_, report = [news async for news in batch]
        return [outcome.detail or outcome.outcome for outcome in report.reply.outcomes]

    assert await stopped("ab", seen.scan.root) == ["deleted", STOPPED]
    assert "b/node_modules/left-pad/index.js" in listing()
    assert await stopped("cd", "/another/root") == ["deleted", "deleted"]


async def test_no_depth_is_too_great(user):
    os.chdir(TARGET)
    for _ in range(300):
        os.mkdir("twenty-letters-long-")
        os.chdir("twenty-letters-long-")
    os.chdir(Path.home())
    assert (await user.delete(await user.sees())).outcome == "deleted"
    assert TARGET not in listing()


def test_read_only_folders_go_as_in_gos_module_cache():
    os.chmod(f"{TARGET}/left-pad", 0o555)
    for folder in ("..", "site", TARGET, f"{TARGET}/left-pad"):
        os.chown(folder, os.geteuid() or NOBODY, -1)
    with without_root_powers():
        removal.delete(str(Path.home()), str(Path.home() / TARGET))
    assert not os.path.exists(TARGET)


async def test_removing_a_store_does_not_count_as_a_write_in_the_project_linked_to_it(user):
    plant(PNPM_FILE)
    os.mkdir(f"{TARGET}/.cache")
    for name in ("blob.pack", "blob-2.pack"):  # One file whose time of change moved alone would be a doubt.
        os.link(PNPM_FILE, f"{TARGET}/.cache/{name}")
    seen = await user.sees()
    assert (await user.delete(seen, ".local/share/pnpm/store")).outcome == "deleted"
    assert (await user.delete(seen)).outcome == "deleted"


@pytest.mark.parametrize(
    "path", ["..", "../home", f"{TARGET}/", f"{TARGET}/..", f"./{TARGET}", "site//node_modules", "gone"]
)
async def test_only_a_path_that_the_scan_spells_can_go(user, path):
    assert await user.refusal(await user.sees(), path) == "It is not in this scan."


async def test_a_target_outside_the_root_stays_and_so_does_the_root(user):
    node_project("site-2")
    assert await user.refusal(await user.sees("site"), "site-2/node_modules") == "It is not in this scan."
    assert "the scan's root" in await user.refusal(await user.sees(TARGET))


@pytest.mark.parametrize("path", ["site", f"{TARGET}/left-pad", "site/package.json"])
async def test_what_was_never_offered_stays(user, path):
    assert "neither a cleanup target nor marked safe" in await user.refusal(await user.sees(), path)


async def test_what_does_not_regenerate_is_never_deleted_for_good(user):
    await user.mark("site", "safe", "user")
    assert "only go to the Trash" in await user.refusal(await user.sees(), "site")


async def test_the_trash_is_never_emptied(user):
    plant(".local/share/Trash/files/draft")
    await user.mark(".local/share/Trash", "safe", "user")
    assert "clean --empty-trash" in await user.refusal(await user.sees(), ".local/share/Trash")


@pytest.mark.parametrize("swapped", [TARGET, "site"])
async def test_a_link_swapped_in_is_not_followed(user, swapped):
    seen = await user.sees()
    os.rename(swapped, "precious")
    os.symlink(Path.home() / "precious", swapped)
    assert "is now a link" in await user.refusal(seen)


@pytest.mark.parametrize("remove", [removal.delete, move_to_trash])
def test_a_link_swapped_in_after_the_checks_is_not_followed_either(remove):
    os.rename("site", "precious")
    os.symlink("precious", "site")
    with pytest.raises(Refusal, match="is now a link"):
        remove(str(Path.home()), str(Path.home() / TARGET))
    assert os.path.exists(FILE)


def test_a_folder_moved_out_in_mid_removal_does_not_lead_the_removal_after_it(monkeypatch):
    plant("precious/left-pad/mine")
    unlink = os.unlink

    def move_then_unlink(name, dir_fd):
        if name == "index.js":
            os.rename(f"{TARGET}/left-pad", "precious/moved")
        unlink(name, dir_fd=dir_fd)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", move_then_unlink)
        with pytest.raises(Refusal, match="was moved"):
            removal.delete(str(Path.home()), str(Path.home() / TARGET))
    assert os.path.exists("precious/left-pad/mine")


CHANGES = {
    "a new file": lambda: plant(f"{TARGET}/left-pad/notes.md", days=0),
    "a rewrite of the same size, with its old date put back": lambda: plant(FILE, text="y" * 100),
    "an old file moved in": lambda: os.rename("site/index.js", FILE),
    "a rename": lambda: os.rename(FILE, f"{FILE}x"),
    "a removal": lambda: os.unlink(FILE),
    "a write through another name": lambda: Path("linked").write_text("y" * 100),
    "a write through another name, with its old date put back": lambda: plant("linked", text="y" * 100),
    "a file in its place": lambda: (shutil.rmtree(TARGET), plant(TARGET)),
    "another project in its project's place": lambda: (os.rename("site", "away"), os.rename("twin", "site")),
    "git add": lambda: (git("site", "init"), git("site", "add", ".")),
}


@pytest.mark.parametrize("change", CHANGES)
async def test_what_changed_since_the_scan_stays(user, change):
    node_project("twin", size=101)
    plant("linked", "twin/node_modules/linked")
    os.link("linked", f"{TARGET}/linked")
    seen = await user.sees()
    CHANGES[change]()
    assert "changed since the scan" in await user.refusal(seen)


async def test_what_is_already_gone_is_said_to_be(user):
    seen = await user.sees()
    shutil.rmtree(TARGET)
    assert "no longer there" in await user.refusal(seen)


@pytest.mark.parametrize("mount", ["site", TARGET, f"{TARGET}/left-pad"])
async def test_a_mount_since_the_scan_is_not_crossed(user, monkeypatch, mount):
    seen = await user.sees()
    monkeypatch.setattr(removal, "mount_points", lambda: ["/", str(Path.home() / mount)])
    assert "mounted" in await user.refusal(seen)


async def test_what_was_not_all_scanned_stays(user):
    assert "not scanned" in await user.refusal(await user.sees(exclude=("left-pad",)))


@pytest.mark.parametrize("author", ["user", "agent"])
@pytest.mark.parametrize("kept", ["site", TARGET, f"{TARGET}/left-pad", FILE])
async def test_a_keep_above_it_on_it_or_in_it_holds(user, kept, author):
    seen = await user.sees()
    await user.mark(kept, "keep", author)
    assert 'keep: "A reason."' in await user.refusal(seen)


async def test_the_users_keep_holds_from_a_scan_of_another_root(user):
    await user.mark(f"{TARGET}/left-pad", "keep", "user", root="site")
    assert "The user marked" in await user.refusal(await user.sees())


async def test_a_keep_that_comes_while_the_disk_is_being_checked_holds(user, monkeypatch):
    check = removal.check_unchanged

    def slow_check(*arguments):
        check(*arguments)
        anyio.from_thread.run(user.mark, TARGET, "keep", "user")

    seen = await user.sees()
    monkeypatch.setattr(removal, "check_unchanged", slow_check)
    assert "The user marked it keep" in await user.refusal(seen)


@pytest.mark.parametrize("author", ["user", "agent"])
async def test_a_safe_mark_does_not_cover_something_precious(user, author):
    plant("site/deploy/id_ed25519")
    await user.mark("site", "safe", author)
    assert "keys or credentials" in await user.refusal(await user.sees(), "site")


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"from_snapshot": True}, "saved scan"),
        ({"status": "stopped"}, "not complete"),
        ({"status": "scanning"}, "not complete"),
        ({"local": False}, "imported or remote"),
    ],
)
async def test_nothing_goes_on_the_word_of_a_tree_that_is_not_this_disk_now(user, state, cause):
    with pytest.raises(Refusal, match=cause):
        await user.review(evolve(scan(), **state))


async def test_nothing_goes_while_the_catalogue_is_newer_than_the_scan_or_broken(user, home):
    seen = await user.sees()
    write_catalogue(home, "[[protection]")
    assert "edited after this scan" in await user.refusal(seen)
    with pytest.raises(Refusal, match=r"mine\.toml"):
        await user.sees()


async def test_nothing_is_offered_while_the_marks_are_unknown(home):
    async with running(reclaim=lambda mesh: Reclaimer(home, mesh)) as mesh:
        with pytest.raises(Refusal, match="marks are unknown"):
            await User(mesh).sees()


async def test_the_journal_is_on_disk_before_the_first_file_goes(user, home, monkeypatch):
    delete, read = removal.delete_as_shown, []

    def read_then_delete(*arguments):
        with closing(sqlite3.connect(home.state / "removals.sqlite")) as journal:
            read.extend(journal.execute("SELECT path, outcome, reason FROM removals"))
        delete(*arguments)

    monkeypatch.setattr(removal, "delete_as_shown", read_then_delete)
    outcome = await user.delete(await user.sees())
    assert read == [(bytes(Path.home() / TARGET), "begun", "cache:node_modules")]
    assert [(entry.outcome, entry.bytes) for entry in await user.journal()] == [("deleted", outcome.freed)]


async def test_nothing_goes_if_the_journal_cannot_be_written(user, home):
    with closing(sqlite3.connect(home.state / "removals.sqlite")) as journal:
        journal.execute("CREATE TRIGGER full BEFORE INSERT ON removals BEGIN SELECT RAISE(FAIL, 'full'); END")
    assert "The journal comes first" in await user.refusal(await user.sees())


async def test_a_failure_part_way_is_reported_and_journalled(user, monkeypatch):
    def deny(name, dir_fd):
        raise PermissionError(13, "Permission denied", name)

    with monkeypatch.context() as patch:
        patch.setattr(os, "rmdir", deny)
        outcome = await user.delete(await user.sees())
    assert outcome.detail.startswith("Permission denied (left-pad). Part of it may be gone. The rest is in")
    assert [(entry.outcome, entry.detail) for entry in await user.journal()] == [("failed", outcome.detail)]


async def test_a_removed_folders_mark_does_not_pass_to_a_new_one(user):
    await user.mark(TARGET, "safe")
    await user.mark("site/node", "review")
    await user.delete(await user.sees())
    assert await user.mesh.ask(GetMarks(str(Path.home()))) == (at_home(mark("site/node", "review")),)
