"""Finds the places that still use what an edit removed, renamed or gave another signature.

Lost symbols are put back into a copy of the graph, so their uses are resolved as those of any seed are.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from elbowroom.services.code.files.changes import Changes
from elbowroom.services.code.graph.details import files_of, lines_of, words_of
from elbowroom.services.code.graph.implementations import implementations_of
from elbowroom.services.code.graph.neighbours import Usage, uses_of_words
from elbowroom.services.code.graph.references import CONFIDENT, resolve_uses
from elbowroom.services.code.graph.symbols import Graph, build_graph
from elbowroom.services.code.graph.tables import Mask, Numbers, flags_for, has_form
from elbowroom.services.code.impact.differences import Declared, Difference, Fate, find_differences
from elbowroom.services.code.index import Index
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.code.parse.outline import NONE, SYMBOL_COLUMNS, Outline, SymbolKind, UseForm


class Place(NamedTuple):
    """A symbol that uses or overrides an altered one, or a file's top level."""

    is_doubtful: bool
    file: int
    symbol: int  # `NONE` at the top level.
    name: str  # Of what it uses.
    lines: list[int]
    verb: str = "uses"


class Breaks(NamedTuple):
    """What an edit altered, starting with what is still used, and the places that use it."""

    differences: Sequence[Difference] = ()
    places: Sequence[Place] = ()


def find_breaks(index: Index, changes: Changes, excluded: Mask) -> Breaks:
    """Compares the changes' old outlines with the index. A use in an `excluded` file is left out."""
    graph = index.graph
    # A file that is missing from an unfinished index, or was skipped, has not lost its symbols.
    unknown = index.skipped.keys() if index.finished else changes.old_outlines.keys() - graph.outlines.keys()
    before = {path: old for path, old in changes.old_outlines.items() if path not in unknown}
    after = {
        path: graph.outlines[path] for path in (*changes.lines, *changes.untracked) if path in graph.outlines
    }
    differences = find_differences(before, after, changes.old_lines)
    if not differences:
        return Breaks()
    restored, symbols = _with_lost_symbols(graph, before, differences)
    number = {path: file for file, path in enumerate(graph.paths)}
    places = []
    using = list(_using(restored, symbols, differences))
    listed = {(place.symbol, place.name) for place in using if not place.is_doubtful}
    overrides = (each for each in _overrides(restored, symbols) if (each.symbol, each.name) not in listed)
    for place in (*using, *overrides):
        file = number[restored.paths[place.file]]
        shift = int(graph.files.first_symbol[file] - restored.files.first_symbol[place.file])
        if not excluded[file]:
            places.append(place._replace(file=file, symbol=place.symbol + shift * (place.symbol != NONE)))
    names = {restored.words.number[place.name] for place in places}
    # A constructor is used by its class's name.
    is_used = np.isin(restored.symbols.word[symbols], [*names])
    is_used |= np.isin(restored.symbols.owner[symbols], [*names])
    order = np.argsort(~is_used, kind="stable")
    order = order[(is_used | ~restored.symbols.is_test[symbols])[order]]
    places.sort(
        key=lambda place: (place.is_doubtful, graph.files.is_test[place.file], place.file, place.lines)
    )
    return Breaks([differences[row] for row in order], places)


def _with_lost_symbols(
    graph: Graph, before: Mapping[str, Outline], differences: Sequence[Difference]
) -> tuple[Graph, Numbers]:
    """Returns a graph that also has the symbols which are gone, and the symbol there for each difference."""
    lost: dict[str, list[Declared]] = defaultdict(list)
    places = []
    for fate, old, new in differences:
        if new and fate is Fate.REDECLARED:
            places.append((new.path, new.row))
        else:
            present = len(graph.outlines.get(old.path, Outline()).symbols) // (4 * len(SYMBOL_COLUMNS))
            places.append((old.path, present + len(lost[old.path])))
            lost[old.path].append(old)
    if lost:
        outlines = {
            path: _extended(graph.outlines.get(path, Outline(before[path].language)), before[path], symbols)
            for path, symbols in lost.items()
        }
        graph = build_graph({**graph.outlines, **outlines}, graph.hints, graph)
    first_symbol = dict(zip(graph.paths, graph.files.first_symbol.tolist(), strict=False))
    return graph, np.array([first_symbol[path] + row for path, row in places])


def _extended(outline: Outline, old: Outline, symbols: Sequence[Declared]) -> Outline:
    """Returns an outline with some symbols of an `old` one after its own."""
    words = {spelling: word for word, spelling in enumerate(outline.words.split("\n"))}
    old_words, old_rows = old.words.split("\n"), array("i", old.symbols)
    rows = array("i", outline.symbols)
    for symbol in symbols:
        row = old_rows[symbol.row * len(SYMBOL_COLUMNS) : (symbol.row + 1) * len(SYMBOL_COLUMNS)]
        rows.extend(
            word if word == NONE else words.setdefault(old_words[word], len(words)) for word in row[:2]
        )
        rows.extend(row[2:])
    return outline._replace(
        words="\n".join(words),
        names="\n".join(filter(None, (outline.names, *(symbol.name for symbol in symbols)))),
        signatures="\n".join(filter(None, (outline.signatures, *(symbol.signature for symbol in symbols)))),
        symbols=rows.tobytes(),
    )


def _using(graph: Graph, symbols: Numbers, differences: Sequence[Difference]) -> Iterator[Place]:
    """Yields the places that use any of `symbols`, of which there is one for each difference."""
    fates = np.array([difference.fate for difference in differences])
    is_lost = fates != Fate.REDECLARED
    # Calls of an override that is gone reach the method that it overrode.
    child, bases = graph.classes.bases_of(graph.classes.of_member[symbols])
    inherited = child[graph.classes.look_up(bases, graph.symbols.word[symbols[child]])[0]]
    is_broken = ~is_lost | ~np.isin(np.arange(len(symbols)), inherited)
    chosen = np.zeros(len(graph.symbols.word), np.bool_)
    chosen[symbols[is_broken]] = True
    usage = Usage(graph, chosen)

    # What moved still exists, so a use of its name that is not clearly of the old one is of the new.
    possible = usage.possible[
        ~np.isin(words_of(graph.linked, usage.possible), graph.symbols.word[symbols[fates == Fate.MOVED]])
    ]
    certain = np.append(usage.confident, _imports_of(graph, symbols[is_lost]))
    places = defaultdict(list)
    for use, file, user, word in _described(graph, certain):
        places[file, user, word, False].append(use)
    for use, file, user, word in _described(graph, possible):
        if (file, user, word, False) not in places:
            places[file, user, word, True].append(use)
    for (file, user, word, is_doubtful), uses in places.items():
        lines = lines_of(graph.linked, np.array(uses))
        yield Place(is_doubtful, file, user, graph.words.spellings[word], lines)


def _overrides(graph: Graph, symbols: Numbers) -> Iterator[Place]:
    """Yields the methods that override any of `symbols`, and were not altered with them."""
    methods = symbols[graph.symbols.kind[symbols] == SymbolKind.FUNCTION]
    count = len(graph.symbols.word)
    for row in np.flatnonzero(implementations_of(graph, flags_for(methods, count)[:count])).tolist():
        name = graph.words.spellings[graph.symbols.word[row]]
        # A constructor need not match its base's, but it may call it.
        is_doubtful = name in languages()[graph.outlines[graph.path_of(row)].language].constructors
        if row not in symbols:
            yield Place(is_doubtful, int(graph.symbols.file[row]), row, name, [], "overrides")


def _imports_of(graph: Graph, symbols: Numbers) -> Numbers:
    """Returns the uses that import any of `symbols`."""
    uses = uses_of_words(graph, graph.symbols.word[symbols], UseForm.BASE)
    references = resolve_uses(graph.linked, uses[has_form(graph.forms[uses], UseForm.IMPORTED)])
    return np.unique(
        references.use[np.isin(references.symbol, symbols) & (references.confidence >= CONFIDENT)]
    )


def _described(graph: Graph, uses: Numbers) -> Iterator[tuple[int, ...]]:
    columns = uses, files_of(graph.linked, uses), graph.users[uses], words_of(graph.linked, uses)
    return zip(*(column.tolist() for column in columns), strict=True)
