"""Finds the places that still use what an edit removed, renamed or gave another signature.

Lost symbols are put back into a copy of the graph, so their uses are resolved as those of any seed are.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from elbowroom.services.code.files.changes import Changes
from elbowroom.services.code.graph.details import files_of, words_of
from elbowroom.services.code.graph.implementations import implementations_of
from elbowroom.services.code.graph.neighbours import Usage, uses_of_words
from elbowroom.services.code.graph.references import CONFIDENT, resolve_uses
from elbowroom.services.code.graph.symbols import Graph, build_graph
from elbowroom.services.code.graph.tables import Mask, Numbers, flags_for, has_form, pair_keys
from elbowroom.services.code.impact.differences import Declared, Difference, Fate, find_differences
from elbowroom.services.code.impact.places import Place, places_of
from elbowroom.services.code.impact.successors import present_paths
from elbowroom.services.code.impact.survivors import find_survivors
from elbowroom.services.code.impact.withdrawals import Withdrawal, find_withdrawals, lost_offers, passed_on
from elbowroom.services.code.index import Index
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.code.parse.outline import NONE, SYMBOL_COLUMNS, Outline, SymbolKind, Trait, UseForm


class Breaks(NamedTuple):
    """What an edit altered, starting with what is still used, and the places that use it."""

    differences: Sequence[Difference] = ()
    places: Sequence[Place] = ()
    withdrawals: Sequence[Withdrawal] = ()


def find_breaks(index: Index, changes: Changes, excluded: Mask) -> Breaks:
    """Compares the changes' old outlines with the index. A use in an `excluded` file is left out."""
    graph = index.graph
    # A file that is missing from an unfinished index, or was skipped, has not lost its symbols.
    unknown = index.skipped.keys() if index.finished else changes.old_outlines.keys() - graph.outlines.keys()
    after = {
        path: graph.outlines[path] for path in (*changes.lines, *changes.untracked) if path in graph.outlines
    }
    olds = {path: old for path, old in changes.old_outlines.items() if path not in unknown}
    paths = present_paths(olds, after, graph.outlines)
    before = {paths[path]: old for path, old in olds.items()}
    edited = {paths[path]: changes.old_lines[path] for path in olds}
    differences = find_differences(before, after, edited, partial(passed_on, graph))
    offers = lost_offers(before, after)
    deleted = sorted(before.keys() - graph.outlines.keys())
    if not (differences or offers or deleted):
        return Breaks()

    restored, symbols = _with_lost_symbols(graph, before, differences, deleted)
    places = list(_using(graph, restored, symbols, differences, changes)) if differences else []
    listed = {(place.symbol, place.name) for place in places if not place.is_doubtful}
    places += [each for each in _overrides(restored, symbols) if (each.symbol, each.name) not in listed]
    names = [restored.words.number[place.name] for place in places]
    # A constructor is used by its class's name.
    is_used = np.isin(restored.symbols.word[symbols], names) | np.isin(restored.symbols.owner[symbols], names)
    order = np.argsort(~is_used, kind="stable")
    order = order[(is_used | ~restored.symbols.is_test[symbols])[order]]

    withdrawals, places = find_withdrawals(restored, offers, deleted, differences, places)
    places = [place for place in _renumbered(places, restored, graph) if not excluded[place.file]]
    places.sort(
        key=lambda place: (place.is_doubtful, graph.files.is_test[place.file], place.file, place.lines)
    )
    return Breaks([differences[row] for row in order], places, withdrawals)


def _renumbered(places: Sequence[Place], restored: Graph, graph: Graph) -> Iterator[Place]:
    """Yields places of the `restored` graph as `graph` numbers them."""
    number = {path: file for file, path in enumerate(graph.paths)}
    for place in places:
        file = number[restored.paths[place.file]]
        shift = int(graph.files.first_symbol[file] - restored.files.first_symbol[place.file])
        yield place._replace(file=file, symbol=place.symbol + shift * (place.symbol != NONE))


def _with_lost_symbols(
    graph: Graph, before: Mapping[str, Outline], differences: Sequence[Difference], deleted: Sequence[str]
) -> tuple[Graph, Numbers]:
    """Returns a graph that also has what is gone, and the symbol there for each difference."""
    lost: dict[str, list[Declared]] = defaultdict(list, {path: [] for path in deleted})
    hidden = defaultdict(list)
    places = []
    for fate, old, new in differences:
        if new and fate in (Fate.REDECLARED, Fate.HIDDEN):
            places.append((new.path, new.row))
            if fate is Fate.HIDDEN:
                hidden[new.path].append(new.row)
        else:
            present = len(graph.outlines.get(old.path, Outline()).symbols) // (4 * len(SYMBOL_COLUMNS))
            places.append((old.path, present + len(lost[old.path])))
            lost[old.path].append(old)
    if lost or hidden:
        outlines = dict(graph.outlines)
        for path, symbols in lost.items():
            outlines[path] = _extended(
                outlines.get(path, Outline(before[path].language)), before[path], symbols
            )
        for path, rows in hidden.items():
            outlines[path] = _made_public(outlines[path], rows)
        graph = build_graph(outlines, graph.hints, graph)
    first_symbol = dict(zip(graph.paths, graph.files.first_symbol.tolist(), strict=False))
    return graph, np.array([first_symbol[path] + row for path, row in places], np.int64)


def _made_public(outline: Outline, rows: Sequence[int]) -> Outline:
    columns = array("i", outline.symbols)
    for row in rows:
        columns[row * len(SYMBOL_COLUMNS) + SYMBOL_COLUMNS.index("traits")] &= ~Trait.PRIVATE
    return outline._replace(symbols=columns.tobytes())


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


def _using(
    present: Graph, graph: Graph, symbols: Numbers, differences: Sequence[Difference], changes: Changes
) -> Iterator[Place]:
    """Yields the places that use any of the restored graph's `symbols`, one for each difference."""
    fates = np.array([difference.fate for difference in differences])
    is_lost = (fates != Fate.REDECLARED) & (fates != Fate.HIDDEN)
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
    certain = np.append(usage.confident, _imports_of(graph, symbols[fates != Fate.REDECLARED]))
    still_named = graph.symbols.word[symbols[~is_lost]]
    suspects = np.append(certain, possible)
    suspects = suspects[~np.isin(words_of(graph.linked, suspects), still_named)]
    suspects = suspects[np.isin(words_of(graph.linked, suspects), graph.symbols.word[symbols])]
    arrivals = [_number_in(present, new) for fate, _, new in differences if new and fate is Fate.MOVED]
    sound, unsure = find_survivors(present, graph, np.unique(suspects), np.array(arrivals, np.int64), changes)
    possible = np.setdiff1d(np.append(possible, np.intersect1d(certain, unsure)), sound)
    certain = np.setdiff1d(certain, np.append(sound, unsure))

    # What only became private is still there for its own file.
    at_home = {
        (graph.symbols.file[symbol], new.name)
        for symbol, (fate, old, new) in zip(symbols, differences, strict=True)
        if new and fate is Fate.HIDDEN and _from_name(old) == _from_name(new)
    }
    return (place for place in places_of(graph, certain, possible) if (place.file, place.name) not in at_home)


def _number_in(graph: Graph, symbol: Declared) -> int:
    return int(graph.files.first_symbol[bisect_left(graph.paths, symbol.path)]) + symbol.row


def _from_name(symbol: Declared) -> str:
    """Returns the part of a signature that follows its modifiers."""
    return symbol.signature.partition(symbol.name)[2]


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
    uses = uses[has_form(graph.forms[uses], UseForm.IMPORTED)]
    # A module's path may spell the name by chance. Only some languages' imports say which names they take.
    file, bindings = files_of(graph.linked, uses), graph.imports.bindings
    is_taken = np.isin(
        pair_keys(file, words_of(graph.linked, uses)), pair_keys(bindings[:, :1], bindings[:, 1:3])
    )
    written_in = [graph.written_in[each] for each in file.tolist()]
    is_listed = np.array([each.lists_imports or each.imports_folders for each in written_in], np.bool_)
    references = resolve_uses(graph.linked, uses[is_taken | ~is_listed])
    return np.unique(
        references.use[np.isin(references.symbol, symbols) & (references.confidence >= CONFIDENT)]
    )
