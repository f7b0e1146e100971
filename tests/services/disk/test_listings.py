import random
from fnmatch import fnmatchcase

import pytest
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.places import resolve, resolve_folder
from elbowroom.protocol.tree.terms import EntryKind, State
from elbowroom.protocol.units import HOUR, YEAR
from elbowroom.services.disk import queries
from elbowroom.services.disk.replies import listings
from elbowroom.services.disk.replies.explanation import explanation
from elbowroom.services.toolkit.budget import Budget
from tests.support.forest import ALPHABETS, GIB, MIB, NOW, File, made_up, random_layout
from tests.support.tokens import real_tokens

AMPLE = Budget(4000)


def names(reply):
    return [line.split("  ")[1] for line in reply.splitlines()[2:] if "  " in line]


def test_top_spends_no_rows_on_a_chain_of_ancestors():
    survey = made_up({"a/b/c/d/huge": 90 * GIB, "a/b/side/f": GIB, "other/f": 2 * GIB})
    assert names(listings.top_folders(survey, 0, "size", 0, AMPLE)) == ["a/b/c/d/", "other/", "a/b/side/"]


def test_top_ranks_by_count_and_lists_files():
    survey = made_up({f"many/{number}": 1 for number in range(9)} | {"few/big": GIB, "few/less": MIB})
    assert names(listings.top_folders(survey, 0, "count", 0, AMPLE)) == ["many/", "few/"]
    assert names(listings.top_files(survey, 0, 2 * MIB, AMPLE)) == ["few/big"]


def test_types_are_exact_for_a_subtree_and_the_rest_is_totalled():
    linked = File(MIB, inode=7, links=2)
    layout = {"in/a.JPG": 2 * MIB, "in/x/b.jpg": linked, "in/y/b.jpg": linked, "in/.rc": MIB, "c.jpg": GIB}
    survey = made_up(layout)
    reply = listings.types(survey, resolve_folder(survey.scan, "in"), Budget(4000, rows=1))
    assert reply.splitlines()[0] == "matched: 2, shown: 1, truncated: true"
    assert "3.00 MiB  .jpg  75%  2 files\n1 more not shown. They hold 1.00 MiB in 1 file." in reply


def test_find_counts_nested_matches_once_and_totals_those_not_shown():
    survey = made_up({"a/node_modules/x/node_modules/f": 2 * GIB, "b/Node_Modules/f": GIB, "c/f": GIB})
    reply = listings.find(survey, 0, "**/node_modules/", 0, Budget(4000, rows=1))
    assert reply.startswith("matched: 2, shown: 1, truncated: true")
    assert "3.00 GiB in all" in reply
    assert names(reply) == ["a/node_modules/"]


def test_find_agrees_with_fnmatch():
    dice = random.Random(1)
    files = sorted({"".join(dice.choices("ab.-é", k=dice.randint(3, 6))) for _ in range(200)})
    tree = made_up(dict.fromkeys(files, MIB)).tree
    for _ in range(300):
        glob = "".join(dice.choices([*"ab.é**?", "[ab]", "[!a]", "[a-b]", "["], k=dice.randint(1, 5)))
        found = [tree.walk.entry_names[entry] for entry in queries.named(tree, 0, glob).files]
        assert sorted(found) == [name for name in files if fnmatchcase(name, glob)], glob


def test_a_glob_that_would_backtrack_for_ever_ends():
    assert queries.named(made_up({"a" * 250: MIB}).tree, 0, "*a" * 100 + "*b").matched == 0


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [(" ", "one name"), ("a/b", "in path"), ("[z-a]", "not a glob"), ("a" * 1001, "1,000")],
)
def test_a_bad_pattern_is_refused_with_the_cause(pattern, cause):
    with pytest.raises(Refusal, match=cause):
        queries.named(made_up({"f": 1}).tree, 0, pattern)


def test_aged_gives_only_the_outermost_folder_known_to_be_cold():
    old = File(GIB, 800)
    layout = {"old/a/f": old, "old/b/f": old, "mixed/cold/f": old, "mixed/new": 1}
    layout |= {"undated/f": File(GIB, None), "partly/f": old, "partly/shut": State.UNREADABLE}
    assert names(listings.aged(made_up(layout), 0, YEAR, MIB, AMPLE)) == ["old/", "mixed/cold/"]


def test_without_timestamps_ages_are_unknown_and_never_1970():
    survey = made_up({"a/f": File(GIB, None)})
    assert "Last file write: unknown" in explanation(survey, resolve(survey.scan, "a"), AMPLE)
    with pytest.raises(Refusal, match="unknown"):
        listings.aged(survey, 0, YEAR, 0, AMPLE)


def test_explain_says_what_a_hard_link_keeps_on_the_disk():
    linked = File(GIB, inode=7, links=2)
    survey = made_up({"a/f": linked, "a/own": MIB, "b/f": linked})
    assert "at most 1.00 MiB. Shared: 1.00 GiB" in explanation(survey, resolve(survey.scan, "a"), AMPLE)
    assert "alone frees nothing" in explanation(survey, resolve(survey.scan, "b/f"), AMPLE)


def test_a_scan_that_is_not_live_gives_its_root_and_its_age():
    survey = made_up({"f": 1})
    assert evolve(survey, now=NOW + 10).caveats(0) == ["Root /data: scanned just now."]
    assert "3h old" in evolve(survey, now=NOW + 3 * HOUR).caveats(0)[0]


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("tokens", [300, 1500])
def test_every_listing_fills_its_budget_and_owns_up_to_the_cut(alphabet, tokens):
    survey = made_up(random_layout(random.Random(tokens), alphabet, folders=1000))
    budget = Budget(tokens)
    for reply in (
        listings.top_folders(survey, 0, "size", 0, budget),
        listings.top_files(survey, 0, 0, budget),
        listings.types(survey, 0, budget),
        listings.find(survey, 0, "*[0-9].*", 0, budget),
        listings.aged(survey, 0, YEAR, 0, budget),
    ):
        cut = "truncated: true" in reply
        assert cut == ("more not shown" in reply)
        assert (0.75 * tokens if cut and alphabet == "ordinary" else 0) <= real_tokens(reply) <= tokens
    assert real_tokens(explanation(survey, resolve(survey.scan, "."), budget)) <= tokens


def test_find_says_so_when_a_tree_lacks_its_small_files():
    reply = listings.find(made_up({"big.log": MIB, "small.log": MIB - 4096}), 0, "*.log", 0, AMPLE)
    assert "1.00 MiB in all" in reply
    assert "has only totals of most files under 1 MiB" in reply


def test_find_takes_a_name_with_brackets_as_itself_too():
    survey = made_up({"Film [1080p].mkv": GIB, "Film 8.mkv": MIB, "[old]/f": MIB})
    found = listings.find(survey, 0, "film [1080p].mkv", 0, AMPLE)
    assert names(found) == ["Film [1080p].mkv", "Film 8.mkv"]
    assert names(listings.find(survey, 0, r"\x5bold]", 0, AMPLE)) == [r"\x5bold]/"]


def test_an_empty_listing_says_what_min_size_hid():
    survey = made_up({"old/a.iso": File(2 * MIB, 800), "new/f": 1})
    for reply in (listings.aged(survey, 0, YEAR, GIB, AMPLE), listings.find(survey, 0, "*.iso", GIB, AMPLE)):
        assert "A lower min_size finds 1, with 2.00 MiB in all" in reply
    for reply in (listings.aged(survey, 0, 9 * YEAR, GIB, AMPLE), listings.find(survey, 0, "x", GIB, AMPLE)):
        assert ": none." in reply


@pytest.mark.parametrize("hidden", [State.UNREADABLE, EntryKind.EXCLUDED])
def test_explain_does_not_give_what_was_counted_as_all_that_removal_frees(hidden):
    survey = made_up({"a/f": MIB, "a/hidden": hidden, "b/f": MIB})
    assert "1.00 MiB, and whatever is in the parts not counted." in explanation(
        survey, resolve(survey.scan, "a"), AMPLE
    )
    assert "would free at most 1.00 MiB." in explanation(survey, resolve(survey.scan, "b"), AMPLE)


def test_rows_under_a_path_do_not_repeat_it():
    survey = made_up({"deep/down/a/big.iso": 3 * MIB, "deep/down/own.iso": 2 * MIB, "other/far.iso": MIB})
    folder = survey.tree.find("/data/deep/down").folder
    inside = survey.within(folder)
    assert "  a/big.iso" in listings.find(inside, folder, "*.iso", 0, Budget(4000))
    assert "  ./  [1 file here]" in listings.top_folders(inside, folder, "size", 0, Budget(4000))
    assert inside.shown(survey.tree.find("/data/other/far.iso")) == "/data/other/far.iso"
    assert "Rows are relative to path." in inside.caveats(folder)
