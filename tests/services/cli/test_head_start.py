"""The walk that `elbowroom scan` begins before it has read its arguments and the catalogue."""

import random
from pathlib import Path

import pytest

from elbowroom.native.mounts import read_mounts
from elbowroom.native.plain import start_plain_walk
from elbowroom.native.plan import plan_walk
from elbowroom.protocol.tree.measured import Tree
from elbowroom.services.cli.head_start import BESIDE_IMPORTS, begin_scan
from tests.support.daemon import GIVE_UP
from tests.support.forest import facts, grow_at_random


def finished(walker, root):
    assert walker.wait(GIVE_UP)
    return facts(Tree(root, walker.result()))


@pytest.mark.parametrize("has_ended", [False, True])
@pytest.mark.parametrize(("planned", "is_used"), [(["*old*/"], True), (["*.js"], False)])
def test_the_result_is_that_of_the_walk_which_the_command_plans(home, has_ended, planned, is_used):
    root = str(grow_at_random(Path.home(), random.Random(1), 200))
    home.config_file.write_text('exclude = ["*old*/"]')
    plan = plan_walk(root, planned, ["a*", "*e.js"], [mount.point for mount in read_mounts()])
    head_start = begin_scan([root, "--json"])
    guess = head_start._walker
    guess.wait(GIVE_UP if has_ended else 0)
    walker = head_start.start_walk(plan._replace(niceness=BESIDE_IMPORTS))
    assert (walker is guess) == is_used
    assert finished(walker, root) == finished(start_plain_walk(plan), root)


@pytest.mark.parametrize("settings", ['exclude = "~/a"', "exclude = [", "exclude = [1]"])
def test_nothing_is_touched_while_the_exclusions_are_unclear(home, settings):
    home.config_file.write_text(settings)
    assert begin_scan([str(Path.home())]) is None
