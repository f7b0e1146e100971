"""The two paths that macOS gives each file on its data volume, imitated."""

from collections import namedtuple

import psutil
import pytest
from attrs import evolve

from elbowroom.native.builder import WalkBuilder
from elbowroom.native.mounts import read_mounts
from elbowroom.protocol.messages.disk import Volume
from elbowroom.protocol.paths import MACOS_DATA_VOLUME
from elbowroom.protocol.places import resolve
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.services.cleanup.judging.needs.usage import Usage
from elbowroom.services.disk.scan.boundaries import BoundaryRules
from elbowroom.services.disk.sources.remote_listing import RemoteListing
from elbowroom.services.host.processes import Use
from tests.support.forest import GIB, made_up

Partition = namedtuple("Partition", "device mountpoint fstype opts")


@pytest.mark.parametrize("local", [True, False])
def test_a_scan_of_the_data_volume_finds_caches_and_protects_keys(monkeypatch, local):
    monkeypatch.setenv("HOME", "/Users/me")
    layout = {"Users/me/.npm/_cacache/blob": GIB, "Users/me/.ssh/key": GIB}
    usual, data = (made_up(layout, root) for root in ("/", MACOS_DATA_VOLUME))
    usual, data = (evolve(survey, scan=evolve(survey.scan, local=local)) for survey in (usual, data))
    assert data.labels == usual.labels != {}
    assert data.examiner.findings.protected.keys() == usual.examiner.findings.protected.keys() != set()


@pytest.mark.parametrize("typed", ["~/Movies", "/Users/me/Movies", f"{MACOS_DATA_VOLUME}/Users/me/Movies"])
def test_either_path_names_a_place_on_the_data_volume(monkeypatch, typed):
    monkeypatch.setenv("HOME", "/Users/me")
    scan = made_up({"Users/me/Movies/a.mov": GIB}, MACOS_DATA_VOLUME).scan
    assert scan.tree.relative_path(*resolve(scan, typed)) == "Users/me/Movies"


def test_a_file_that_is_open_by_its_usual_path_is_in_use_on_the_data_volume():
    usage = Usage([Use("/Users/me/.npm/_cacache/blob", "has {} open", "npm", 7)])
    assert "has blob open" in usage.of(f"{MACOS_DATA_VOLUME}/Users/me/.npm/_cacache")


def test_crossing_mounts_enters_only_the_local_volumes_that_the_finder_shows(monkeypatch):
    table = [
        Partition("/dev/disk3s1s1", "/", "apfs", "ro,local,rootfs"),
        Partition("/dev/disk3s5", MACOS_DATA_VOLUME, "apfs", "rw,local,dontbrowse"),
        Partition("/dev/disk3s6", "/System/Volumes/VM", "apfs", "rw,local,dontbrowse"),
        Partition("/dev/disk5s1", "/Volumes/Photos", "apfs", "rw,local"),
        Partition("//me@nas/share", "/Volumes/share", "smbfs", "rw"),
    ]
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "darwin")
        patch.setattr(psutil, "disk_partitions", lambda **_: table)
        rules = BoundaryRules("/", read_mounts(), cross_mounts=True)
    assert [row.mountpoint for row in table[1:] if rules.examine(row.mountpoint)] == ["/Volumes/Photos"]


def test_a_listing_of_a_whole_mac_counts_its_data_once_and_all_its_volumes_as_used():
    builder = WalkBuilder()
    listing = RemoteListing(builder)
    listing.add(b"root /")
    listing.add(b"volume Darwin Filesystem 1024-blocks Used Available\n/dev/disk3s1s1 1000 10 400 3% /")
    for folder in (".", "./System", "./System/Volumes", f".{MACOS_DATA_VOLUME}", "./Users"):
        listing.add(f"drwxr-xr-x:0 1 2 3 0 0 0 {folder}".encode())
    for folder in (f".{MACOS_DATA_VOLUME}", "./Users"):
        listing.add(f"-rw-r--r--:501 1 9 1 8 4096 0 {folder}/f".encode())
    tree = Tree("/", builder.build())
    assert (tree.bytes[0], len(tree.skipped(EntryKind.MOUNT))) == (4096, 1)
    assert listing.volume == Volume(1000 * 1024, 600 * 1024, 400 * 1024)
