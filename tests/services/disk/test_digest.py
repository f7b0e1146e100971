import random
import re

import pytest
from attrs import evolve

from elbowroom.protocol.places import resolve_folder
from elbowroom.protocol.tree.terms import State
from elbowroom.protocol.units import DAY, parse_size
from elbowroom.services.disk.replies.briefing import briefing, digest_budget
from elbowroom.services.disk.replies.digest import Digest
from elbowroom.services.disk.replies.overview import overview
from elbowroom.services.toolkit.budget import Budget
from tests.support.forest import ALPHABETS, GIB, MIB, File, made_up, random_layout
from tests.support.tokens import real_tokens


def lines_of(survey, max_lines=200):
    digest = Digest(survey, 0, max_lines)
    return digest.render(digest.steps)[0]


def test_chains_collapse_own_files_rank_and_leaves_stand_alone():
    survey = made_up({"Code/User/a.db": 5 * GIB, "a.raw": 3 * GIB, "b.txt": GIB, "small/c": GIB})
    assert lines_of(survey) == [
        "10.0 GiB  /data",
        "  5.00 GiB  Code/User  50%  ~.db",
        "  4.00 GiB  [2 files here]  40%  ~.raw",
        "  1.00 GiB  small  10%",
    ]


def test_lines_go_to_the_largest_subtree_first_and_the_rest_rolls_up():
    layout = {"big/x/f": 40 * GIB, "big/y/f": 20 * GIB} | {f"s{n}/f": GIB for n in range(40)}
    assert lines_of(made_up(layout), 6) == [
        "100 GiB  /data",
        "  60.0 GiB  big  60%",
        "    40.0 GiB  x  67%",
        "    20.0 GiB  y  33%",
        "  1.00 GiB  s0  1%",
        "  39.0 GiB  [+ 39 smaller folders]  39%",
    ]


def test_a_folder_wider_than_any_digest_counts_the_rest_with_its_own_files():
    survey = made_up({f"s{n}/f": MIB for n in range(1500)} | {"own": MIB // 2})
    assert lines_of(survey, 1000)[-1] == "  502 MiB  [+ 502 smaller folders, 1 file]  33%"


def test_a_remembered_digest_is_aged_anew():
    survey = made_up({"a/f": File(GIB, 0), "b/f": File(GIB, 0)})
    assert "cold" not in lines_of(survey)[0]
    assert "cold:13mo" in lines_of(evolve(survey, now=survey.now + 400 * DAY))[0]


def test_cold_is_inherited_and_repeated_only_where_a_child_is_older():
    ages = {"old/same/f": 250, "old/older/f": 1200, "warm/f": 179, "undated/f": None}
    lines = lines_of(made_up({path: File(MIB, days) for path, days in ages.items()}))
    assert [line.split()[2::2] for line in lines if "cold" in line] == [
        ["old", "cold:8mo"],
        ["older", "cold:3y"],
    ]


def test_a_folder_with_an_unread_part_is_never_called_cold():
    assert "cold" not in "".join(lines_of(made_up({"a/f": File(MIB, 900), "a/shut": State.UNREADABLE}))[0])


def test_a_sparse_file_ranks_by_what_it_takes():
    lines = lines_of(made_up({"vm/disk.raw": File(MIB, apparent=100 * GIB), "real/f": 3 * MIB}))
    assert lines[1:] == ["  3.00 MiB  real  75%", "  1.00 MiB  vm  25%  sparse  ~.raw"]


def test_a_subtree_reads_the_same_as_a_scan_of_it_alone():
    inner = random_layout(random.Random(1), "ordinary")
    whole = made_up({f"in/{path}": file for path, file in inner.items()} | {"shut": State.UNREADABLE})
    alone = made_up(inner, root="/data/in")
    folder = resolve_folder(whole.scan, "in")
    part, same = briefing(whole, folder, digest_budget()), briefing(alone, 0, digest_budget())
    assert part.replace("Root /data:", "Root /data/in:") == same


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("seed", range(4))
def test_children_add_up_to_their_parent_within_any_line_cap(seed, alphabet):
    dice = random.Random(seed)
    survey = made_up(random_layout(dice, alphabet))
    for cap in (1, 2, 3, dice.randint(4, 60), 1000):
        lines = "\n".join(lines_of(survey, cap)).splitlines()
        assert 0 < len(lines) <= cap
        rows = [re.match(r"( *)(\S+ \S+)", line).groups() for line in lines]
        rows = [(len(indent) // 2, parse_size(size)) for indent, size in rows]
        for at, (depth, size) in enumerate(rows):
            end = next((later for later in range(at + 1, len(rows)) if rows[later][0] <= depth), len(rows))
            if children := [size for level, size in rows[at:end] if level == depth + 1]:
                assert sum(children) == pytest.approx(size, rel=0.011)  # Both have three figures.


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("tokens", [200, 700, 4000])
def test_a_briefing_fills_its_budget_says_what_it_omits_and_is_the_same_every_time(alphabet, tokens):
    layout = random_layout(random.Random(tokens), alphabet, folders=600)
    reply = briefing(made_up(layout), 0, digest_budget(tokens, 1000))
    assert (0.75 * tokens if alphabet == "ordinary" else 0) <= real_tokens(reply) <= tokens
    assert "not named: tree(path=" in reply
    assert reply == briefing(made_up(dict(reversed(layout.items()))), 0, digest_budget(tokens, 1000))
    assert real_tokens(overview(made_up(layout), Budget(tokens))) <= tokens


def test_the_unreadable_caveat_is_a_paragraph_a_line_or_absent(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    survey = made_up({"open/f": MIB, "private/shut": State.UNREADABLE})
    assert re.search("lower bound: private/shut.*Full Disk Access", overview(survey, Budget(4000)))
    assert "not be read, so totals are a lower bound.\n" in briefing(survey, 0, digest_budget())
    assert "lower bound" not in briefing(survey, resolve_folder(survey.scan, "open"), digest_budget())
    assert "lower bound" not in overview(made_up({"open/f": MIB}), Budget(4000))
