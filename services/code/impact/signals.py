"""Measures the signs that a file's tests cover some symbols: calls, names, history and shared words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from elbowroom.services.code.files.diffs import Lines
from elbowroom.services.code.graph.details import uses_on_lines, words_of
from elbowroom.services.code.graph.history import CommitHistory
from elbowroom.services.code.graph.modules import FOLDER_STEMS
from elbowroom.services.code.graph.neighbours import Usage
from elbowroom.services.code.graph.references import CONFIDENT
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Mask, Numbers, Weights, flags_for, totals
from elbowroom.services.code.parse.outline import NONE, SymbolKind

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NAMED_AS_TEST = re.compile(r"(?<![a-z])(?:test|spec|cy\.)|Test|Spec|Suite|IT\.")
_SUPPORT = re.compile(r"(?:^|/)(?:conftest\.py|__init__\.py|testdata/|_*(?:fixtures?|mocks?|snapshots)_*/)")

# Words of a path that say where tests or sources go, and not what they are about.
_LAYOUT_WORDS = frozenset({"test", "spec", "suite", "src", "lib", "main", "java", "unit", "", *FOLDER_STEMS})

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


def files_with_tests(graph: Graph) -> Numbers:
    """Returns the test files, less fixtures, and the files that hold their own tests, as Rust's do."""
    symbols = graph.symbols
    has_tests = totals(symbols.file, symbols.is_test, len(graph.paths)) > 0
    files = np.flatnonzero(has_tests | graph.files.is_test).tolist()
    return np.array([file for file in files if not _SUPPORT.search(graph.paths[file])], np.intp)


def callers_in_product(graph: Graph, subject: Subject) -> Usage:
    """Returns the usage of the product's symbols that call the subject."""
    usage, count = subject.usage, len(graph.symbols.file)
    callers = (usage.callers >= CONFIDENT) | flags_for(list(subject.broken_callers), count)[:count]
    callers &= ~graph.symbols.is_test & ~usage.chosen
    return Usage(graph, callers & (np.count_nonzero(callers) <= _MOST_CALLERS))


def measure(
    graph: Graph, history: CommitHistory, subject: Subject, callers: Usage, tests: Numbers
) -> Signals:
    """Returns the signals of each of `tests`. `callers` is the result of `callers_in_product`."""
    count, symbols, usage = len(graph.paths), graph.symbols, subject.usage
    own = [_name_and_folders(graph.paths[file]) for file in np.flatnonzero(subject.files).tolist()]
    names = [_name_and_folders(graph.paths[test]) for test in tests.tolist()]
    rarity = _rarity([name | folders for name, folders in names])
    path_words = frozenset().union(*(name | folders for name, folders in own))
    own_names = {name for name, _ in own if name}
    spellings = np.union1d(symbols.word[usage.chosen], symbols.owner[usage.chosen & (symbols.owner != NONE)])
    symbol_words = _words_in(" ".join(graph.words.spellings[word] for word in spellings.tolist()))

    def share(words: frozenset[str], among: frozenset[str]) -> float:
        return sum(rarity[word] for word in words & among) / (sum(rarity[word] for word in words) + 0.1)

    shared = np.isin(history.age, history.age[subject.files[history.file]])
    has_blocks = totals(symbols.file, symbols.kind == SymbolKind.TEST_BLOCK, count)[tests] > 0
    is_named = [bool(_NAMED_AS_TEST.search(graph.paths[test].rpartition("/")[2])) for test in tests.tolist()]
    return Signals(
        uses=_in_tests(graph, usage.confident)[tests],
        may_use=_in_tests(graph, usage.possible)[tests],
        uses_callers=_in_tests(graph, callers.confident)[tests],
        links=_link_weights(graph, subject.files)[tests] * graph.files.is_test[tests],
        same_name=np.array([name in own_names for name, _ in names], np.float64),
        name_words=np.array([share(name, path_words) for name, _ in names]),
        symbol_words=np.array([share(name, symbol_words) for name, _ in names]),
        folder_words=np.array([share(folders, path_words) for _, folders in names]),
        same_folder=np.isin(graph.files.folder[tests], graph.files.folder[subject.files]) * 1.0,
        changed_together=history.changes_with(subject.files)[tests] * graph.files.is_test[tests],
        shared_commits=totals(history.file, shared, count)[tests] * graph.files.is_test[tests],
        churn=history.churn(count)[tests],
        rare_words=_rare_words(graph, subject)[tests] * graph.files.is_test[tests],
        is_runnable=(has_blocks | is_named) * 1.0,
    )


def uses_in_tests(graph: Graph, uses: Numbers) -> tuple[Numbers, Numbers]:
    """Returns those of `uses` that test code makes, and their files."""
    file = graph.mentions.file[graph.mentions.of_use[uses]]
    kept = graph.files.is_test[file] | np.append(graph.symbols.is_test, False)[graph.users[uses]]
    return uses[kept], file[kept]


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


@lru_cache(maxsize=2**14)
def _name_and_folders(path: str) -> tuple[frozenset[str], frozenset[str]]:
    """Returns the words of a file's name, and those of its folders. `cart/tests.py` has the name `cart`."""
    parts = list(filter(None, map(_words_in, path.rpartition(".")[0].split("/")))) or [frozenset()]
    return parts[-1], frozenset().union(*parts[:-1])


def _words_in(text: str) -> frozenset[str]:
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(text)) - _LAYOUT_WORDS


def _rarity(paths: list[frozenset[str]]) -> dict[str, float]:
    counts = Counter(word for words in paths for word in words)
    return {word: float(np.log((len(paths) + 1) / count)) for word, count in counts.items()}
