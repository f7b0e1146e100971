"""What a mark binds as roots, names and contents change. On the real actor and a real disk."""

import os
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.marks import Marking
from elbowroom.protocol.messages.verdicts import ClearMarks, GetMarks, SetMark
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.storage.files import open_database
from elbowroom.services.verdicts import store
from elbowroom.services.verdicts.actor import Verdicts
from elbowroom.services.verdicts.identity import identity_of
from tests.support.clutter import at_home, mark, node_project, plant, scan
from tests.support.mesh import running

pytestmark = pytest.mark.anyio

TARGET = "a/site/node_modules"


class Marks:
    def __init__(self, mesh):
        self.mesh = mesh

    async def set(self, *words, root=""):
        seen = scan(root)
        await self.mesh.ask(SetMark(seen.root, True, at_home(mark(*words)), seen))

    async def clear(self, path):
        return await self.mesh.ask(ClearMarks(str(Path.home()), str(Path.home() / path)))

    async def examiner(self, root=""):
        seen = scan(root)
        return Examiner(seen, time.time(), await self.mesh.ask(GetMarks(seen.root, seen)))

    async def shown(self, root=""):
        in_force = (await self.examiner(root)).marks
        return {each.path.removeprefix(f"{Path.home()}/"): each.verdict for each in in_force}

    async def obstacle(self, root=""):
        (target,) = (await self.examiner(root)).targets()
        return target.obstacle


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    monkeypatch.chdir(Path.home())
    node_project("a/site")


@pytest.fixture
async def marks(home):
    async with running(verdicts=lambda mesh: Verdicts(home, mesh)) as mesh:
        yield Marks(mesh)


@pytest.mark.parametrize("author", ["user", "agent"])
@pytest.mark.parametrize("path", ["a", TARGET, f"{TARGET}/left-pad"])
async def test_a_keep_binds_and_shows_under_every_root_that_it_touches(marks, author, path):
    plant("b/file")
    await marks.set(path, "keep", author, root="a")
    for root in ("", "a", "a/site"):
        assert "keep" in await marks.judgement.veto(root)
        assert await marks.shown(root) == {path: "keep"}
    assert await marks.shown("b") == {}
    assert await marks.clear(path) == 1
    assert await marks.judgement.veto("a") is None


@pytest.mark.parametrize("path", ["a/site", TARGET])
async def test_an_agents_safe_does_not_lift_another_roots_keep(marks, path):
    await marks.set(path, "keep", root="a")
    await marks.set(TARGET, "safe")
    assert await marks.shown() == {path: "keep"}
    assert await marks.judgement.veto()


async def test_the_users_keep_governs_all_below_it_but_their_own_later_exception(marks):
    await marks.set("a/site", "review")
    await marks.set(f"{TARGET}/left-pad", "safe")
    await marks.set(TARGET, "safe", "user")
    await marks.set("a", "keep", "user")
    for root in ("", "a/site"):
        examiner = await marks.examiner(root)
        tree = examiner.scan.tree
        kept = tree.size(tree.find(str(Path.home() / (root or "a"))))
        assert Marking.of(tree, examiner.marks).totals() == {"safe": 0, "review": 0, "keep": kept}
        assert await marks.judgement.veto(root)
    await marks.set(TARGET, "safe", "user")
    assert await marks.judgement.veto() is None


async def test_a_keep_that_has_gone_says_how_to_clear_it(marks):
    await marks.set(f"{TARGET}/left-pad", "keep", "user", root="a")
    shutil.rmtree(f"{TARGET}/left-pad")
    plant(f"{TARGET}/other/index.js")  # On ext4, it gets the inode number of the one that went.
    assert f"elbowroom clean --unmark {Path.home()}/{TARGET}/left-pad" in await marks.judgement.veto()
    with pytest.raises(Refusal, match="--unmark"):
        await marks.set(TARGET, "safe")
    assert await marks.clear(f"{TARGET}/left-pad") == 1
    assert await marks.judgement.veto() is None


@pytest.mark.parametrize(
    ("old", "new", "kept", "root"),
    [
        ("a/site", "a/shop", "a/shop", ""),
        ("a/site", "site", "site", ""),
        ("a", "b", "b/site", ""),
        ("a/site", "shop", "shop", "shop"),
    ],
)
async def test_a_keep_follows_its_folder(marks, old, new, kept, root):
    if not identity_of("a"):
        pytest.skip("this file system keeps no birth times")
    await marks.set("a/site", "keep", "user")
    os.rename(old, new)
    assert await marks.judgement.veto(root)
    assert await marks.shown() == {"a/site": "keep", kept: "keep"}
    await marks.clear(kept)
    assert await marks.judgement.veto() is None


async def test_a_keep_binds_a_folder_that_was_copied_away_and_linked_back(marks):
    await marks.set("a/site", "keep")
    shutil.copytree("a", "b")
    shutil.rmtree("a")
    os.symlink("b", "a")
    assert await marks.judgement.veto("b")


async def test_clearing_the_keep_of_a_folder_that_became_a_link_leaves_its_targets_own(marks):
    plant("old/file")
    await marks.set("old", "keep")
    await marks.set(TARGET, "keep")
    shutil.rmtree("old")
    os.symlink(TARGET, "old")
    assert await marks.clear("old") == 1
    assert await marks.shown() == {TARGET: "keep"}
    assert await marks.clear("old") == 1
    assert await marks.shown() == {}


def replace():
    shutil.copytree("old", "copy")
    shutil.rmtree("old")
    os.rename("copy", "old")


@pytest.mark.parametrize(
    "change",
    [
        replace,
        lambda: plant("old/new"),
        lambda: plant("old/deep/new"),
        lambda: plant("old/deep/setup.deb", days=0),
        lambda: os.unlink("old/deep/setup.deb"),
    ],
    ids=["replaced", "added", "added deep", "overwritten", "removed"],
)
async def test_a_safe_lapses_when_its_folder_changes(marks, change):
    plant("old/deep/setup.deb")
    await marks.set("old", "safe")
    os.link("old/deep/setup.deb", "another-name")
    assert await marks.shown() == {"old": "safe"}
    change()
    assert await marks.shown() == {}


async def test_a_safe_of_format_1_shows_but_answers_no_doubt(home):
    node_project("a/site", days=0)
    with closing(open_database(home.state / "verdicts.sqlite", store.MIGRATIONS[:1])) as old, old:
        row = (bytes(Path.home()), bytes(Path.home() / TARGET))
        old.execute("INSERT INTO marks VALUES (?, 1, ?, 'safe', 'Idle.', 'user', 0)", row)
    scan()  # Waits for the clock that dates files.
    async with running(verdicts=lambda mesh: Verdicts(home, mesh)) as mesh:
        marks = Marks(mesh)
        (target,) = (await marks.examiner()).targets()
        assert (target.mark.reason, target.verdict) == ("Idle.", "review")
        assert "Mark it again" in target.doubts[-1]
        await marks.set(TARGET, "safe", "user")
        assert (await marks.examiner()).targets()[0].verdict == "safe"
