"""Removing copies, against a real daemon: the bytes are compared again, and one copy always stays."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.clutter import git
from tests.support.copies import album, noise, write
from tests.support.daemon import elbowroom, eventually
from tests.support.fixtures import daemon_fixture, home_fixture
from tests.support.forest import MIB
from tests.support.view import View

home = home_fixture("module")
daemon = daemon_fixture("module")


@pytest.fixture(autouse=True)
def root(daemon, monkeypatch):
    """A root of the test's own, in which `write` and `album` put their files."""
    folder = Path(tempfile.mkdtemp(dir=Path.home()))
    monkeypatch.setattr(Path, "home", lambda: folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def view(daemon, root):
    with View(daemon.home, root) as client:
        yield client


def search(view):
    assert view.ask("find_duplicates")["complete"]
    return view.ask("reclaimable", duplicates=True)


def mark_safe(daemon, *paths):
    for path in paths:
        daemon.call("annotate", root=Path.home(), path=path, verdict="safe", reason="It is a copy.")


def remove(view, review, *paths, **options):
    """Returns "trashed", or else the reason why not, for each path."""
    picks = [str(Path.home() / path) for path in paths]
    outcomes = view.ask("reclaim", plan=review["plan"], paths=picks, **options)["outcomes"]
    return {
        os.path.relpath(each["path"]): each["outcome"] if each["outcome"] == "trashed" else each["detail"]
        for each in outcomes
    }


def item(review, shown):
    return next(each for each in review["items"] if each["shown"] == shown)


def vouch(view, path):
    view.ask("set_mark", path=str(Path.home() / path), verdict="safe", reason="Not needed.")


def listed(view):
    view.ask("rescan")
    return view.ask("reclaimable")


def empty(view):
    outcomes = view.ask("empty_trash")["outcomes"]
    return {os.path.relpath(each["path"]): each["detail"] or each["outcome"] for each in outcomes}


@pytest.fixture
def song():
    write(noise(1), "music/song.flac", "dump/song.flac")
    write(b"other", "dump/note", "music/list")


def test_picking_every_copy_leaves_one_and_the_total_says_so(view, root):
    write(noise(1), "a", "b", "c")
    review = search(view)
    assert not any(each["recommended"] for each in review["items"])
    assert view.ask("reclaimable")["items"] == []
    picks = [each["path"] for each in review["items"]]
    selection = view.ask("selection", plan=review["plan"], paths=picks)
    assert (selection["freed"], selection["staying"]) == (2 * MIB, [str(root / "a")])
    assert "only go to the Trash" in remove(view, review, "b", method="delete")["b"]
    outcomes = remove(view, review, "a", "b", "c")
    assert (outcomes["b"], outcomes["c"], os.listdir()) == ("trashed", "trashed", ["a"])
    assert "One copy always stays" in outcomes["a"]
    assert "may be the last copy" in remove(view, review, "a")["a"]
    assert {entry["reason"] for entry in view.ask("removals", within=True)["removals"]} == {"duplicate"}


def test_the_copy_that_stays_is_the_likely_original_whatever_the_dates(view):
    names = (
        "Downloads/film.mov",
        "work/film (1).mov",
        "work/film copy.mov",
        "work/film.mov",
        "z_old/film.mov",
    )
    write(noise(1), *names)
    os.utime(names[0], (1, 1))
    outcomes = remove(view, search(view), *names)
    assert [path for path in names if outcomes[path] != "trashed"] == ["work/film.mov"]


@pytest.mark.parametrize(
    "change",
    [
        lambda: write(b"a Caption", "b/notes/first.txt"),
        lambda: os.unlink("b/film.mov"),
        lambda: shutil.rmtree("b") or os.symlink("a", "b"),
    ],
    ids=["edited", "emptied", "linked"],
)
def test_a_copy_stays_if_its_survivor_has_changed_since_the_list(view, change):
    album("a", "b")
    review = search(view)
    change()
    assert "may be the last copy" in remove(view, review, "a")["a"]
    assert os.path.exists("a/film.mov")


@pytest.mark.parametrize(("folder", "loose"), [("a", "z"), ("z", "a")])
def test_one_stays_when_the_survivor_lies_in_another_picked_folder(daemon, view, folder, loose):
    write(noise(1), f"{folder}/film", loose)
    os.utime(f"{folder}/film", (1, 1))
    write(b"more", f"{folder}/note")
    search(view)
    mark_safe(daemon, folder)
    outcomes = remove(view, view.ask("reclaimable", duplicates=True), folder, loose)
    assert (outcomes[loose], os.listdir()) == ("trashed", [folder])


def test_a_part_of_a_surviving_folder_stays_too(daemon, view):
    album("a copy", "b")
    search(view)
    mark_safe(daemon, "b/film.mov")
    outcomes = remove(view, view.ask("reclaimable", duplicates=True), "a copy", "b/film.mov")
    assert outcomes["a copy"] == "trashed"
    assert os.path.exists("b/film.mov")


def test_a_cache_is_no_survivor_and_keeps_and_protections_hold(daemon, view, root):
    write(noise(1), "app/node_modules/x/blob", "blob")
    write(b"{}", "app/package.json")
    write(noise(2), "Backups/film", "film", "kept/film")
    daemon.call("annotate", root=root, path="kept", verdict="keep", reason="Mine.")
    review = search(view)
    assert [each["what"] for each in review["duplicates"]["sets"]] == ["3 copies of 1.00 MiB"]
    outcomes = remove(view, review, "blob", "Backups/film", "film", "kept/film")
    assert [path for path, outcome in outcomes.items() if outcome == "trashed"] == ["film"]


def test_an_archive_or_its_folder_can_go_but_not_both(view):
    album("one", "two")
    write(b"more", "two/more")
    for name in ("one", "two"):
        shutil.make_archive(name, "gztar", base_dir=name)
    write(b"new", "two/added")
    review = search(view)
    assert {each["shown"] for each in review["items"]} >= {"one", "one.tar.gz", "two.tar.gz"}
    assert "not on the list" in remove(view, review, "two")["two"]
    remove(view, review, "one", "one.tar.gz", "two.tar.gz")
    assert sorted(os.listdir()) == ["one", "two"]


def test_an_agents_marks_never_take_the_last_copy_even_after_a_restart(daemon, root):
    write(noise(1), "a", "b")
    daemon.call("duplicates", root=root)
    assert "all its content was also in b." in daemon.call("explain", root=root, path="a")
    mark_safe(daemon, "a", "b")
    daemon.restart()
    cleaned = elbowroom("clean", root, "--only", "a", "--only", "b", "--yes")
    assert "Its content is also in b." in cleaned.stdout
    assert "1 item (1.00 MiB)" in cleaned.stdout.replace("at most ", "")
    assert (cleaned.returncode, os.listdir()) == (1, ["a"]), cleaned.stdout + cleaned.stderr
    with View(daemon.home, root) as view:
        assert "may be the last" in item(search(view), "a")["obstacle"]
        view.ask("set_mark", path=str(root / "a"), verdict="safe", reason="Not needed.")
        assert remove(view, view.ask("reclaimable"), "a") == {"a": "trashed"}


@pytest.mark.parametrize("moved", [False, True])
def test_the_folder_that_holds_the_copy_which_stayed_needs_a_mark_on_that_copy(daemon, view, song, moved):
    assert remove(view, search(view), "music/song.flac") == {"music/song.flac": "trashed"}
    search(view)  # It now finds no set.
    folder = "heap" if moved else "dump"
    os.rename("dump", folder)
    daemon.restart()
    with View(daemon.home, Path.home()) as view:
        listed(view)
        for mark in (lambda: mark_safe(daemon, folder), lambda: vouch(view, folder)):
            mark()
            assert f"holds {folder}/song.flac" in remove(view, listed(view), folder)[folder]
        vouch(view, f"{folder}/song.flac")
        review = listed(view)
        assert "may be the last" in " ".join(item(review, folder)["cautions"])
        assert remove(view, review, folder) == {folder: "trashed"}


def test_a_list_from_before_the_search_does_not_take_it_either(view, song):
    view.ask("reclaimable")
    vouch(view, "dump")
    early = view.ask("reclaimable")
    remove(view, search(view), "music/song.flac")
    assert "may be the last" in remove(view, early, "dump")["dump"]
    view.ask("restore")
    assert remove(view, listed(view), "dump") == {"dump": "trashed"}


@pytest.mark.parametrize("lose", ["batch", "hand"])
def test_marks_from_when_there_were_two_never_take_the_second(view, lose):
    write(noise(1), "a", "b")
    search(view)
    vouch(view, "a")
    vouch(view, "b")
    remove(view, view.ask("reclaimable"), "a", "b") if lose == "batch" else os.unlink("b")
    for review in (listed(view), search(view)):
        assert "may be the last" in remove(view, review, "a")["a"]


@pytest.mark.parametrize(
    "change",
    [
        lambda: os.unlink("dump/song.flac"),
        lambda: write(noise(2), "dump/song.flac"),
        lambda: os.renames("dump", ".Trash-1000/files/dump"),
    ],
    ids=["deleted", "overwritten", "trashed"],
)
def test_a_copy_is_not_emptied_once_the_one_that_stayed_has_gone(view, song, change):
    remove(view, search(view), "music/song.flac")
    change()
    view.ask("rescan")
    assert "may be the last" in empty(view)["music/song.flac"]
    view.ask("restore")
    assert Path("music/song.flac").read_bytes() == noise(1)


def test_copies_are_emptied_while_one_stays_even_if_it_has_moved_or_is_an_archives_folder(view):
    write(noise(1), "a", "b")
    album("one")
    shutil.make_archive("one", "gztar", base_dir="one")
    remove(view, search(view), "b", "one.tar.gz")
    shutil.copy("a", "c")
    view.ask("rescan")
    remove(view, search(view), "a")
    os.renames("c", "sorted/d")
    view.ask("rescan")
    assert empty(view) == dict.fromkeys(("a", "b", "one.tar.gz"), "emptied")


@pytest.mark.parametrize("trash", [".Trash/1000/files", ".Trashes/501", "$RECYCLE.BIN/S-1-5"])
def test_a_copy_in_a_drives_trash_is_not_the_one_that_stays(view, trash):
    write(noise(1), "film", f"drive/{trash}/film")
    assert search(view)["duplicates"]["sets"] == []


def track(path):
    git(".", "init", "project")
    git("project", "add", os.path.abspath(path))


@pytest.mark.parametrize(
    ("path", "prepare", "why"),
    [
        ("z/old copy.wav", lambda path: os.symlink(path, "shortcut"), "where a link leads"),
        ("project/old copy.wav", track, "tracked by git"),
        ("song.logicx/Media/old copy.wav", bool, "bundle"),
        ("My Film.unheardof/old copy.wav", bool, "bundle"),
        ("books/a/old copy.wav", lambda _: write(b"", "books/metadata.db"), "library"),
    ],
)
def test_a_copy_that_is_needed_where_it_lies_says_so_and_stays(daemon, view, path, prepare, why):
    write(noise(1), "john.doe/a.wav", path)
    prepare(path)
    first, second = daemon.call("duplicates", root=Path.home()).splitlines()[3:5]
    assert (path in first, why in first, second) == (True, True, "  john.doe/a.wav")
    review = search(view)
    assert why in item(review, path)["obstacle"]
    remove(view, review, "john.doe/a.wav", path)
    assert (os.path.exists(path), os.path.exists("john.doe/a.wav")) == (True, False)


@pytest.mark.parametrize("folder", ["Backup", "backup-2024", "Tool.app/Contents"])
def test_a_backup_or_a_program_is_neither_the_original_nor_a_reason_to_remove_it(daemon, view, folder):
    write(noise(1), f"{folder}/work.xlsx", "work.xlsx", "Downloads/work.xlsx")
    assert daemon.call("duplicates", root=Path.home()).splitlines()[3] == "  work.xlsx"
    outcomes = remove(view, search(view), "work.xlsx", "Downloads/work.xlsx")
    assert [path for path, outcome in outcomes.items() if outcome == "trashed"] == ["Downloads/work.xlsx"]
    assert all(each["obstacle"] for each in search(view)["items"])


def test_clean_searches_and_picks_copies_by_number(root):
    write(noise(1), "a", "b")
    cleaned = elbowroom("clean", root, "--duplicates", input="2\ny\n")
    assert (cleaned.returncode, os.listdir()) == (0, ["a"]), cleaned.stdout


def test_the_page_finds_copies_and_removes_those_that_are_ticked(daemon, root, open_page):
    write(noise(1), "<img src=x>", "second")
    page = open_page(daemon, root)
    page.get_by_text("Clean up", exact=True).click()
    page.get_by_role("button", name="Duplicates", exact=True).click()
    page.get_by_role("button", name="Find duplicates").click()
    copies = page.get_by_role("region", name="2 copies of 1.00 MiB")
    copies.get_by_role("checkbox", name="<img src=x>").check()
    copies.get_by_role("checkbox", name="second").check()
    expect(copies.get_by_role("listitem").first).to_contain_text("stays, as the last copy")
    page.get_by_role("button", name="Move to Trash…").click()
    expect(page.get_by_role("dialog")).to_contain_text("stays, as the last copy")
    page.get_by_role("dialog").get_by_role("button", name="Move to Trash").click()
    expect(page.locator("#review-report")).to_contain_text("Moved 1 item")
    expect(copies).to_have_count(0)
    eventually(lambda: os.listdir() == ["<img src=x>"])
