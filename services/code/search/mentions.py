"""Finds the symbols and files that a query names outright: by identifier, by path, or in a stack trace."""

import os
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise, takewhile
from operator import eq

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.lines import symbols_at
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Weights, totals
from elbowroom.services.code.search.corpus import Corpus
from elbowroom.services.code.search.query import Place, Query

# The frames beyond these are a framework's, or a recursion's.
_FRAMES = 50


@frozen(eq=False)
class Named:
    """How strongly a query points at each symbol or file, from 0 to about 1."""

    by_name: Weights
    by_qualified_name: Weights
    by_frame: Weights
    files: Weights
    modules: Weights
    frame_lines: dict[int, int]  # For a symbol that holds a frame's line, that line.


def find_named(corpus: Corpus, query: Query) -> Named:
    graph = corpus.graph
    files_at = cache(partial(_files_at, corpus))
    files = np.zeros(len(graph.paths))
    modules = np.zeros(len(graph.paths))
    frames = np.zeros(len(graph.symbols.file))
    frame_lines: dict[int, int] = {}
    depth = 0
    for place in query.places:
        stem, extension = os.path.splitext(place.path)
        found = [file for file in files_at(stem) if graph.paths[file].endswith(extension)]
        files[found] = np.maximum(files[found], 1 / max(len(found), 1))
        if place.line and len(found) == 1 and depth < _FRAMES:
            depth += not graph.files.is_test[found[0]]
            inside = _frame_symbols(graph, found[0], place)
            frames[inside] = np.maximum(frames[inside], max(depth, 1) ** -0.5)
            for symbol in inside:
                if 0 <= place.line - graph.symbols.first_line[symbol] < graph.symbols.lines[symbol]:
                    frame_lines.setdefault(symbol, place.line)
    for parts in query.names:
        for end in range(2, min(len(parts), 10) + 1):
            found = files_at("/".join(parts[:end]))
            modules[found] = np.maximum(modules[found], 1 / max(len(found), 1))
    return Named(*_by_name(graph, query), frames, files, modules, frame_lines)


def _by_name(graph: Graph, query: Query) -> tuple[Weights, Weights]:
    """Weighs the symbols whose name is in the query, and those that it names with their class or module."""
    number, symbols = graph.words.number, graph.symbols
    weights = np.zeros(len(number))
    pairs = []
    for parts, weight in query.names.items():
        words = [number.get(part) for part in parts]
        for position, (qualifier, word) in enumerate(pairwise([None, *words]), start=1):
            if word is not None:
                # `Cart.total` is about `total` more than about `Cart`.
                weights[word] = max(weights[word], weight / (2 if position == len(words) else 4))
                if qualifier is not None:
                    pairs.append(qualifier * len(number) + word)
    definitions = totals(symbols.word, ~symbols.is_test, len(number))
    by_name = (weights / np.sqrt(np.maximum(definitions, 1)))[symbols.word]
    rows = np.flatnonzero(by_name)
    qualifiers = np.where(
        symbols.owner[rows] >= 0, symbols.owner[rows], graph.files.module[symbols.file[rows]]
    )
    qualified = np.zeros(len(by_name))
    qualified[rows] = np.isin(qualifiers.astype(np.int64) * len(number) + symbols.word[rows], pairs)
    return by_name, qualified


def _files_at(corpus: Corpus, stem: str) -> list[int]:
    """Finds the files whose paths, without extensions, end most like `stem`.

    A trace's paths start wherever the code was installed. A file's name alone is enough only if the query or
    the project gives it no folder, since a library has its `base.py` too.
    """
    given = [part for part in stem.split("/") if part.strip(".")]
    agreeing = {}
    for file in corpus.paths.files_by_stem.get(given[-1], ()) if given else ():
        folders = corpus.graph.paths[file].split("/")[:-1]
        shared = _shared_ending(given[:-1], folders)
        if shared or len(given) == 1 or folders in ([], ["src"], ["lib"]):
            agreeing[file] = shared
    most = max(agreeing.values(), default=0)
    return [file for file, shared in agreeing.items() if shared == most]


def _shared_ending(left: Sequence[str], right: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, reversed(left), reversed(right))))


def _frame_symbols(graph: Graph, file: int, place: Place) -> list[int]:
    """Finds the symbol that a frame is in. Its name outranks its line, which may be of another version."""
    first, end = graph.files.first_symbol[file : file + 2]
    words = [graph.words.number[name] for name in place.names if name in graph.words.number]
    named = first + np.flatnonzero(np.isin(graph.symbols.word[first:end], words))
    at_line = symbols_at(graph, file, np.array([place.line]))
    # The JVM and Node give the class too, which is not where the frame is.
    named = named[~np.isin(graph.symbols.word[named], graph.symbols.owner[named])]
    if not len(named) or np.isin(at_line, named).any():
        return at_line
    return [int(named[np.argmin(abs(graph.symbols.first_line[named] - place.line))])]
