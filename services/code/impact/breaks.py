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
from elbowroom.services.code.graph.neighbours import Usage, uses_of_words
from elbowroom.services.code.graph.references import CONFIDENT, resolve_uses
from elbowroom.services.code.graph.symbols import Graph, build_graph
from elbowroom.services.code.graph.tables import Mask, Numbers, has_form
from elbowroom.services.code.impact.differences import Declared, Difference, Fate, find_differences
from elbowroom.services.code.index import Index
from elbowroom.services.code.parse.outline import NONE, SYMBOL_COLUMNS, Outline, UseForm


class Place(NamedTuple):
    """A symbol that uses an altered one, or a file's top level."""

    is_doubtful: bool
    file: int
    symbol: int  # `NONE` at the top level.
    name: str  # Of what it uses.
    lines: list[int]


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
    for (file, user, word, is_doubtful), uses in _uses_by_place(restored, symbols, differences).items():
        present = number[restored.paths[file]]
        if not excluded[present]:
            symbol = (
                user
                if user == NONE
                else user - restored.files.first_symbol[file] + graph.files.first_symbol[present]
            )
            lines = lines_of(restored.linked, np.array(uses))
            places.append(Place(is_doubtful, present, int(symbol), restored.words.spellings[word], lines))
    names = {place.name for place in places}
    is_used = np.array([restored.words.spellings[word] in names for word in restored.symbols.word[symbols]])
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


def _uses_by_place(
    graph: Graph, symbols: Numbers, differences: Sequence[Difference]
) -> dict[tuple[int, int, int, bool], list[int]]:
    """Groups the uses of `symbols` by their file, user and word, and by whether they are only possible."""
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
    return places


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
