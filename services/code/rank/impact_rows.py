"""Writes the sections on an edit's impact: what it altered, what still uses that, and the tests to run."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from elbowroom.protocol.text import escape
from elbowroom.services.code.graph.neighbours import Usage, with_members
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import flags_for
from elbowroom.services.code.impact.breaks import Breaks
from elbowroom.services.code.impact.differences import Difference, Fate
from elbowroom.services.code.impact.places import Place
from elbowroom.services.code.impact.signals import Subject
from elbowroom.services.code.impact.tests_to_run import find_tests
from elbowroom.services.code.impact.withdrawals import Withdrawal
from elbowroom.services.code.index import Index
from elbowroom.services.code.parse.outline import NONE
from elbowroom.services.code.parse.signatures import abbreviate
from elbowroom.services.code.rank.focus import Focus
from elbowroom.services.code.rank.rows import SIGNATURE_LENGTH, TOP_LEVEL, Section, located, symbol_row

# The map of a change names all its tests, and any other names one for so many tokens of its budget. A file's
# map always fills that, so there each test takes the place of a related file.
_TOKENS_PER_TEST_OF_SYMBOL = 300
_TOKENS_PER_TEST_OF_FILE = 800


def break_sections(graph: Graph, breaks: Breaks) -> list[Section]:
    """Returns the sections that open the map of a change. There are none if it altered no declaration."""
    if not breaks.differences and not breaks.withdrawals:
        return []
    certain = [place for place in breaks.places if not place.is_doubtful]
    doubtful = [place for place in breaks.places if place.is_doubtful]
    return [
        Section(
            ("symbol removed, renamed or redeclared", "symbols removed, renamed or redeclared"),
            [
                *(_withdrawal_row(each) for each in breaks.withdrawals if each.is_used),
                *map(_difference_row, breaks.differences),
                *(_withdrawal_row(each) for each in breaks.withdrawals if not each.is_used),
            ],
        ),
        _places_section(
            graph,
            certain,
            ("remaining use", "remaining uses"),
            "" if doubtful else "[no remaining use found]",
        ),
        _places_section(graph, doubtful, ("possible remaining use", "possible remaining uses")),
    ]


def tests_section(index: Index, focus: Focus, resolved: Sequence[Usage], tokens: int) -> Section:
    """Returns the tests to run for the seeds and the changes. One of `resolved` may save resolving them."""
    graph, seeds, changes = index.graph, focus.seeds, focus.options.changes
    count = len(graph.symbols.file)
    anchored = with_members(graph, flags_for(seeds.symbols, count)[:count]) | np.isin(
        graph.symbols.file, seeds.files
    )
    chosen = anchored & ~graph.symbols.is_field
    chosen[[*seeds.symbols, *seeds.changed]] = True
    touched = {**dict.fromkeys(changes.untracked, np.zeros(0)), **changes.lines} if changes else {}
    lines = (
        {file: touched[path] for file, path in enumerate(graph.paths) if path in touched} if touched else {}
    )
    lines = {file: each for file, each in lines.items() if not focus.exclusions.files[file]}
    files = flags_for([*seeds.files, *graph.symbols.file[chosen], *lines], len(graph.paths))[
        : len(graph.paths)
    ]
    broken = defaultdict(set)
    for place in focus.breaks.places:
        if not place.is_doubtful:
            broken[place.file].add(place.name)

    broken_callers = [place.symbol for place in focus.breaks.places if not place.is_doubtful]
    usage = next((each for each in resolved if np.array_equal(each.chosen, chosen)), Usage(graph, chosen))
    subject = Subject(usage, files, lines, broken_callers)
    tests = find_tests(graph, index.history, subject, focus.exclusions.files, broken)
    tokens_per_test = _TOKENS_PER_TEST_OF_FILE if seeds.files else _TOKENS_PER_TEST_OF_SYMBOL
    most = len(tests) if changes else max(1, tokens // tokens_per_test)
    rows = [f"{escape(graph.paths[test.file])}: {test.reason}" for test in tests[:most]]
    return Section(
        ("test to run", "tests to run"), rows, "[no test to run was found]", len(tests) - len(rows)
    )


def _difference_row(difference: Difference) -> str:
    fate, old, new = difference
    if new is None:
        outcome = "removed"
    elif fate is Fate.RENAMED:
        outcome = f"renamed to {escape(new.name)}"
    elif fate is Fate.MOVED:
        outcome = f"moved to {escape(new.path)}"
    else:  # An abbreviation could hide the very difference.
        return f"{escape(old.path)}: {old.signature}  is now {new.signature}"
    return f"{escape(old.path)}: {abbreviate(old.signature, SIGNATURE_LENGTH)}  {outcome}"


def _withdrawal_row(withdrawal: Withdrawal) -> str:
    path, name, _ = withdrawal
    return (
        f"{escape(path)}: {escape(name)}  no longer exported"
        if name
        else f"{escape(path)}: the file  removed"
    )


def _places_section(
    graph: Graph, places: list[Place], nouns: tuple[str, str], when_empty: str = ""
) -> Section:
    rows = []
    for place in places:
        if place.symbol == NONE:
            row = located(graph.paths[place.file], TOP_LEVEL, place.lines[0], place.lines[-1], place.lines)
        else:
            row = symbol_row(graph, place.symbol, place.lines)
        rows.append(f"{row}  {place.verb} {escape(place.name)}")
    return Section(nouns, rows, when_empty, places=[(place.file, place.symbol) for place in places])
