"""What a mark binds as roots, names and contents change. On the real actor and a real disk."""

import os
import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.marks import Marking
from elbowroom.protocol.messages.verdicts import (
    ClearMarks,
    GetMarks,
    MarksChanged,
    NoteRemoval,
    PrepareRemoval,
    SetMarks,
)
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.host.identity import identity_of
from elbowroom.services.storage.files import open_database
from elbowroom.services.verdicts import store
from elbowroom.services.verdicts.actor import Verdicts
from tests.support.clutter import at_home, mark, node_project, plant, scan
from tests.support.mesh import running

pytestmark = pytest.mark.anyio

TARGET = "a/site/node_modules"

needs_birth_times = pytest.mark.skipif(
    not identity_of(tempfile.gettempdir()), reason="this file system keeps no birth times"
)


class Marks:
    def __init__(self, mesh):
        self.mesh = mesh

    async def set(self, *words, root="", by="first"):
        seen = scan(root)
        (refusal,) = await self.mesh.ask(SetMarks(seen.root, True, (at_home(mark(*words)),), seen, by))
        if refusal:
            raise Refusal(refusal)

    async def remove(self, path, root=""):
        seen, path = scan(root), str(Path.home() / path)
        await self.mesh.ask(PrepareRemoval((path,), seen))
        shutil.rmtree(path)
        await self.shown()  # A page may ask at any moment.
        await self.mesh.ask(NoteRemoval(seen.root, path))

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
        return target.judgement.veto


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
        assert "keep" in await marks.obstacle(root)
        assert await marks.shown(root) == {path: "keep"}
    assert await marks.shown("b") == {}
    assert await marks.clear(path) == 1
    assert await marks.obstacle("a") is None


@pytest.mark.parametrize("path", ["a/site", TARGET])
async def test_an_agents_safe_does_not_lift_another_roots_keep(marks, path):
    await marks.set(path, "keep", root="a")
    await marks.set(TARGET, "safe")
    assert await marks.shown() == {path: "keep"}
    assert await marks.obstacle()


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
        assert await marks.obstacle(root)
    await marks.set(TARGET, "safe", "user")
    assert await marks.obstacle() is None


async def test_a_keep_that_has_gone_says_how_to_clear_it(marks):
    await marks.set(f"{TARGET}/left-pad", "keep", "user", root="a")
    shutil.rmtree(f"{TARGET}/left-pad")
    plant(f"{TARGET}/other/index.js")  # On ext4, it gets the inode number of the one that went.
    assert f"elbowroom clean --unmark {Path.home()}/{TARGET}/left-pad" in await marks.obstacle()
    with pytest.raises(Refusal, match="--unmark"):
        await marks.set(TARGET, "safe")
    assert await marks.clear(f"{TARGET}/left-pad") == 1
    assert await marks.obstacle() is None


@needs_birth_times
@pytest.mark.parametrize(
    ("old", "new", "kept", "root"),
    [
        ("a/site", "a/shop", "a/shop", ""),
        ("a/site", "site", "site", ""),
        ("a", "b", "b/site", ""),
        ("a/site", "shop", "shop", "shop"),
        ("a/site", "far/away/shop", "far/away/shop", ""),
    ],
)
async def test_a_keep_follows_its_folder(marks, old, new, kept, root):
    await marks.set("a/site", "keep", "user")
    os.renames(old, new)
    assert await marks.obstacle(root)
    assert await marks.shown() == {"a/site": "keep", kept: "keep"}
    await marks.clear(kept)
    assert await marks.obstacle() is None


async def test_a_keep_binds_a_folder_that_was_copied_away_and_linked_back(marks):
    await marks.set("a/site", "keep")
    shutil.copytree("a", "b")
    shutil.rmtree("a")
    os.symlink("b", "a")
    assert await marks.obstacle("b")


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


def swap():
    for old, new in (("one", "spare"), ("two", "one"), ("spare", "two")):
        os.rename(f"old/deep/{old}", f"old/deep/{new}")


def overwrite_and_set_the_date_back():
    before = os.stat("old/deep/one")
    Path("old/deep/one").write_bytes(b"y" * before.st_size)
    os.utime("old/deep/one", ns=(before.st_atime_ns, before.st_mtime_ns))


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
        lambda: os.rename("old/deep/one", "old/deep/uno"),
        lambda: os.mkdir("old/deep/empty"),
        swap,
        overwrite_and_set_the_date_back,
    ],
    ids=[
        "replaced",
        "added",
        "added deep",
        "overwritten",
        "removed",
        "renamed",
        "new folder",
        "swapped",
        "backdated",
    ],
)
async def test_a_safe_lapses_when_its_folder_changes(marks, change):
    for name in ("setup.deb", "one", "two"):
        plant(f"old/deep/{name}")
    await marks.set("old", "safe")
    assert await marks.shown() == {"old": "safe"}
    with marks.mesh.subscribe(MarksChanged, capacity=8) as changes:
        change()
        assert await marks.shown() == {}
        assert changes.receive_nowait().root == str(Path.home())


async def test_a_safe_outlasts_hard_links_that_come_and_go_elsewhere(marks):
    for name in ("linked", "single"):
        plant(f"old/{name}")
    os.link("old/linked", "store")
    await marks.set("old", "safe")
    os.unlink("store")
    os.link("old/single", "another-name")
    assert await marks.shown() == {"old": "safe"}


@pytest.mark.parametrize("root", ["", "a"])
async def test_a_safe_outlasts_our_removal_in_it_but_no_change_beside_that(marks, root):
    plant("a/site/dist/page")
    await marks.set("a/site", "safe")
    await marks.set(TARGET, "review", root=root)
    await marks.remove(TARGET, root)
    assert await marks.shown() == {"a/site": "safe"}
    plant("a/site/notes")
    await marks.remove("a/site/dist", root)
    assert await marks.shown() == {}


@pytest.mark.parametrize("verdict", ["safe", "review"])
@pytest.mark.parametrize("other", ["second", ""])
async def test_only_the_connection_that_set_a_keep_can_replace_it(marks, verdict, other):
    await marks.set(TARGET, "keep")
    with pytest.raises(Refusal, match="Only the user"):
        await marks.set(TARGET, verdict, by=other)
    await marks.set(TARGET, verdict)
    assert await marks.shown() == {TARGET: verdict}


async def test_no_detour_lets_another_connection_lift_a_keep(marks):
    await marks.set("a/site", "keep")
    await marks.set("a/site", "keep", by="second")
    with pytest.raises(Refusal):
        await marks.set("a/site", "safe", by="second")
    for verdict in ("review", "keep", "safe"):
        await marks.set(TARGET, verdict, by="second")
        assert await marks.obstacle()


async def test_an_agent_may_make_an_exception_in_its_own_keep_alone(marks):
    await marks.set("a/site", "keep")
    await marks.set(TARGET, "safe")
    assert await marks.obstacle() is None
    await marks.set("a/site", "keep", root="a", by="second")
    await marks.set("a/site", "keep")
    await marks.set(TARGET, "safe")
    assert await marks.obstacle()


@needs_birth_times
async def test_a_kept_file_is_found_when_it_returns_to_the_scan_under_another_name(marks):
    plant("a/thesis.tex")
    await marks.set("a/thesis.tex", "keep", "user", root="a")
    os.rename("a/thesis.tex", "outside")
    assert await marks.shown("a") == {"a/thesis.tex": "keep"}
    os.rename("outside", f"{TARGET}/left-pad/final.tex")
    assert "final.tex" in await marks.obstacle("a")


async def test_a_question_about_one_path_gets_the_same_marks_among_many(marks):
    others = [Path.home() / f"many/{number}" for number in range(40)]
    plant(*(folder / "file" for folder in others))
    seen = scan()
    await marks.mesh.ask(SetMarks(seen.root, True, tuple(mark(str(each), "safe") for each in others), seen))
    for words in (("a", "review"), (f"{TARGET}/left-pad", "keep")):
        await marks.set(*words)

    async def about(path):
        return await marks.mesh.ask(GetMarks(seen.root, seen, str(Path.home() / path)))

    assert [each.verdict for each in await about(TARGET)] == ["review", "keep"]
    assert len(await about("many/7")) == 1
    plant("many/7/new")
    await marks.clear("a")
    assert (await about("many/7"), len(await about(TARGET))) == ((), 1)


@needs_birth_times
async def test_a_live_tree_is_searched_again_for_a_moved_keep_among_many_marks(marks, monkeypatch):
    monkeypatch.setattr("elbowroom.services.verdicts.actor._REUSE", 1e6)
    others = [Path.home() / f"many/{number}" for number in range(20)]
    plant(*(folder / "file" for folder in others))
    await marks.set("a/site", "keep")
    seen = scan()
    await marks.mesh.ask(SetMarks(seen.root, True, tuple(mark(str(each), "keep") for each in others), seen))
    os.rename("a/site", "many/moved")
    live = evolve(scan(), started=seen.started, updated=time.time())
    assert str(Path.home() / "many/moved") in {
        each.path for each in await marks.mesh.ask(GetMarks(seen.root, live))
    }


async def test_a_safe_of_format_1_shows_but_answers_no_doubt(home):
    node_project("a/site", days=0)
    with closing(open_database(home.state / "verdicts.sqlite", store.MIGRATIONS[:1])) as old, old:
        row = (bytes(Path.home()), bytes(Path.home() / TARGET))
        old.execute("INSERT INTO marks VALUES (?, 1, ?, 'safe', 'Idle.', 'user', 0)", row)
    scan()  # Waits for the clock that dates files.
    async with running(verdicts=lambda mesh: Verdicts(home, mesh)) as mesh:
        marks = Marks(mesh)
        (target,) = (await marks.examiner()).targets()
        assert (target.facts.mark.reason, target.judgement.verdict) == ("Idle.", "review")
        assert "Mark it again" in target.judgement.doubts[-1]
        await marks.set(TARGET, "safe", "user")
        assert (await marks.examiner()).targets()[0].judgement.verdict == "safe"
