"""An inventory that was brought up to date from stamps equals one that is taken afresh."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

from elbowroom.native import stamping
from elbowroom.services.code.files import git as asking
from elbowroom.services.code.files import stamps
from elbowroom.services.code.files.inventory import take_inventory
from tests.support.repository import commit_files, git, write_files

FOLDERS = ["", "a/", "a/b/", "a/b/c/", "d/", "d/gen/", "secrets/"]
NAMES = ["one.py", "two.py", "notes.elm", "run"]
RULES = ["", "gen/", "*", "one.py", "b/"]


def settle():
    time.sleep(1.5 * stamps._FINE_TICK / 1e9)


def change_something(root, chance, in_git):
    folder = root / chance.choice(FOLDERS)
    path = folder / chance.choice(NAMES)
    outside = [root.parent / ".gitignore", Path.home() / ".config/git/ignore"]
    match chance.randrange(9):
        case 0:
            folder.mkdir(parents=True, exist_ok=True)
        case 1 if folder != root:
            shutil.rmtree(folder, ignore_errors=True)
        case 2 if folder.is_dir():
            (folder / ".gitignore").write_text(chance.choice(RULES))
        case 3:
            rules = chance.choice([*outside, root / ".git/info/exclude"] if in_git else outside)
            write_files(rules.parent, {rules.name: chance.choice(RULES)})
        case 4 if path.exists():
            path.chmod(chance.choice([0o644, 0o755]))
        case 5 if path.exists() and in_git:
            git(root, "add", "--force", path)
        case 6 if path.exists():  # Through another name, and with its size and time put back.
            os.link(path, other := root.parent / "other")
            before = path.stat()
            other.write_text(f"#!/bin/bash\nf{chance.randrange(10)}")
            os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
            other.unlink()
        case _ if folder.is_dir():
            path.write_text(f"#!/bin/bash\nf{chance.randrange(10)}")


@pytest.mark.parametrize("in_git", [True, False])
def test_no_change_is_missed(tmp_path, in_git):
    chance = random.Random(int(os.environ.get("SEQUENCE_SEED", 1)))
    root = (commit_files if in_git else write_files)(tmp_path / "project", {"a/one.py": "", "a/b/two.py": ""})
    inventory, contents = None, {}
    for _ in range(int(os.environ.get("SEQUENCE_STEPS", 60))):
        change_something(root, chance, in_git)
        settle()
        inventory, unchanged = take_inventory(str(root), ["secrets/"], inventory)
        assert inventory.listing == take_inventory(str(root), ["secrets/"], None)[0].listing
        before, contents = contents, {path: (root / path).read_text() for path in inventory.listing.sources}
        assert all(before[path] == contents[path] for path in unchanged.keys() & contents.keys())


def test_an_edit_in_place_does_not_list_the_project_again(tmp_path, monkeypatch):
    root = commit_files(tmp_path / "project", {"a.py": "", "b.py": ""})
    settle()
    last, _ = take_inventory(str(root), [], None)
    monkeypatch.delattr(asking, "list_files")
    assert take_inventory(str(root), [], last)[0].listing is last.listing
    inventory, unchanged = take_inventory(str(write_files(root, {"a.py": "edited"})), [], last)
    assert (inventory.listing.sources["a.py"].size, list(unchanged)) == (6, ["b.py"])


def test_stamps_are_read_alike_in_c_and_in_python(tmp_path):
    write_files(tmp_path, {"folder/file": "text", os.fsdecode(b"\xff"): ""})
    (tmp_path / "link").symlink_to("folder/file")
    os.utime(tmp_path / "folder/file", (-5, -5))
    paths = b".\0folder/\0folder/file\0link\0\xff\0absent\0\0/usr\0" + b"n" * 5000 + b"\0"
    folder = os.open(tmp_path, os.O_RDONLY)
    try:
        assert stamping.read_stamps(folder, paths) == stamping.read_plain_stamps(folder, paths)
    finally:
        os.close(folder)
