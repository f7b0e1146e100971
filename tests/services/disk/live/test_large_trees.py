"""What only a large tree uses: names in several pieces, the C matcher's limits, and carried findings."""

import fnmatch
import os
import random
import shutil
from pathlib import Path

import pytest

from elbowroom.native.matching import NameGlob
from elbowroom.protocol.tree.small import CompressedNames
from elbowroom.protocol.tree.tables import Names, fold
from elbowroom.services.cleanup.finding.carrying import carried
from elbowroom.services.cleanup.finding.inspection import findings_of
from elbowroom.services.disk.live.follower import Follower
from tests.support.clutter import node_project, plant, scan

MIB = 2**20


def test_names_stay_in_order_and_in_few_pieces_through_many_splices(monkeypatch):
    monkeypatch.setattr("elbowroom.protocol.tree.small._PIECE_BYTES", 200)
    dice = random.Random(1)
    plain = [b"name-%d" % number for number in range(1000)]
    names = CompressedNames.of(Names.of(plain).packed)
    for step in range(300):
        start = dice.randrange(len(plain))
        stop = min(len(plain), start + dice.choice([0, 1, 5, 60]))
        new = [b"new-%d-%d" % (step, number) for number in range(dice.choice([0, 1, 5, 70]))]
        middle = CompressedNames.of(Names.of(new).packed)
        names = CompressedNames.joined([(names, 0, start), (middle, 0, len(new)), (names, stop, len(plain))])
        plain[start:stop] = new
        start, stop = sorted(dice.sample(range(len(plain)), 2))
        assert b"".join(names.between(start, stop)) == Names.of(plain[start:stop]).packed
    assert list(map(names.raw, range(len(plain)))) == plain
    assert len(names.pieces) < sum(map(len, plain)) / 80


@pytest.mark.parametrize("walker", ["native", "python"])
def test_a_glob_fits_the_names_that_fnmatch_says(walker, monkeypatch):
    monkeypatch.setenv("ELBOWROOM_WALKER", walker)
    dice = random.Random(2)
    letters = [*"aAb.1\n", "É", "e\u0301", "\udcff"]
    names = ["".join(dice.choices(letters, k=dice.randint(1, 5))) for _ in range(500)]
    names += ["a" * length for length in (62, 63, 64, 65)]
    parts = [*"aB.1**??", "é", "[a-b]", "[!a]", "[A1]"]
    globs = ["".join(dice.choices(parts, k=dice.randint(1, 4))) for _ in range(150)]
    packed = Names.of(map(os.fsencode, names)).packed
    for glob in (*globs, "?" * 63, "?" * 63 + "*", "a" * 64):
        expected = [fnmatch.fnmatchcase(fold(name), fold(glob)) for name in names]
        assert NameGlob(glob).fits([packed]).tolist() == expected, glob


def test_carried_findings_stay_on_their_places_and_lose_those_that_went():
    for project in ("gone", "site"):
        node_project(project)
    plant("Downloads/setup.dmg", "Downloads/zoom.dmg", size=MIB)
    before = scan()
    findings, follower = findings_of(before), Follower(before, watch=False)
    shutil.rmtree(Path.home() / "gone")
    plant("a/new/folder/file", "Downloads/large.bin", size=MIB)
    os.remove(Path.home() / "Downloads/setup.dmg")
    numbers = follower.catch_up([0, before.tree.find(f"{Path.home()}/Downloads").folder], reread=True)

    tree = follower.tree
    moved = carried(findings, before.tree, tree, numbers)
    assert list(map(tree.relative_path, moved.targets)) == ["site/node_modules"]
    assert [tree.relative_path(*place) for place in moved.leftovers] == ["Downloads/zoom.dmg"]
    assert moved.shared_blocks.tree is tree
