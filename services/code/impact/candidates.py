"""Lists the files that hold a project's tests, with the words of their paths."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import count
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from elbowroom.services.code.graph.modules import FOLDER_STEMS
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Mask, Numbers, Weights, totals
from elbowroom.services.code.parse.outline import SymbolKind
from elbowroom.services.code.parse.terms import words_in

_NAMED_AS_TEST = re.compile(r"(?:(?<![a-z])(?:test|spec|cy\.)|Test|Spec|Suite|IT\.)[^/]*$")
_SUPPORT = re.compile(r"(?:^|/)(?:conftest\.py|__init__\.py|testdata/|_*(?:fixtures?|mocks?|snapshots)_*/)")

# Words of a path that say where tests or sources go, and not what they are about.
_LAYOUT_WORDS = frozenset({"test", "spec", "suite", "src", "lib", "main", "java", "unit", "", *FOLDER_STEMS})


class PathWords(NamedTuple):
    """A table with one row for each word of one part of each test's path."""

    test: Numbers
    word: Numbers
    share: Weights  # Of that part's words, each weighed by its rarity.


class TestFiles(NamedTuple):
    """The test files, less fixtures, and the files that hold their own tests, as Rust's do."""

    file: Numbers
    is_runnable: Mask  # It is named as a test, or has test blocks. Any other may only help tests.
    by_name: Mapping[frozenset[str], list[int]]
    number: Mapping[str, int]  # Of each word.
    names: PathWords
    folders: PathWords

    def share_of(self, part: PathWords, words: Iterable[str]) -> Weights:
        """Returns, for each test, the share of its `names` or `folders` that is among `words`."""
        known = [self.number[word] for word in words if word in self.number]
        return totals(part.test, part.share * np.isin(part.word, known), len(self.file))


_KNOWN: WeakKeyDictionary[Graph, TestFiles] = WeakKeyDictionary()


def files_with_tests(graph: Graph) -> TestFiles:
    """Returns a graph's test files, which are listed once for as long as it lives."""
    if graph not in _KNOWN:
        _KNOWN[graph] = _list(graph)
    return _KNOWN[graph]


@lru_cache(maxsize=2**14)
def name_and_folders(path: str) -> tuple[frozenset[str], frozenset[str]]:
    """Returns the words of a file's name, and those of its folders. `cart/tests.py` has the name `cart`."""
    parts = list(filter(None, map(topic_words, path.rpartition(".")[0].split("/")))) or [frozenset()]
    return parts[-1], frozenset().union(*parts[:-1])


@lru_cache(maxsize=2**12)
def topic_words(name: str) -> frozenset[str]:
    """Returns the words of a name that say what it is about, in the singular."""
    return frozenset(word.lower().removesuffix("s") for word in words_in(name)) - _LAYOUT_WORDS


def _list(graph: Graph) -> TestFiles:
    symbols, size = graph.symbols, len(graph.paths)
    has_tests = graph.files.is_test | (totals(symbols.file, symbols.is_test, size) > 0)
    files = [file for file in np.flatnonzero(has_tests).tolist() if not _SUPPORT.search(graph.paths[file])]
    is_named = np.array([bool(_NAMED_AS_TEST.search(graph.paths[file])) for file in files], np.bool_)
    has_blocks = totals(symbols.file, symbols.kind == SymbolKind.TEST_BLOCK, size)[files] > 0
    paths = [name_and_folders(graph.paths[file]) for file in files]
    by_name = defaultdict(list)
    for test, (name, _) in enumerate(paths):
        by_name[name].append(test)
    number: dict[str, int] = defaultdict(count().__next__)
    holders = np.bincount(np.array([number[word] for each in paths for word in each[0] | each[1]], np.intp))
    rarity = np.log((len(files) + 1) / holders)

    def weighed(parts: Iterable[Collection[str]]) -> PathWords:
        rows = [(test, number[word]) for test, words in enumerate(parts) for word in sorted(words)]
        test, word = np.array(rows, np.intp).reshape(-1, 2).T
        return PathWords(test, word, rarity[word] / (totals(test, rarity[word])[test] + 0.1))

    names, folders = (weighed(each[part] for each in paths) for part in (0, 1))
    return TestFiles(
        np.array(files, np.intp), has_blocks | is_named, dict(by_name), dict(number), names, folders
    )
