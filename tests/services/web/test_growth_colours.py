import random
import re
import shutil

import pytest
from playwright.sync_api import expect

from elbowroom.protocol.messages.history import Baseline
from elbowroom.protocol.tree.terms import State
from elbowroom.protocol.views import to_json
from elbowroom.services.disk.history.changes import Comparison, counterparts
from elbowroom.services.disk.history.report import growth_report, signed
from elbowroom.services.disk.views.changed_places import changed_places
from elbowroom.services.disk.views.growth import growth_of_tiles
from elbowroom.services.disk.views.tiles import tiles
from elbowroom.services.toolkit.budget import Budget
from tests.support.forest import GIB, KIB, MIB, File, made_up, plant, random_layout

# The legend's label for the colour nearest to what the chart has painted at a point.
LABEL_AT = """([x, y]) => {
  const painted = document.querySelector("#picture").getContext("2d").getImageData(x, y, 1, 1).data;
  const sample = new OffscreenCanvas(1, 1).getContext("2d");
  const distance = (swatch) => {
    sample.fillStyle = swatch.style.getPropertyValue("--colour");
    sample.fillRect(0, 0, 1, 1);
    const channels = [...sample.getImageData(0, 0, 1, 1).data];
    return Math.hypot(...channels.map((value, at) => value - painted[at]));
  };
  const swatches = [...document.querySelectorAll("#legend .swatch")];
  return swatches.sort((one, other) => distance(one) - distance(other))[0].parentElement.textContent;
}"""


def changes(before, after, limit=100):
    earlier, tree = made_up(before).scan, made_up(after).tree
    changed = growth_of_tiles(Comparison(earlier.tree, tree, counterparts(earlier.tree, tree)), 0, limit)
    return {(row["kind"], row["path"]): (row["was"], row["bytes"]) for row in map(to_json, changed)}


def test_folders_files_and_heaps_each_get_their_own_change():
    before = {"a/big": GIB, "a/same": GIB, "a/tiny": 5, "a/s/f": 1, "gone/f": MIB, "still/f": GIB}
    after = {"a/big": 2 * GIB, "a/same": GIB, "a/tiny": 3, "a/s/f": 9, "still/f": GIB, "new/f": GIB}
    assert changes(before, after) == {
        ("folder", "/data"): (sum(before.values()), sum(after.values())),
        ("folder", "/data/a"): (2 * GIB + 6, 3 * GIB + 12),
        ("file", "/data/a/big"): (GIB, 2 * GIB),
        ("files", "/data/a"): (5, 3),
        ("folders", "/data/a"): (1, 9),
        ("folder", "/data/new"): (0, GIB),
        ("file", "/data/new/f"): (0, GIB),
    }


@pytest.mark.parametrize("seed", range(6))
def test_every_tile_agrees_with_the_tool_and_with_the_files_that_it_stands_for(seed):
    dice = random.Random(seed)
    before = {path: file.size for path, file in random_layout(dice, "ordinary", folders=15).items()}
    # No file crosses 1 MiB, below which a scan does not know it by name.
    after = {
        path: size + dice.choice([0, 0, MIB if size >= MIB else -size // 2])
        for path, size in before.items()
        if dice.random() < 0.8
    }
    after |= {f"{path}-new": dice.choice([7, GIB]) for path in before if dice.random() < 0.2}
    earlier, survey = made_up(before).scan, made_up(after)
    baseline = Baseline(earlier, counterparts(earlier.tree, survey.tree))
    found = changes(before, after, limit=20)

    def check(tile, path):
        was, size = found.get((tile["kind"], path), (0, 0))
        name = path.removeprefix("/data/")
        if tile["kind"] == "folder":
            assert f"net {signed(size - was)}," in growth_report(survey, baseline, path, Budget.of(None))
        elif tile["kind"] == "file":
            assert size - was == after[name] - before.get(name, 0)
        elif tile["kind"] == "files":
            named = {child.get("name") for child in tile["siblings"]}
            here = (each for each in before | after if f"/data/{each}".rpartition("/")[0] == path)
            members = (each for each in here if each in after or before[each] < MIB)
            others = [each for each in members if each.rpartition("/")[2] not in named]
            assert size - was == sum(after.get(each, 0) - before.get(each, 0) for each in others)
        for child in tile.get("children", ()):
            check(
                child | {"siblings": tile["children"]}, f"{path}/{child['name']}" if "name" in child else path
            )

    check(to_json(tiles(survey.tree, 0, 20)), "/data")


def test_a_file_that_is_now_counted_under_another_name_has_not_changed():
    linked = File(GIB, inode=7, links=2)
    assert changes({"a/f": linked, "b/g": linked}, {"b/g": GIB}) == {}
    assert changes({"b/g": GIB}, {"a/f": linked, "b/g": linked}) == {}


def test_what_the_earlier_scan_could_not_read_is_unknown_and_not_new():
    found = changes({"a": State.UNREADABLE}, {"a/b/c/f": GIB})
    assert {was for (_, path), (was, _) in found.items() if path != "/data"} == {None}
    assert ("file", "/data/a/b/c/f") in found


@pytest.mark.parametrize("limit", [3, 40])
def test_every_tile_of_a_new_tree_is_listed_as_new(limit):
    layout = random_layout(random.Random(limit), "hostile")
    found = changes({}, layout, limit)

    def check(tile, path):
        assert found[tile["kind"], path][0] == 0
        assert tile["kind"] == "files" or found[tile["kind"], path][1] == tile["bytes"]
        for child in tile.get("children", ()):
            check(child, f"{path}/{child['name']}" if "name" in child else path)

    check(to_json(tiles(made_up(layout).tree, 0, limit)), "/data")


def test_the_page_colours_by_growth_since_the_chosen_scan(daemon, open_page, tmp_path):
    root = plant(tmp_path / "tree", {"a.log": 8 * MIB, "old/f": MIB})
    page = open_page(daemon, root)
    summary = page.locator("#growth [role=status]")

    def expect_colour(label):
        page.wait_for_function(f"(point) => ({LABEL_AT})(point) === {label!r}", arg=[200, 300])

    page.get_by_label("Colours").select_option("growth")
    expect(summary).to_contain_text("No earlier scan")
    expect_colour("Unknown")

    plant(root, {"a.log": 20 * MIB})
    daemon.call("rescan", root=root)
    expect(summary).to_contain_text("+12.0 MiB here")
    expect_colour("Doubled")
    page.locator("#overlay").hover(position={"x": 200, "y": 300})
    expect(page.get_by_text("+12.0 MiB, from 8.00 MiB")).to_be_visible()

    plant(root, {"a.log": 12 * MIB})
    shutil.rmtree(root / "old")
    daemon.call("rescan", root=root)
    expect_colour("Down 10% or more")
    page.locator("#growth").get_by_label("Compare with").select_option(label="Since the oldest scan")
    expect(summary).to_have_text(re.compile(r"^\+3.00 MiB here, from [^.]*\.$"))
    expect_colour("Up 10% or more")
    page.locator("#growth").get_by_label("Compare with").select_option(label="Since a week ago")
    expect(summary).to_contain_text('No scan is as old as "7d"')
    saved = page.locator("#growth optgroup option")
    expect(saved).to_have_count(2)
    page.locator("#growth").get_by_label("Compare with").select_option(saved.first.get_attribute("value"))
    expect(summary).to_contain_text("-9.00 MiB here")


def test_small_files_are_not_blamed_for_what_came_or_went_beside_them(daemon, open_page, tmp_path):
    papers = {f"{number}.pdf": 200 * KIB for number in range(20)}
    root = plant(tmp_path / "tree", papers | {"big.iso": 7 * MIB, "song.mp3": 500 * KIB})
    page = open_page(daemon, root)
    page.get_by_label("Colours").select_option("growth")
    expect(page.locator("#growth")).to_contain_text("No earlier scan")
    for name in ("big.iso", "song.mp3"):
        (root / name).unlink()
    plant(root, {"photo.jpg": 900 * KIB})
    daemon.call("rescan", root=root)
    page.wait_for_function(f"(point) => ({LABEL_AT})(point) === 'Same'", arg=[200, 300])
    page.locator("#overlay").hover(position={"x": 200, "y": 300})
    expect(page.get_by_role("tooltip")).to_contain_text(re.compile("20 files.*Same size as before"))


def test_what_can_no_longer_be_read_has_not_shrunk():
    before = {"a/locked/f": GIB, "a/locked/b/g": GIB, "a/kept": GIB}
    after = {"a/locked": State.UNREADABLE, "a/kept": GIB + MIB}
    assert changes(before, after)["folder", "/data/a"] == (GIB, GIB + MIB)
    earlier, survey = made_up(before).scan, made_up(after)
    baseline = Baseline(earlier, counterparts(earlier.tree, survey.tree))
    reply = growth_report(survey, baseline, None, Budget.of(None))
    assert "down 0 B. Another 2.00 GiB of the net is not counted now" in reply
    assert "shrunk" not in reply


@pytest.mark.parametrize("seed", range(4))
def test_the_listed_places_add_up_and_each_selects_something_that_exists(seed):
    dice = random.Random(seed)
    layout = random_layout(dice, "hostile")
    earlier, tree = (
        made_up({path: layout[path] for path in layout if dice.random() < 0.6}).tree for _ in "ab"
    )
    places = changed_places(Comparison(earlier, tree, counterparts(earlier, tree)), 0, 12)
    assert sum(place.bytes for place in places) == tree.bytes[0] - earlier.bytes[0]
    assert len(places) <= 13
    for place in places:
        assert tree.find(place.nearest)
        assert (place.change == "gone") is (tree.find(place.path) is None)


def test_what_was_deleted_is_listed_and_counts_in_its_folders_frame(daemon, open_page, tmp_path):
    root = plant(
        tmp_path / "tree", {"Videos/old/a.mkv": 30 * MIB, "Videos/keep/b.mkv": 9 * MIB, "c.iso": 2 * MIB}
    )
    page = open_page(daemon, root)
    page.get_by_role("button", name="Growth", exact=True).click()
    expect(page.locator("#changes")).to_contain_text("No earlier scan")
    shutil.rmtree(root / "Videos/old")
    (root / "c.iso").unlink()
    plant(root, {"Videos/keep/d.mkv": 15 * MIB})
    daemon.call("rescan", root=root)
    listed = page.get_by_role("tree", name="Growth")
    expect(listed.get_by_role("treeitem")).to_have_text(
        ["old-30.0 MiBgone · in Videos", "d.mkv+15.0 MiBnew · in Videos/keep", "c.iso-2.00 MiBgone"]
    )
    page.get_by_label("Colours").select_option("growth")
    page.wait_for_function(f"(point) => ({LABEL_AT})(point) === 'New'", arg=[200, 300])
    page.locator("#overlay").hover(position={"x": 200, "y": 10})
    expect(page.get_by_role("tooltip")).to_contain_text("-15.0 MiB, from 39.0 MiB")

    listed.focus()
    for key in ("End", "ArrowUp", "ArrowUp"):
        page.keyboard.press(key)
    expect(listed.get_by_role("treeitem", selected=True)).to_contain_text("old")
    page.keyboard.press("Enter")
    expect(page.locator("#picture")).to_have_attribute("data-shows", f"treemap {root}/Videos")
