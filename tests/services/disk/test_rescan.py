"""A rescan of a subtree gives the tree that a full scan would."""

import os
import random
import shutil

import pytest

from elbowroom.protocol.config import Config
from elbowroom.protocol.messages.disk import RunScan
from elbowroom.services.disk.scan.scanner import Scanner
from elbowroom.services.storage.home import Home
from tests.support.forest import MIB, facts, grow_at_random, plant
from tests.support.mesh import running

pytestmark = pytest.mark.anyio


async def rescanned(root, path, change, config=None):
    """The refreshed scan, once it is seen to equal a full one."""
    async with running(config, scanner=lambda mesh: Scanner(Home.locate(), mesh)) as mesh:
        earlier = await mesh.ask(RunScan(str(root)))
        change()
        refreshed = await mesh.ask(RunScan(str(root), earlier, str(path)))
        assert facts(refreshed.tree) == facts((await mesh.ask(RunScan(str(root)))).tree)
        return refreshed


@pytest.mark.parametrize("seed", range(25))
async def test_after_any_change(tmp_path, seed):
    dice = random.Random(seed)
    grow_at_random(tmp_path, dice)
    folder = dice.choice(sorted(path for path, _, _ in os.walk(tmp_path))[1:])

    def change():
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if dice.random() < 0.3:
                (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
        grow_at_random(folder, dice, changes=20)

    await rescanned(tmp_path, folder, change)


async def test_only_the_subtree_is_read_and_exclusions_keep_their_meaning(tmp_path):
    plant(tmp_path, {"a/kept/x": MIB, "b/y": 1})
    config = Config(exclude=(f"{tmp_path}/a/skipped", "*.tmp"))
    added = {"a/skipped/z": MIB, "a/z.tmp": MIB, "a/z.iso": MIB}
    assert (await rescanned(tmp_path, tmp_path / "a", lambda: plant(tmp_path, added), config)).revised


@pytest.mark.parametrize("fate", ["removed", "a link", "linked to from outside"])
async def test_when_the_folder_is(tmp_path, fate):
    plant(tmp_path, {"a/b/x": MIB, "c/y": 2 * MIB})

    def change():
        if fate == "linked to from outside":
            os.link(tmp_path / "c/y", tmp_path / "a/b/y")
            return
        shutil.rmtree(tmp_path / "a/b")
        if fate == "a link":
            (tmp_path / "a/b").symlink_to(tmp_path / "c")

    await rescanned(tmp_path, tmp_path / "a/b", change)
