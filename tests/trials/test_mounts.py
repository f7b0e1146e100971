"""Scans and removals on real Btrfs subvolumes, overlays and mounts."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from elbowroom.protocol.config import Config
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.tree.terms import EntryKind, State
from elbowroom.services.disk.history.archive import Snapshot, decode, encode
from elbowroom.services.disk.history.store import SnapshotStore
from elbowroom.services.disk.scan.job import ScanJob
from tests.native.walking import walked
from tests.support.daemon import GIVE_UP, elbowroom
from tests.support.filesystems import MIB, fill, snapshot, subvolume
from tests.support.forest import du, facts, grow_at_random
from tests.support.home import catalogue
from tests.support.processes import without_root_powers
from tests.support.programs import installed


@pytest.fixture(params=["native", "python"])
def both_walkers(request, monkeypatch, user):
    monkeypatch.setenv("ELBOWROOM_WALKER", request.param)


@pytest.fixture
def btrfs(mounts):
    return mounts.image("btrfs", Path.home() / "disk")


def scanned(root, **settings):
    scanning = ScanJob(str(root), Config(**settings), catalogue())
    assert scanning.walker.wait(GIVE_UP)
    scan = scanning.so_far()
    assert scanning.walker.progress().folders <= len(scan.tree)
    return scan


def skipped(scan, kind):
    return sorted(
        scan.tree.relative_path(*scan.tree.place_of_entry(each)) for each in scan.tree.skipped(kind)
    )


def large_files(scan):
    return sorted(scan.tree.relative_path(*scan.tree.place_of_entry(each)) for each in scan.tree.large_files)


def du_across_devices(path):
    return int(subprocess.check_output(["du", "-sB1", path]).split()[0])


@pytest.mark.usefixtures("both_walkers")
def test_subvolumes_count_once_whether_mounted_or_not_and_snapshots_are_named(btrfs, mounts):
    fill(subvolume(btrfs / "home") / "a", 2 * MIB)
    fill(subvolume(btrfs / "home/nested") / "b", MIB)
    fill(subvolume(btrfs / "var") / "c", MIB)
    expected = du_across_devices(btrfs)
    snapshot(btrfs / "home", btrfs / "daily")
    snapshot(btrfs / "daily", btrfs / "a writable one", read_only=False)
    mounts.subvolume_at(btrfs, "var", btrfs / "var again")
    mounts.subvolume_at(btrfs, "daily", btrfs / "daily again")

    scan = scanned(btrfs)
    assert large_files(scan) == ["home/a", "home/nested/b", "var/c"]
    assert scan.tree.bytes[0] == scan.bytes_on(str(btrfs)) == expected
    assert skipped(scan, EntryKind.SNAPSHOT) == ["a writable one", "daily", "daily again"]
    assert skipped(scan, EntryKind.REPEAT) == ["var again"]
    assert large_files(scanned(btrfs / "daily")) == ["a"]
    restored = decode(encode(Snapshot(scan, ()))).scan
    assert (facts(restored.tree), restored.crossings) == (facts(scan.tree), scan.crossings)


def test_a_system_that_runs_from_a_rolled_back_snapshot_is_counted_under_its_usual_paths(btrfs, mounts):
    """This is the layout of openSUSE, with the top level mounted too."""
    fill(subvolume(btrfs / "old root") / "system", MIB)
    fill(subvolume(btrfs / "old home") / "letter", MIB)
    subvolume(btrfs / "snapshots")
    snapshot(btrfs / "old root", btrfs / "snapshots/1")
    snapshot(btrfs / "snapshots/1", btrfs / "snapshots/2", read_only=False)
    snapshot(btrfs / "old home", btrfs / "home", read_only=False)
    subprocess.run(["btrfs", "-q", "subvolume", "delete", btrfs / "old root", btrfs / "old home"], check=True)
    root = mounts.subvolume_at(btrfs, "snapshots/2", Path.home() / "root")
    for name, point in (("home", "home"), ("snapshots", ".snapshots"), ("/", "a pool")):
        mounts.subvolume_at(btrfs, name, root / point)

    scan = scanned(root)
    assert large_files(scan) == ["home/letter", "system"]
    assert skipped(scan, EntryKind.SNAPSHOT) == [".snapshots/1"]
    assert skipped(scan, EntryKind.REPEAT) == [".snapshots/2", "a pool/home", "a pool/snapshots"]


@pytest.mark.parametrize("seed", range(3))
def test_a_tree_of_many_subvolumes_has_the_shape_that_it_would_have_without_them(btrfs, seed):
    dice, plain = random.Random(seed), Path.home() / "plain"
    folders = [btrfs]
    for number in range(40):
        folders.append(dice.choice(folders) / f"{dice.choice('az. ')}{number}")
        (subvolume if dice.random() < 0.5 else os.mkdir)(folders[-1])
        fill(folders[-1] / f"f.{number % 5}x", dice.choice([10, MIB]))
    subprocess.run(["cp", "-a", btrfs, plain], check=True)
    joined, whole = scanned(btrfs).tree, scanned(plain).tree

    def shape(tree):
        types = [tree.types_in(slice(each, each + 1))[1].tolist() for each in range(len(tree))]
        folders, entries = (
            tree.walk.folders[["parent", "end", "files"]],
            tree.walk.entries[["folder", "extension"]],
        )
        return folders.tolist(), tree.walk.folder_names, entries.tolist(), tree.walk.entry_names, types

    assert shape(joined) == shape(whole)
    assert joined.bytes[0] == du_across_devices(btrfs)


def test_a_subvolume_that_cannot_be_read_or_is_excluded_is_named(btrfs):
    fill(subvolume(btrfs / "shut") / "f", MIB).parent.chmod(0o700)
    fill(subvolume(btrfs / "private") / "f", MIB)
    fill(subvolume(btrfs / "open") / "private", MIB)
    snapshot(btrfs / "open", btrfs / "copy")
    scanned(btrfs)  # Loads every module while this process may still read them.
    Path.home().parent.chmod(0o755)
    with without_root_powers():
        scan = scanned(btrfs, exclude=("private",))
    assert list(map(scan.tree.name, scan.tree.folders_in_state(State.UNREADABLE))) == ["shut"]
    assert skipped(scan, EntryKind.EXCLUDED) == ["open/private", "private"]
    assert skipped(scan, EntryKind.SNAPSHOT) == ["copy"]


def test_subvolumes_that_a_stopped_scan_has_not_reached_make_it_a_lower_bound(btrfs):
    fill(subvolume(btrfs / "home") / "f", MIB)
    scanning = ScanJob(str(btrfs), Config(), catalogue())
    scanning.walker.cancel()
    assert scanning.walker.wait(GIVE_UP)
    scan = scanning.so_far()
    assert scan.tree.gaps[0]
    assert skipped(scan, EntryKind.MOUNT) == []


@pytest.mark.usefixtures("both_walkers")
def test_an_overlay_of_different_file_systems_is_counted_whole(mounts):
    lower, upper = mounts.tmpfs(Path.home() / "lower"), mounts.tmpfs(Path.home() / "upper")
    for number in range(9):  # Enough that some of these share an inode number with one in the other layer.
        os.link(fill(lower / f"low{number}", MIB), lower / f"low{number} again")
    overlay = mounts.overlay(Path.home() / "overlay", lower, upper)
    for number in range(3):
        os.link(fill(overlay / f"up{number}", MIB), overlay / f"up{number} again")
    assert {os.stat(each).st_ino for each in overlay.glob("low*")} >= {os.stat(overlay / "up0").st_ino}
    assert scanned(overlay).tree.bytes[0] == du_across_devices(overlay) == 12 * MIB


@pytest.mark.usefixtures("both_walkers")
def test_crossing_mounts_counts_each_local_file_system_once(mounts):
    root = Path.home() / "root"
    fill(root / "own/f", MIB)
    for name in ("one", "two"):  # Both images give their first file the same inode number.
        disk = mounts.image("ext4", root / name, size=16 * MIB)
        os.link(fill(disk / "data/f", MIB), disk / "data/g")
    fill(mounts.tmpfs(root / "two/memory") / "f", MIB)
    mounts.bind(root / "one/data", root / "a bound part")
    mounts.bind(root / "own", root / "own again")
    mounts.bind(root / "own/f", fill(root / "a bound file", 0))
    mounts.pseudo("proc", root / "proc")
    mounts.overlay(root / "overlay", root / "own", root / "two/layers")

    scan = scanned(root, cross_mounts=True)
    assert large_files(scan) == ["one/data/f", "own/f", "two/data/f", "two/memory/f"]
    assert skipped(scan, EntryKind.REPEAT) == ["a bound file", "a bound part", "own again"]
    assert skipped(scan, EntryKind.MOUNT) == ["overlay", "proc"]
    assert scan.bytes_on(str(root / "two")) == du(root / "two")
    assert scan.bytes_on(str(root)) == scanned(root).tree.bytes[0]


def test_a_folder_that_was_mounted_before_its_whole_disk_counts_once(mounts):
    disk, root = mounts.tmpfs(Path.home() / "elsewhere"), Path.home() / "root"
    fill(disk / "part/f", MIB)
    fill(disk / "g", MIB)
    mounts.bind(disk / "part", root / "part")
    mounts.bind(disk, root / "all")
    scan = scanned(root, cross_mounts=True)
    assert (large_files(scan), skipped(scan, EntryKind.REPEAT)) == (["all/g", "part/f"], ["all/part"])


def test_the_flag_and_the_setting_reach_scan_and_open(mounts, home, daemon):
    root = Path.home() / "root"
    fill(mounts.tmpfs(root / "disk") / "f", 2 * MIB)

    def files(*flags):
        return json.loads(elbowroom("scan", root, "--json", *flags).stdout)["files"]

    def rescan(path):
        return daemon.call("rescan", root=root, path=path)

    assert (files(), files("--cross-mounts")) == (0, 1)
    assert "Includes other file systems: disk." in elbowroom("open", root, "--cross-mounts").stdout
    fill(root / "disk/g", MIB)
    assert f"Rescanned {root}/disk. 3.00 MiB" in rescan("disk")
    assert "Not counted (on other file systems): disk." in elbowroom("open", root).stdout
    assert "Nothing was rescanned" in rescan("disk")
    mounts.unmount(root / "disk")
    assert f"Rescanned {root}." in rescan("disk")

    fill(mounts.tmpfs(root / "disk") / "f", MIB)
    (home.config / "config.toml").write_text("cross_mounts = true\n")
    assert (files(), files("--no-cross-mounts")) == (1, 0)


def test_a_rescan_of_any_folder_gives_what_a_full_scan_gives(btrfs, daemon):
    grow_at_random(subvolume(btrfs / "a/home"), random.Random(1), 30)
    snapshot(btrfs / "a/home", btrfs / "b/copy", read_only=False)
    for path, change in (
        ("a/home", lambda: fill(btrfs / "a/home/f", MIB)),
        ("b", lambda: fill(btrfs / "b/f", MIB)),
        ("a", lambda: fill(subvolume(btrfs / "a/new") / "f", MIB)),
        (
            "a/home",
            lambda: subprocess.run(["btrfs", "-q", "subvolume", "delete", btrfs / "a/home"], check=True),
        ),
    ):
        daemon.call("tree", root=btrfs)
        change()
        daemon.call("rescan", root=btrfs, path=path)
        patched = daemon.call("tree", root=btrfs)
        daemon.call("rescan", root=btrfs)
        assert patched == daemon.call("tree", root=btrfs)


def test_a_folder_that_gave_way_to_a_snapshot_is_not_called_gone_or_identical(btrfs, daemon):
    fill(subvolume(btrfs / "home") / "f", 2 * MIB)
    fill(btrfs / "one/backup/f", MIB)
    (btrfs / "two").mkdir()
    (btrfs / "two/same").write_bytes(fill(btrfs / "one/same", MIB).read_bytes())
    daemon.call("tree", root=btrfs)
    shutil.rmtree(btrfs / "one/backup")
    snapshot(btrfs / "home", btrfs / "one/backup")
    daemon.call("rescan", root=btrfs)

    assert "not counted now  one/backup/" in daemon.call("growth", root=btrfs)
    copies = daemon.call("duplicates", root=btrfs)
    assert "one/same" in copies
    assert "Not searched: 1 Btrfs snapshot." in copies


def test_a_subvolume_that_an_earlier_scan_skipped_is_newly_counted(btrfs, home, daemon):
    fill(subvolume(btrfs / "home") / "f", 2 * MIB)
    one_device = Scan(str(btrfs), walked(btrfs), scanned(btrfs).started - 60, 1.0, "native")
    SnapshotStore(home.state / "snapshots").save(Snapshot(one_device, ()), MIB)
    daemon.call("rescan", root=btrfs)
    reply = daemon.call("growth", root=btrfs)
    assert "+2.00 MiB  newly counted  home/" in reply
    assert "Of that, 2.00 MiB is newly counted" in reply


def trash(daemon, root, *paths):
    """Marks paths safe, and returns what `clean` says when it is told to take them."""
    daemon.call("annotate", root=root, paths=paths, verdict="safe", reason="Old.")
    cleaning = elbowroom("clean", root, "--yes", *(f"--only={path}" for path in paths))
    return " ".join((cleaning.stdout + cleaning.stderr).split())


def test_an_item_in_an_unmounted_subvolume_goes_to_a_trash_that_others_list_and_comes_back(btrfs, daemon):
    item = fill(subvolume(btrfs / "projects") / "old/f", MIB).parent
    os.link(item / "f", item / "g")
    content, written = (item / "f").read_bytes(), (item / "f").stat().st_mtime_ns
    trash(daemon, btrfs, "projects/old")
    assert not item.exists()
    assert str(item) in subprocess.check_output([installed("trash-list")], text=True)
    assert list(btrfs.glob("projects/.Trash-*/*/*")) == []

    elbowroom("clean", btrfs, "--restore", "last", "--yes")
    assert ((item / "f").read_bytes(), (item / "f").stat().st_mtime_ns) == (content, written)
    assert (item / "f").samefile(item / "g")
    assert (list(btrfs.glob(".Trash-*/*/*")), list(btrfs.rglob(".elbowroom-*"))) == ([], [])


def test_an_item_that_a_clone_would_change_stays_in_its_subvolumes_own_trash(btrfs, daemon):
    item = fill(subvolume(btrfs / "projects") / "old/f", MIB).parent
    os.link(item / "f", btrfs / "projects/outside")
    trash(daemon, btrfs, "projects/old")
    assert (btrfs / f"projects/.Trash-{os.getuid()}/files/old/f").samefile(btrfs / "projects/outside")


def test_removal_crosses_no_mount_and_takes_no_subvolume(btrfs, mounts, daemon):
    files = [
        fill(mounts.tmpfs(btrfs / "holds a mount/disk") / "f", MIB),
        fill(mounts.tmpfs(btrfs / "disk") / "inside/f", MIB),
        fill(subvolume(btrfs / "holds a subvolume/home") / "f", MIB),
        snapshot(btrfs / "holds a subvolume/home", btrfs / "holds a snapshot/daily") / "f",
    ]
    elbowroom("open", btrfs, "--cross-mounts")
    trash(daemon, btrfs, "holds a mount", "disk/inside", "holds a subvolume", "holds a snapshot")
    assert all(file.exists() for file in files)
    listing = " ".join(elbowroom("clean", btrfs, "--dry-run").stdout.split())
    for reason in ("is mounted in it", "another file system than the root", "holds a Btrfs subvolume"):
        assert reason in listing
