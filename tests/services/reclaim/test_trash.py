"""Moving one item to the Trash, checked against trash-cli."""

import ctypes
import errno
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from unittest.mock import Mock

import pytest

from elbowroom.protocol.errors import Refusal
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.trash import freedesktop, items
from tests.support.clutter import listing, plant
from tests.support.daemon import GIVE_UP
from tests.support.programs import installed

TRASH = Path(".local/share/Trash")


@pytest.fixture(autouse=True)
def in_home(home, monkeypatch):
    monkeypatch.chdir(Path.home())


def trash(path):
    return items.move_to_trash(os.getcwd(), os.path.abspath(path))


def test_trash_cli_restores_what_was_trashed():
    name = "50% café = #1"
    plant(f"{name}/file")
    before = listing()
    trash(name)
    subprocess.run([installed("trash-restore")], input=b"0\n", check=True, capture_output=True)
    assert before.items() <= listing().items()
    assert not os.listdir(TRASH / "info")


@pytest.mark.parametrize("name", ["a.iso", "line\nbreak\udce9", "é" * 127])
def test_items_of_one_name_do_not_replace_each_other(name):
    trashed = []
    for text in "abcdefghijkl":
        plant(name, text=text)
        trashed.append(trash(name))
    assert [Path(each.location).read_text() for each in trashed] == list("abcdefghijkl")
    assert {freedesktop.read_info(each.location).path for each in trashed} == {os.path.abspath(name)}


def test_a_file_that_lacks_its_record_is_not_replaced():
    plant(TRASH / "files/a", text="theirs")
    plant("a")
    trash("a")
    assert (TRASH / "files/a").read_text() == "theirs"
    assert os.listdir(TRASH / "info") == ["a.2.trashinfo"]


def test_directorysizes_follows_our_folders_and_keeps_other_programs_lines():
    plant(TRASH / "directorysizes", text="4096 1 their%20folder\n1 1 50% b")
    plant("50% b/file", "single")
    folder = items.move_to_trash(os.getcwd(), os.path.abspath("50% b"), 8192)
    trash("single")
    dated = int((TRASH / "info/50% b.trashinfo").stat().st_mtime)
    assert (TRASH / "directorysizes").read_text().splitlines() == [
        f"8192 {dated} 50%25%20b",
        "4096 1 their%20folder",
    ]
    items.restore(folder, os.path.abspath("50% b"))
    assert (TRASH / "directorysizes").read_text().splitlines() == ["4096 1 their%20folder"]
    assert sorted(os.listdir(TRASH)) == ["directorysizes", "files", "info"]


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda: os.chmod("drive/.Trash", 0o777), "lacks the sticky bit"),
        (
            lambda: os.rename("drive/.Trash", "drive/x") or os.symlink("x", "drive/.Trash"),
            "is a symbolic link",
        ),
    ],
)
def test_an_unsafe_shared_trash_is_reported_and_used_neither_way(monkeypatch, caplog, spoil, fault):
    drive = os.path.abspath("drive")
    monkeypatch.setattr(freedesktop, "mount_points", lambda: [drive])
    plant("drive/a", "drive/b")
    os.mkdir("drive/.Trash")
    os.chmod("drive/.Trash", 0o1777)
    first = trash("drive/a")
    assert freedesktop.warning_for(drive) is None
    spoil()
    assert f"/.Trash-{os.getuid()}/" in trash("drive/b").location
    assert fault in freedesktop.warning_for(drive)
    assert caplog.text.count(fault) == 1
    with pytest.raises(Refusal, match=fault):
        items.restore(first, f"{drive}/a")


def test_a_failed_move_names_its_cause_and_leaves_no_record(monkeypatch):
    plant("a")
    denial = OSError(errno.EACCES, "Permission denied", b"a")
    monkeypatch.setattr(freedesktop, "rename_exclusively", Mock(side_effect=denial))
    with pytest.raises(Refusal, match=r"^It cannot be moved to the Trash: Permission denied\.$"):
        trash("a")
    assert not os.listdir(TRASH / "info")


ON_DRIVES = """
import os, sys
from elbowroom.services.reclaim.trash import items
for drive in sys.argv[1:]:
    items.move_to_trash(os.path.abspath(drive), os.path.abspath(f"{drive}/item"))
"""


def test_each_drive_has_its_own_trash():
    installed("trash-list")
    private_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run(["env", *private_mounts, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no mount namespace")
    script = """
        mkdir plain sticky loose bound source && mount --bind source bound
        for drive in plain sticky loose; do mount -t tmpfs none $drive; done
        mkdir -m 1777 sticky/.Trash && mkdir loose/.Trash
        touch plain/item sticky/item loose/item bound/item
        "$0" -c "$1" plain sticky loose bound
        find plain sticky loose bound -name item
        trash-list | grep -F "$PWD/plain/"
    """
    words = [*private_mounts, "sh", "-ec", script, sys.executable, ON_DRIVES]
    *found, listed = subprocess.check_output(words, text=True, timeout=GIVE_UP).splitlines()
    folders = ("plain/.Trash-0", "sticky/.Trash/0", "loose/.Trash-0", "bound/.Trash-0")
    assert found == [f"{folder}/files/item" for folder in folders]
    assert listed.endswith(f" {Path.home()}/plain/item")


def test_on_macos_the_system_moves_the_item_and_says_where(monkeypatch):
    def move(source, location, _options):
        os.renames(source, b".Trash/a 2")
        location.contents.value = destination
        return 0

    plant("a", "b")
    destination = os.path.abspath(b".Trash/a 2")
    system = Mock(FSPathMoveObjectToTrashSync=move)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(ctypes, "CDLL", lambda _: system)
        trashed = trash("a")
        system.FSPathMoveObjectToTrashSync = Mock(return_value=-5000)
        system.GetMacOSStatusCommentString.return_value = b"Insufficient access privileges"
        with pytest.raises(Refusal, match=r": Insufficient access privileges \(error -5000\)"):
            trash("b")
    assert trashed.is_there()
    items.restore(trashed, os.path.abspath("a"))
    assert os.path.exists("a")


def test_on_macos_an_item_is_restored_and_emptied_without_opening_the_trash(monkeypatch):
    def withheld(real):
        def call(path, *more, **options):
            opened = real(path, *more, **options)
            if os.path.samestat(os.stat(opened if real is plain_open else path), os.stat(".Trash")):
                raise PermissionError(errno.EPERM, "Operation not permitted")
            return opened

        return call

    plant(".Trash/a/deep/file", ".Trash/b/deep/file")
    a, b = (
        items.Trashed(os.path.abspath(each), os.stat(each).st_ino, 0, None)
        for each in (".Trash/a", ".Trash/b")
    )
    plain_open = os.open
    with monkeypatch.context() as patch:
        for name in ("open", "listdir", "scandir"):
            patch.setattr(os, name, withheld(getattr(os, name)))
        items.restore(a, os.path.abspath("a"))
        assert items.measure_untouched(b, time.time(), False, Counter())
        removal.delete(None, b.location)
    assert (os.listdir(".Trash"), os.path.exists("a/deep/file")) == ([], True)


def test_on_macos_a_withheld_item_is_not_called_missing_and_the_permission_is_named(monkeypatch):
    denial = PermissionError(errno.EPERM, "Operation not permitted")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(os, "lstat", Mock(side_effect=denial))
        assert items.Trashed("/Users/me/.Trash/a", 1, 0, None).is_there()
        assert "Full Disk Access" in removal.cause_of(denial)
