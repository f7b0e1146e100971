"""Which items the options of `elbowroom clean` pick, and which options conflict."""

import random

import pytest
from click.testing import CliRunner

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.units import DAY
from elbowroom.protocol.views.removal import Offer
from elbowroom.services.cli.clean import command
from elbowroom.services.cli.clean.picking import Criteria, least_costly, pick

NOW = 1000 * DAY


def item(name, freed=1, days=400, returns="itself", star=True, obstacle=None):
    written = None if days is None else NOW - days * DAY
    path = f"/root-of-scan/{name}"
    return Offer(path, name, None, freed, [], [], obstacle, True, star, False, "", written, returns)


def total(items):
    """Items called `store` and `linked` share 50 bytes."""
    names = {each.path.rpartition("/")[2] for each in items}
    return sum(each.freed for each in items) + 50 * (names >= {"store", "linked"})


def picked(items, **criteria):
    chosen = pick(items, Criteria(**criteria), "/root-of-scan", NOW, total)
    return sorted(each.path.removeprefix("/root-of-scan/") for each in chosen)


COSTS = [
    item("old", 10),
    item("old-large", 30),
    item("recent", 20, days=2),
    item("built", 100, returns="on-command"),
    item("unstarred", 1000, star=False),
]


@pytest.mark.parametrize(
    ("goal", "names"),
    [
        (0, []),
        (5, ["old"]),
        (25, ["old-large"]),
        (40, ["old", "old-large"]),
        (45, ["old-large", "recent"]),
        (70, ["built"]),
        (105, ["built", "old"]),
        (999, ["built", "old", "old-large", "recent"]),
    ],
)
def test_a_goal_takes_the_least_costly_items(goal, names):
    assert picked(COSTS, goal=goal) == names


def test_a_goal_within_reach_is_reached_with_no_needless_item():
    chance = random.Random(1)
    for _ in range(300):
        items = [item(name, chance.randrange(50), chance.randrange(500)) for name in range(8)]
        goal = chance.randint(1, sum(each.freed for each in items))
        sizes = [each.freed for each in least_costly(items, goal, NOW, total)]
        assert sum(sizes) - min(sizes) < goal <= sum(sizes)


def test_a_nested_item_does_not_count_twice_towards_a_goal():
    assert picked([item("a", 10), item("a/b", 9), item("c", 5, days=1)], goal=15) == ["a", "c"]


def test_items_that_reach_a_goal_only_together_spare_the_rest():
    assert picked([item("store", 0), item("linked", 0), item("other", 5)], goal=40) == ["linked", "store"]


def test_an_item_of_unknown_age_is_not_old():
    assert picked([*COSTS, item("undated", days=None)], older_than=30 * DAY) == ["built", "old", "old-large"]


def test_only_takes_what_it_names_or_the_stars_in_a_folder():
    items = [item("a/x"), item("a/y", star=False), item("ab"), item("kept", star=False, obstacle="Kept.")]
    assert picked(items, only=("a/",)) == ["a/x"]
    assert picked(items, only=("/root-of-scan/a/y", "./ab")) == ["a/y", "ab"]
    for typed, cause in (("a/x/part", "nothing that is listed"), ("kept", "Kept"), ("", "needs a path")):
        with pytest.raises(Refusal, match=cause):
            picked(items, only=(typed,))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--restore last --empty-trash", "--restore cannot be combined with --empty-trash"),
        ("--empty-trash --older-than 3d", "--empty-trash cannot be combined with --older-than"),
        ("--restore 1 --permanent", "--restore cannot be combined with --permanent"),
        ("--log --free 1GB", "--log cannot be combined with --free"),
        ("--restore latest", "--restore takes last, or a batch's number"),
    ],
)
def test_options_that_conflict_are_named(home, words, message):
    result = CliRunner().invoke(command, words)
    assert result.exit_code == 2
    assert message in result.output


def test_naming_a_link_does_not_pick_the_unstarred_item_behind_it(tmp_path):
    (tmp_path / "link").symlink_to("/root-of-scan/unstarred")
    with pytest.raises(Refusal, match="is a link to"):
        picked(COSTS, only=(f"{tmp_path}/link/",))


def test_an_empty_path_clears_no_mark(home):
    result = CliRunner().invoke(command, ["--unmark", ""])
    assert (result.exit_code, "--unmark needs a path" in result.output) == (2, True)
