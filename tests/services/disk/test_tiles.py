"""What the chart and the outline are sent, on made-up trees."""

import random

import pytest

from elbowroom.protocol.tree.terms import State
from elbowroom.protocol.views import to_json
from elbowroom.services.disk.views import outline
from elbowroom.services.disk.views.tiles import MAX_DEPTH, tiles
from tests.support.forest import GIB, KIB, MIB, File, made_up, random_layout


def every(tile):
    yield tile
    for child in tile.get("children", ()):
        yield from every(child)


def named(top):
    return {tile["name"]: tile for tile in every(top) if "name" in tile}


@pytest.mark.parametrize("limit", [1, 7, 40, 5000])
@pytest.mark.parametrize("seed", range(4))
def test_tiles_add_up_but_for_specks_and_keep_to_the_limit(seed, limit):
    tree = made_up(random_layout(random.Random(seed), "hostile")).scan.tree
    for folder in (0, 1, len(tree) // 2):
        top = to_json(tiles(tree, folder, limit))
        assert top["bytes"] == tree.bytes[folder]
        assert sum("name" in tile for tile in every(top)) <= limit + 1
        for tile in every(top):
            if sizes := [child["bytes"] for child in tile.get("children", ())]:
                assert 0 <= tile["bytes"] - sum(sizes) <= 2 * top["bytes"] / (50 * limit)
                assert sizes == sorted(sizes, reverse=True)
                assert sizes[-1] > 0


def test_a_folder_takes_the_type_with_the_most_bytes_at_any_depth():
    layout = {f"mixed/deep/{number}.JPG": 500 * KIB for number in range(10)}
    tree = made_up(layout | {"mixed/one.mkv": 4 * MIB, "odd/thing.xyz": 2 * MIB}).scan.tree
    types = {name: tile["type"] for name, tile in named(to_json(tiles(tree, 0, 100))).items()}
    assert (types["mixed"], types["one.mkv"], types["odd"]) == ("image", "video", "other")


def test_a_hard_linked_file_is_drawn_once():
    linked = File(GIB, inode=7, links=2)
    top = to_json(tiles(made_up({"a/one.iso": linked, "b/two.iso": linked}).scan.tree, 0, 100))
    assert [tile["bytes"] for tile in every(top) if tile["kind"] == "file"] == [GIB]


def test_a_very_deep_tree_is_cut_off_with_its_size_intact():
    top = to_json(tiles(made_up({"d/" * 300 + "film.mkv": GIB}).scan.tree, 0, 5000))
    chain = list(every(top))
    assert len(chain) == MAX_DEPTH + 2
    assert (chain[-1]["kind"], chain[-1]["bytes"]) == ("folders", GIB)


def test_a_partly_unread_folder_has_no_age():
    old = File(GIB, days_old=900)
    tree = made_up({"open/a.iso": old, "mixed/b.iso": old, "mixed/locked": State.UNREADABLE}).scan.tree
    shown = named(to_json(tiles(tree, 0, 100)))
    assert shown["open"]["written"] > 0
    assert shown["mixed"]["written"] == 0


@pytest.fixture
def tree():
    layout = {
        "Zoo/big.iso": File(9 * MIB, days_old=1),
        "apes/a": File(KIB, days_old=50),
        "apes/b": File(KIB, days_old=60),
        "apes/c": File(KIB, days_old=70),
        "middle.mkv": File(5 * MIB, days_old=None),
        "tiny.txt": 10,
    }
    return made_up(layout).scan.tree


@pytest.mark.parametrize(
    ("order", "names"),
    [
        ("size", ["Zoo", "middle.mkv", "apes"]),
        ("name", ["apes", "middle.mkv", "Zoo"]),
        ("files", ["apes", "Zoo", "middle.mkv"]),
        ("age", ["apes", "Zoo", "middle.mkv"]),
    ],
)
def test_the_outline_sorts_either_way(tree, order, names):
    for reverse in (False, True):
        rows = to_json(outline.children(tree, 0, order, reverse, 10, []))["rows"]
        assert [row["name"] for row in rows] == (names[::-1] if reverse else names)


def test_a_cut_outline_accounts_for_the_rest_and_still_lists_what_is_revealed(tree):
    listing = to_json(outline.children(tree, 0, "size", False, 1, ["apes"]))
    assert [row["name"] for row in listing["rows"]] == ["Zoo", "apes"]
    assert listing["more"] == {"count": 1, "bytes": 5 * MIB}
    assert listing["small"] == {"count": 1, "bytes": 10}
