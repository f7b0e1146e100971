"""Measures the signs that a file's tests cover some symbols: calls, names, history and shared words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from elbowroom.services.code.files.diffs import Lines
from elbowroom.services.code.graph.details import uses_on_lines, words_of
from elbowroom.services.code.graph.history import CommitHistory
from elbowroom.services.code.graph.neighbours import Usage
from elbowroom.services.code.graph.references import CONFIDENT
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Mask, Numbers, Weights, flags_for, totals
from elbowroom.services.code.impact.candidates import TestFiles, name_and_folders, topic_words
from elbowroom.services.code.parse.outline import NONE

# A subject with more symbols is a whole file or class. Its direct uses say enough, and the rest are slow.
_MOST_SYMBOLS = 30

# Past this many callers, a symbol is used everywhere, and what calls those says nothing of it.
_MOST_CALLERS = 200


class Subject(NamedTuple):
    """The code whose tests are sought."""

    usage: Usage  # Of its symbols.
    files: Mask
    lines: Mapping[int, Lines]  # The changed lines, by file.
    broken_callers: Sequence[int] = ()  # Symbols that use what is gone, which no graph of the present shows.


class Signals(NamedTuple):
    """A table with one row for each file that holds tests. Each signal is 0 where there is no sign."""

    uses: Weights  # How often it uses the subject.
    may_use: Weights
    uses_callers: Weights
    links: Weights  # The weight of its links to the subject's files, less for what all tests use.
    same_name: Weights
    name_words: Weights  # The share of its name's words that the subject's paths have.
    symbol_words: Weights  # The share that the subject's symbols have.
    folder_words: Weights
    same_folder: Weights
    changed_together: Weights
    shared_commits: Weights
    churn: Weights
    rare_words: Weights  # The weight of the subject's rare identifiers that it also has.
    is_runnable: Weights


def callers_in_product(graph: Graph, subject: Subject) -> Usage:
    """Returns the usage of the product's symbols that call the subject."""
    usage, count = subject.usage, len(graph.symbols.file)
    callers = flags_for(list(subject.broken_callers), count)[:count]
    callers |= (usage.callers >= CONFIDENT) & (not _is_large(usage))
    callers &= ~graph.symbols.is_test & ~usage.chosen
    return Usage(graph, callers & (np.count_nonzero(callers) <= _MOST_CALLERS))


def measure(
    graph: Graph, history: CommitHistory, subject: Subject, callers: Usage, candidates: TestFiles
) -> Signals:
    """Returns the signals of each candidate. `callers` is the result of `callers_in_product`."""
    count, symbols, usage, tests = len(graph.paths), graph.symbols, subject.usage, candidates.file
    own = [name_and_folders(graph.paths[file]) for file in np.flatnonzero(subject.files).tolist()]
    path_words = frozenset().union(*(name | folders for name, folders in own))
    namesakes = [test for name, _ in own if name for test in candidates.by_name.get(name, ())]
    spellings = np.union1d(symbols.word[usage.chosen], symbols.owner[usage.chosen & (symbols.owner != NONE)])
    symbol_words = frozenset().union(
        *(topic_words(graph.words.spellings[word]) for word in spellings.tolist())
    )
    shared = np.isin(history.age, history.age[subject.files[history.file]])
    return Signals(
        uses=_in_tests(graph, usage.confident)[tests],
        may_use=_in_tests(graph, usage.confident if _is_large(usage) else usage.possible)[tests],
        uses_callers=_in_tests(graph, callers.confident)[tests],
        links=_link_weights(graph, subject.files)[tests] * graph.files.is_test[tests],
        same_name=np.isin(np.arange(len(tests)), namesakes) * 1.0,
        name_words=candidates.share_of(candidates.names, path_words),
        symbol_words=candidates.share_of(candidates.names, symbol_words),
        folder_words=candidates.share_of(candidates.folders, path_words),
        same_folder=np.isin(graph.files.folder[tests], graph.files.folder[subject.files]) * 1.0,
        changed_together=history.changes_with(subject.files)[tests] * graph.files.is_test[tests],
        shared_commits=totals(history.file, shared, count)[tests] * graph.files.is_test[tests],
        churn=history.churn(count)[tests],
        rare_words=_rare_words(graph, subject)[tests] * graph.files.is_test[tests],
        is_runnable=candidates.is_runnable * 1.0,
    )


def uses_in_tests(graph: Graph, uses: Numbers) -> tuple[Numbers, Numbers]:
    """Returns those of `uses` that test code makes, and their files."""
    file = graph.mentions.file[graph.mentions.of_use[uses]]
    kept = graph.files.is_test[file] | np.append(graph.symbols.is_test, False)[graph.users[uses]]
    return uses[kept], file[kept]


def _is_large(usage: Usage) -> bool:
    return int(np.count_nonzero(usage.chosen)) > _MOST_SYMBOLS


def _in_tests(graph: Graph, uses: Numbers) -> Weights:
    return np.bincount(uses_in_tests(graph, uses)[1], minlength=len(graph.paths)) * 1.0


def _link_weights(graph: Graph, files: Mask) -> Weights:
    links = graph.links
    kept = np.flatnonzero(files.take(links.target))
    site, weight = links.site[kept], links.weight[kept]
    return totals(links.source[kept], weight / np.sqrt(totals(site, weight)[site] + 1), len(files))


def _rare_words(graph: Graph, subject: Subject) -> Weights:
    """Weighs the subject's names and the words of its changed lines by how few test files have them."""
    mentions = graph.mentions
    uses = [uses_on_lines(graph.linked, file, lines) for file, lines in subject.lines.items()]
    words = [graph.symbols.word[subject.usage.chosen], *(words_of(graph.linked, each) for each in uses)]
    rows = np.flatnonzero(flags_for(np.concatenate(words), len(graph.words.number)).take(mentions.word))
    rows = rows[graph.files.is_test[mentions.file[rows]]]
    word = mentions.word[rows]
    return totals(mentions.file[rows], 1 / np.bincount(word)[word], len(graph.paths))
