import random
import re
from datetime import datetime

import pytest
from attrs import evolve

from elbowroom.native.builder import WalkBuilder
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.history import Baseline
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.terms import EntryKind, State
from elbowroom.protocol.units import DAY
from elbowroom.services.disk.history.changes import Comparison, counterparts
from elbowroom.services.disk.history.report import growth_report, moment
from elbowroom.services.disk.history.tools import parse_since
from elbowroom.services.toolkit.budget import Budget
from tests.support.forest import ALPHABETS, GIB, MIB, NOW, File, made_up, random_layout
from tests.support.tokens import real_tokens


def report(before, after, path=None, tokens=None):
    earlier = evolve(made_up(before).scan, started=NOW - 2 * DAY)
    survey = made_up(after) if isinstance(after, dict) else after
    baseline = Baseline(earlier, counterparts(earlier.tree, survey.tree))
    return growth_report(survey, baseline, path, Budget.of(tokens))


def rows(reply):
    return [line for line in reply.splitlines() if re.match(r"[+-]?[\d.]+ \w*B  ", line)]


def changed(layout, dice, sizes):
    """Some files resized, some folders removed, and some added."""
    doomed = tuple(path.rpartition("/")[0] + "/" for path in dice.sample(sorted(layout), 3))
    kept = {path: size for path, size in layout.items() if not path.startswith(doomed)}
    resized = {path: dice.choice(sizes) for path in kept if dice.random() < 0.5}
    added = {f"{path}-new/a/f": dice.choice(sizes) for path in kept if dice.random() < 0.1}
    return kept | resized | added


def test_each_kind_of_change_is_put_on_the_deepest_folder_that_explains_it():
    reply = report(
        {"var/log/app/a.log": GIB, "cache/npm/x": 300 * MIB, "old/a/b/f": 20 * MIB, "same/f": GIB},
        {"var/log/app/a.log": 3 * GIB, "cache/npm/y": 100 * MIB, "vm/a/b/f": 50 * MIB, "same/f": GIB},
    )
    assert rows(reply) == [
        "+2.00 GiB  grown  var/log/app/  [files here]  mostly a.log",
        "-200 MiB  shrunk  cache/npm/  [files here]  mostly x",
        "+50.0 MiB  new  vm/  mostly vm/a/b/",
        "-20.0 MiB  gone  old/  mostly old/a/b/",
    ]
    assert f"from {moment(NOW - 2 * DAY)} to {moment(NOW)} (2d): net +1.83 GiB" in reply


def test_many_small_changes_are_put_on_the_folder_that_holds_them():
    before = {f"cache/{number}/f": MIB for number in range(500)} | {"a/f": MIB}
    reply = report(before, dict.fromkeys(before, 2 * MIB) | {"a/f": 11 * MIB})
    assert rows(reply) == [
        "+500 MiB  grown  cache/  [smaller changes beneath it]",
        "+10.0 MiB  grown  a/  [files here]  mostly f",
        "0 B  [all other changes]",
    ]
    assert "501 places changed" in reply


def test_a_move_shows_on_both_sides_though_the_net_is_nothing():
    reply = report({"a/f": MIB}, {"b/f": MIB})
    assert "net 0 B" in reply
    assert sorted(rows(reply)) == ["+1.00 MiB  new  b/", "-1.00 MiB  gone  a/"]


@pytest.mark.parametrize("size", [5, GIB])
@pytest.mark.parametrize("further_names", [0, 1])
def test_bytes_that_only_moved_between_hard_links_are_not_growth(size, further_names):
    def linked(*folders):
        folders += ("z",) * further_names
        links = len(folders)
        return {
            f"{folder}/{number}/f.js": File(size, inode=number + 1, links=links)
            for folder in folders
            for number in range(3)
        }

    fewer, more = linked("store"), linked("project", "store")
    for before, after in ((fewer, more), (more, fewer)):
        assert rows(report(before, after | {"log": 3})) == ["+3 B  grown  ./  [files here]"]
        assert re.search("net 0 B.* only moved between hard links", report(before, after, "store"))
    assert [row.split("  ")[1] for row in rows(report(more, {}))] == ["gone"]


def test_no_change_is_said():
    assert "No folder changed in size" in report({"a/f": MIB}, {"a/f": MIB})


def test_a_path_may_be_kept_new_or_gone():
    trees = {"kept/f": 1, "gone/in/f": 20}, {"kept/f": 4, "new/in/f": 300}
    assert rows(report(*trees, "kept")) == ["+3 B  grown  ./  [files here]"]
    assert re.search(r"net \+300 B.*All of it is new", report(*trees, "new/in"))
    assert re.search(r"net -20 B.*It is gone", report(*trees, "/data/gone/in"))
    with pytest.raises(Refusal, match='no "never"'):
        report(*trees, "never")


def test_what_one_scan_could_not_read_has_not_come_or_gone():
    whole, locked = {"a/f": 5, "a/b/f": 7}, {"a": State.UNREADABLE}
    assert [row.split("  ")[1] for row in rows(report(whole, locked))] == ["not counted now"] * 2
    assert [row.split("  ")[1] for row in rows(report(locked, whole))] == ["newly counted"] * 2


def test_a_folder_that_is_now_excluded_is_not_gone_and_stays_closed():
    builder = WalkBuilder()
    builder.skip(builder.add_folder(-1, b""), b"private", EntryKind.EXCLUDED)
    survey = made_up({})
    survey = evolve(survey, scan=evolve(survey.scan, tree=Tree("/data", builder.build())))
    before = {"private/diary/f": 9}
    assert rows(report(before, survey)) == ["-9 B  not counted now  private/"]
    with pytest.raises(Refusal, match="not a scanned folder"):
        report(before, survey, "private/diary")


@pytest.mark.parametrize("seed", range(8))
def test_the_printed_figures_add_up_under_any_budget(seed):
    dice = random.Random(seed)
    sizes = range(1, 6)  # So that every sum is printed to the byte.
    before = {path: dice.choice(sizes) for path in random_layout(dice, "ordinary")}
    after = changed(before, dice, sizes)
    for tokens in (200, 300, 600, 20_000):
        reply = report(before, after, tokens=tokens)
        assert sum(int(row.split()[0]) for row in rows(reply)) == sum(after.values()) - sum(before.values())


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_any_reply_fits_its_budget_and_no_name_forges_a_line(alphabet):
    dice = random.Random(alphabet)
    before = random_layout(dice, alphabet, folders=150)
    after = changed(before, dice, [MIB, 7 * MIB, GIB])
    for tokens in (180, 500, 4000):
        reply = report(before, after, tokens=tokens)
        assert real_tokens(reply) <= tokens
        assert len(reply.splitlines()) == len(rows(reply)) + 3
        assert reply == report(before, after, tokens=tokens)


def test_the_changes_in_any_folder_add_up_to_its_net():
    dice = random.Random(1)
    layout = random_layout(dice, "hostile")
    before, after = made_up(layout).tree, made_up(changed(layout, dice, [1, GIB])).tree
    comparison = Comparison(before, after, counterparts(before, after))
    for folder in range(len(after)):
        if earlier := before.find(after.path(folder)):
            assert (
                comparison.within(folder).amounts.sum() == after.bytes[folder] - before.bytes[earlier.folder]
            )


def test_since_is_an_age_or_a_date_and_takes_a_reply_s_time_back():
    assert parse_since(" 2 Days ago", NOW) == NOW - 2 * DAY
    assert parse_since("2025-03-01", NOW) == datetime(2025, 3, 1).timestamp()
    assert parse_since(moment(NOW), 0) == NOW
    for wrong in ("soon", "2025-13-01", "3m", "0000-01-01"):
        with pytest.raises(Refusal, match="since: "):
            parse_since(wrong, NOW)
