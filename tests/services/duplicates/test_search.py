"""What a search finds, what it never opens, and what it remembers."""

import os
import shutil
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from elbowroom.services.duplicates import cache, files
from elbowroom.services.duplicates.waste import FileBlocks, wasted_by
from elbowroom.services.host.extents import Extent
from elbowroom.services.host.shared_blocks import span_fields
from tests.support.clutter import scan
from tests.support.copies import album, new_search, noise, rows, search, write
from tests.support.forest import MIB


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch):
    monkeypatch.chdir(Path.home())


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that are opened."""
    names, real = set(), files._open_plainly
    monkeypatch.setattr(
        files, "_open_plainly", lambda path, flags: names.add(os.path.relpath(path)) or real(path, flags)
    )
    return names


@pytest.fixture
def settled(monkeypatch):
    """Lets the cache keep files that were only just written."""
    monkeypatch.setattr(cache, "SETTLING_SECONDS", 0)


def flipped(content, offset):
    return content[:offset] + bytes([content[offset] ^ 1]) + content[offset + 1 :]


def test_sets_come_by_bytes_wasted_and_one_byte_anywhere_tells_files_apart():
    write(noise(1), "a1", "b/a2", "c/a3", "c/a4")
    write(noise(2, 2 * MIB), "big1", "big2")
    for offset in (0, 100_000, MIB // 2, MIB - 1):
        write(flipped(noise(1), offset), f"near{offset}")
    result = search()
    assert rows(result) == [("files", "a1", "b/a2", "c/a3", "c/a4"), ("files", "big1", "big2")]
    assert [found.wasted for found in result.sets] == [3 * MIB, 2 * MIB]
    assert (result.status, result.skipped) == ("done", ())


def test_a_unique_length_is_not_opened_and_a_unique_sample_is_not_read_whole(opened):
    write(noise(1, MIB + 1), "alone")
    write(noise(2), "one")
    write(noise(3), "other")
    assert search().bytes_read < MIB / 10
    assert opened == {"one", "other"}


def test_copied_folders_are_one_row_and_a_third_copy_of_a_part_is_counted_once():
    album("trip", "unsorted/trip again")
    write(noise("film"), "loose.mov")
    result = search()
    assert rows(result) == [
        ("folders", "trip", "unsorted/trip again"),
        ("files", "loose.mov", "trip/film.mov"),
    ]
    assert sum(found.wasted for found in result.sets) // MIB == 2


def test_folders_of_small_files_are_found_even_if_one_has_grown_and_shrunk():
    for number in range(20):
        write(noise(number, 60_000), f"a/{number}.txt", f"b/{number}.txt")
    for number in range(300):
        Path(f"b/{number:050}").touch()
    for number in range(300):
        Path(f"b/{number:050}").unlink()
    assert rows(search()) == [("folders", "a", "b")]


@pytest.mark.parametrize(
    "change",
    [
        lambda: write(b"a Caption", "b/notes/second.txt"),
        lambda: os.rename("b/notes/second.txt", "b/notes/third.txt"),
        lambda: os.mkdir("b/empty"),
        lambda: os.unlink("b/latest") or os.symlink("film.avi", "b/latest"),
    ],
    ids=["a byte", "a name", "an empty folder", "a link"],
)
def test_folders_that_differ_at_all_are_shown_as_their_common_files(change):
    album("a", "b")
    change()
    assert rows(search()) == [("files", "a/film.mov", "b/film.mov")]


def test_hard_links_waste_nothing_and_are_not_read(opened):
    album("a")
    shutil.copytree("a", "b", symlinks=True, copy_function=os.link)
    assert (search().sets, opened) == ((), set())
    shutil.copytree("a", "c", symlinks=True)
    (found,) = search().sets
    assert found.wasted // MIB == 1
    assert {Path(copy.path).name: copy.shared for copy in found.copies} == {"a": True, "b": True, "c": False}


def test_clones_waste_only_the_blocks_that_they_do_not_share():
    shared = 0x2000

    def clone(inode, private, *runs):
        extents = [Extent(0, start, end - start, shared) for start, end in runs]
        return [FileBlocks((1, inode), 1, private, span_fields(extents, 0, 1000, 0))]

    assert wasted_by([clone(1, 0, (0, 1000)), clone(2, 4, (0, 400), (400, 1000))]) == 0
    assert wasted_by([clone(1, 300, (0, 700)), clone(2, 300, (0, 700))]) == 300
    assert wasted_by([clone(1, 0, (0, 1000)), clone(2, 0, (0, 1000)), clone(3, 1000)]) == 1000


def test_holes_are_skipped_and_equal_written_zeros():
    for name, offset, length in (("a", 2**34, 2**35), ("b", 2**34, 2**35), ("c", 2**33, 2**35)):
        with open(name, "wb") as file:
            file.seek(offset + 5)
            file.write(noise(1))
            file.truncate(length)
    with open("b", "r+b") as file:
        file.write(bytes(MIB + 7))
    result = search()
    assert rows(result) == [("files", "a", "b")]
    assert result.bytes_read < 10 * MIB


def test_exclusions_placeholders_fifos_and_the_trash_are_never_opened(opened):
    write(noise(1), "a", "b", "secret.key", "private/c", ".local/share/Trash/files/d")
    write(b"", ".local/share/Trash/files/repository/.git/HEAD")
    for folder in ("x", "y"):
        write(noise(2, 600_000), f"{folder}/one", f"{folder}/two")
        write(b"small", f"{folder}/small.key")
    Path("cloud").touch()
    os.truncate("cloud", MIB)
    write(noise(1), "pipe")
    scanned = scan(exclude=("*.key", "private/"))
    os.unlink("pipe")
    os.mkfifo("pipe")
    result = search(scanned)
    assert (rows(result), opened) == ([("files", "a", "b")], {"a", "b"})
    assert (dict(result.skipped), result.left_out_trash) == ({"placeholder": 1, "changed": 1}, True)


def test_what_appeared_or_became_a_link_since_the_scan_is_not_opened(opened):
    album("a", "b")
    write(noise(1), "here/file", "there/file", "private/file")
    scanned = scan(exclude=("*.key", "private/"))
    write(b"small", "a/notes/new.key", "b/notes/new.key")
    shutil.rmtree("there")
    os.symlink("private", "there")
    result = search(scanned)
    assert rows(result) == [("files", "a/film.mov", "b/film.mov")]
    assert not {"a/notes/new.key", "there/file"} & opened
    assert dict(result.skipped) == {"changed": 3}


@pytest.mark.parametrize(
    ("name", "kind", "top"),
    [
        ("trip.tar.gz", "gz", "trip"),
        ("v1.TGZ", "gz", "trip"),
        ("trip.tar", "", "."),
        ("trip.tar", "", "trip-1.0"),
    ],
)
def test_an_archive_is_found_beside_its_folder_however_it_was_unpacked(name, kind, top):
    album("trip")
    with tarfile.open(name, f"w:{kind}") as archive:
        archive.add("trip", top)
    (found,) = search().sets
    assert [Path(path).name for path in found.paths] == [name, "trip"]
    assert (found.kind, found.exact, found.wasted) == ("archive", True, os.stat(name).st_blocks * 512)


def test_an_archive_counts_only_if_every_byte_of_it_is_in_the_folder():
    write(noise(1), "data/deep/large")
    write(b"first", "data/small")
    with zipfile.ZipFile("data.zip", "w") as archive:
        archive.write("data/deep/large")
        archive.write("data/small")
    assert [found.exact for found in search().sets] == [True]
    write(b"more", "data/added")
    assert [found.exact for found in search().sets] == [False]
    write(b"First", "data/small")
    assert not search().sets
    os.unlink("data/small")
    assert not search().sets


def test_a_damaged_archive_is_reported_and_a_second_one_joined_on_is_not_missed():
    album("trip", "x/cut")
    os.mkdir("x/cut/more")
    with tarfile.open("trip.tar", "w") as archive:
        archive.add("trip")
    with tarfile.open("other.tar", "w") as archive:
        archive.add("trip/notes/first.txt", "trip/only here.txt")
    write(Path("trip.tar").read_bytes() + Path("other.tar").read_bytes(), "trip.tar")
    write(noise(1, MIB + 9), "x/cut.zip")
    result = search()
    assert [found.kind for found in result.sets] == ["files"]
    assert dict(result.skipped) == {"archive": 1}


def test_a_second_search_reads_nothing_until_a_file_changes(settled):
    album("a", "b")
    shutil.make_archive("a", "tar", base_dir="a")
    first, second = search(), search()
    assert (len(first.sets), second.sets, second.bytes_read) == (2, first.sets, 0)
    before = os.stat("b/film.mov")
    write(flipped(noise("film"), 100_000), "b/film.mov")
    os.utime("b/film.mov", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rows(search()) == [("archive", "a", "a.tar")]


def test_a_file_that_was_only_just_written_is_not_remembered(monkeypatch):
    monkeypatch.setattr(cache, "SETTLING_SECONDS", 3600)
    write(noise(1), "a", "b")
    assert search().bytes_read == search().bytes_read > 2 * MIB


@pytest.mark.parametrize("damage", ["noise", "cut", "newer"])
def test_a_cache_that_cannot_be_used_costs_only_time(home, settled, damage):
    write(noise(1), "a", "b")
    expected, path = search().sets, home.state / "duplicates-cache.sqlite"
    if damage == "newer":
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        path.write_bytes(noise(2, 20_000) if damage == "noise" else path.read_bytes()[:5000])
    assert search().sets == expected
    assert (search().bytes_read == 0) == (damage != "newer")


def test_a_stopped_search_keeps_what_it_found_and_says_how_far_it_got(monkeypatch):
    album("a", "b")
    write(noise(1), "c", "d")
    searching, real = new_search(), files._open_plainly

    def stop_at_the_files(path, flags):
        if Path(path).name in ("c", "d"):
            searching.stop()
        return real(path, flags)

    monkeypatch.setattr(files, "_open_plainly", stop_at_the_files)
    searching.run()
    result = searching.result()
    assert (result.status, result.compared, result.groups) == ("stopped", 1, 2)
    assert rows(result) == [("folders", "a", "b")]
