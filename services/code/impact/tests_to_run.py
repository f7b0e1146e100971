"""Picks the test files to run after some symbols or files have changed, each with its reason."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from elbowroom.protocol.text import clip, counted, escape
from elbowroom.services.code.graph.details import words_of
from elbowroom.services.code.graph.history import CommitHistory
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Mask, Numbers, Weights
from elbowroom.services.code.impact.candidates import files_with_tests
from elbowroom.services.code.impact.signals import (
    Signals,
    Subject,
    callers_in_product,
    measure,
    uses_in_tests,
)

# A test's odds are the product of (signal + floor) ** exponent over the signals. The exponents were fitted to
# which tests real commits changed, in the repositories that tests/benchmarks/code_tests.py names.
# The first three overlap, so their total was shared out, and history was lowered to where recall peaks.
_FLOORS_AND_EXPONENTS = {
    "uses": (1, 0.1),
    "may_use": (1, 0.2),
    "uses_callers": (1, 0.1),
    "links": (0.05, 0.35),
    "name_words": (0.2, 0.9),
    "symbol_words": (0.2, 0.65),
    "folder_words": (0.2, 0.3),
    "changed_together": (0.05, 0.6),
    "churn": (0.03, 0.4),
    "rare_words": (0.1, 0.75),
    "is_runnable": (0.2, 0.3),
}

# Beyond this many, a test is named only if it uses the code.
_LIKELIEST = 5

# A link to a name that all tests use, or one common word in a name, is no reason.
_LEAST_LINK_WEIGHT = 0.05
_LEAST_SHARE_OF_NAME = 0.3

_NAMES_SHOWN = 2
_NAME_LENGTH = 60


class TestToRun(NamedTuple):
    file: int
    reason: str


def find_tests(
    graph: Graph,
    history: CommitHistory,
    subject: Subject,
    excluded: Mask,
    broken: Mapping[int, Collection[str]],
) -> list[TestToRun]:
    """Lists the tests of a subject, likeliest first. `broken` has the lost names that each file uses."""
    candidates = files_with_tests(graph)
    tests = candidates.file
    if not len(tests):
        return []
    callers = callers_in_product(graph, subject)
    signals = measure(graph, history, subject, callers, candidates)
    is_broken = np.isin(tests, list(broken)) & graph.files.is_test[tests]
    is_own = subject.files[tests] & graph.files.is_test[tests]
    direct, indirect = (uses_in_tests(graph, usage.confident) for usage in (subject.usage, callers))

    def reason_for(row: int) -> str:
        file = int(tests[row])
        if is_own[row]:
            return "changed" if file in subject.lines else "holds the seed"
        if is_broken[row]:
            return f"still uses {_listed(broken[file])}"
        if signals.uses[row]:
            return f"uses {_listed(_names_used(graph, direct, file))}"
        if subject.files[file]:
            return "has tests beside the code"
        if signals.same_name[row]:
            return "named after the file"
        if signals.uses_callers[row]:
            return f"reaches it through {_listed(_names_used(graph, indirect, file))}"
        return _weaker_reason(signals, row)

    found: list[TestToRun] = []
    order = np.lexsort((-log_odds(signals), ~is_broken, ~is_own))
    order = order[~excluded[tests[order]]]
    for row, is_direct in zip(
        order.tolist(), (is_own | is_broken | (signals.uses > 0))[order].tolist(), strict=True
    ):
        if (is_direct or len(found) < _LIKELIEST) and (reason := reason_for(row)):
            found.append(TestToRun(int(tests[row]), reason))
    return found


def log_odds(signals: Signals) -> Weights:
    """Returns the logarithm of each test's relative odds of having to change with the subject."""
    terms = [
        power * np.log(getattr(signals, name) + floor)
        for name, (floor, power) in _FLOORS_AND_EXPONENTS.items()
    ]
    odds: Weights = np.sum(terms, axis=0)
    return odds


def _weaker_reason(signals: Signals, row: int) -> str:
    """Returns the best reason that is no call of the subject, or "" if there is none."""
    if signals.shared_commits[row]:
        return f"changed with the file in {counted(int(signals.shared_commits[row]), 'commit')}"
    if signals.may_use[row]:
        return "may use it"
    if signals.links[row] >= _LEAST_LINK_WEIGHT:
        return "uses other code of the file"
    if max(signals.name_words[row], signals.symbol_words[row]) >= _LEAST_SHARE_OF_NAME:
        return "has a similar name"
    return "in the same folder" if signals.same_folder[row] else ""


def _names_used(graph: Graph, found: tuple[Numbers, Numbers], file: int) -> list[str]:
    uses, files = found
    return [
        graph.words.spellings[word]
        for word in np.unique(words_of(graph.linked, uses[files == file])).tolist()
    ]


def _listed(names: Collection[str]) -> str:
    shown = ", ".join(clip(escape(name), _NAME_LENGTH) for name in sorted(names)[:_NAMES_SHOWN])
    return shown + (f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else "")
