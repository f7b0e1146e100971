"""Resolves anchors, the names and paths that an agent typed, to the symbols and files that they mean."""

import difflib
import os
import re
from bisect import bisect_left
from collections.abc import Collection, Sequence

import numpy as np
from attrs import Factory, frozen

from elbowroom.protocol.messages.code import check_anchor_count
from elbowroom.protocol.text import unescape
from elbowroom.services.code.graph.lines import symbols_at
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Mask
from elbowroom.services.code.parse.outline import NONE, SymbolKind

_NEAR_MATCHES = 4

# Each search for near matches reads every name, and a reply has no room for many.
UNRESOLVED_SHOWN = 5

_QUALIFIERS = re.compile(r"(?:[.:#/\\()*\s]|->)+")
# Objective-C's `total:rate:` or `-[Cart total:rate:]`, whose method is named by its first part.
_SELECTOR = re.compile(r"[-+]?\[(\w+) (\w+)[\w:]*\]|([\w.]+):(?:\w+:)*(?<!\d:)")
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^(<]{0,200}[)>])")
_LINE_NUMBER = re.compile(r"(?::L?|#L| +L)(\d{1,7})(?:-L?(\d{1,7})|:\d+)?:?\s*$")


@frozen
class Seeds:
    """The symbols and files that the anchors matched. It is false if they matched nothing."""

    symbols: list[int] = Factory(list)
    files: list[int] = Factory(list)
    unresolved: list[str] = Factory(list)
    in_ranges: list[int] = Factory(list)  # Those of `symbols` that a range of lines gave.
    changed: list[int] = Factory(list)
    namesakes: list[int] = Factory(list)  # Fields that a bare name was not taken to mean.

    def __bool__(self) -> bool:
        return bool(self.symbols or self.files or self.changed)


def resolve(graph: Graph, root: str, anchors: Sequence[str], excluded: Mask) -> Seeds:
    """Tries each anchor as a name, then as a qualified name, then as a path, which may end in a line number.

    An anchor means something in an `excluded` file only if it means nothing else.
    """
    seeds = Seeds()
    for anchor in dict.fromkeys(filter(str.strip, _as_listed(graph, root, anchors))):
        name = anchor.strip().strip("`").removesuffix("()")
        if selector := _SELECTOR.fullmatch(name):
            name = ".".join(filter(None, selector.groups()))
        if symbols := _preferred(graph, _named(graph, name), excluded):
            # A field's readers must not pass for the callers of a function with the same name.
            fields = [symbol for symbol in symbols if graph.symbols.is_field[symbol]]
            is_ambiguous = len(fields) < len(symbols)
            seeds.symbols.extend(sorted({*symbols} - {*fields}) if is_ambiguous else fields)
            seeds.namesakes.extend(fields if is_ambiguous else ())
        elif symbols := _preferred(graph, _qualified(graph, name), excluded):
            seeds.symbols.extend(symbols)
        elif files := _at_path(graph, root, anchor) or _at_path(graph, root, unescape(name)):
            _add_files(graph, seeds, [file for file in files if not excluded[file]] or files, name)
        else:
            seeds.unresolved.append(anchor)
    return seeds


def near_matches(graph: Graph, anchor: str) -> list[str]:
    """Suggests the most important names that contain the anchor's words, or else ones spelled like it."""
    wanted = os.path.basename(anchor.strip())[:100].lower()
    known: dict[str, str] = {}
    order = np.lexsort((-graph.importance, graph.symbols.is_test))
    for name in graph.names_of(order[graph.symbols.kind[order] != SymbolKind.TEST_BLOCK].tolist()):
        known.setdefault(name.lower(), name)
    if "." in wanted:
        known |= {os.path.basename(path).lower(): path for path in reversed(graph.paths)}
    last = re.split(r"[.:#]", wanted)[-1]
    is_qualified = last != wanted and len(last) > 3
    alike = _alike(wanted, known) or (_alike(last, known) if is_qualified else [])
    return [known[match] for match in alike]


def _preferred(graph: Graph, symbols: list[int], excluded: Mask) -> list[int]:
    """Drops the symbols in excluded files, and then those in tests, unless none would be left."""
    symbols = [symbol for symbol in symbols if not excluded[graph.symbols.file[symbol]]] or symbols
    return [symbol for symbol in symbols if not graph.symbols.is_test[symbol]] or symbols


def _add_files(graph: Graph, seeds: Seeds, files: list[int], anchor: str) -> None:
    """Adds the symbols at the anchor's lines to `seeds`, or else the whole files."""
    if numbers := _LINE_NUMBER.search(anchor):
        first, last = sorted((int(numbers[1]), int(numbers[2] or numbers[1])))
        # A range may be far longer than any file, so only the lines where symbols start are looked up.
        starts = graph.symbols.first_line[np.isin(graph.symbols.file, files)]
        lines = np.append(starts[(starts >= first) & (starts <= last)], first)
        if symbols := [symbol for file in files for symbol in symbols_at(graph, file, lines)]:
            seeds.symbols.extend(symbols)
            seeds.in_ranges.extend(symbols if numbers[2] else ())
            return
    seeds.files.extend(files)


def _as_listed(graph: Graph, root: str, anchors: Sequence[str]) -> Sequence[str]:
    """Splits a lone anchor such as `a, b` into a list, unless it is a path that contains a comma."""
    if len(anchors) == 1 and "," in anchors[0] and not _at_path(graph, root, unescape(anchors[0])):
        anchors = list(filter(None, map(str.strip, _COMMA_OUTSIDE_BRACKETS.split(anchors[0]))))
    check_anchor_count(anchors)
    return anchors


def _alike(wanted: str, known: Collection[str]) -> list[str]:
    words = re.findall(r"[^\s_-]+", wanted)
    holding = [name for name in known if all(word in name for word in words)] if words else []
    if wanted in known:
        holding = list(dict.fromkeys([wanted, *holding]))
    return holding[:_NEAR_MATCHES] or difflib.get_close_matches(wanted, known, _NEAR_MATCHES, cutoff=0.75)


def _named(graph: Graph, name: str) -> list[int]:
    word = graph.words.number.get(name, graph.words.number.get(name.strip("#~?!=")))
    if word is None:
        return []
    alike = np.flatnonzero(graph.symbols.word == word).tolist()
    return [symbol for symbol, spelled in zip(alike, graph.names_of(alike), strict=True) if spelled == name]


def _qualified(graph: Graph, name: str) -> list[int]:
    """Finds symbols by a name such as `Cart.total`, `shop.cart.Cart::total` or `shop/cart.py:total`."""
    *qualifiers, last = _QUALIFIERS.split(name.lstrip("(*"))
    if not qualifiers or name in graph.outlines:
        return []
    candidates = _named(graph, last)
    innermost = graph.words.number.get(qualifiers[-1])
    members = [symbol for symbol in candidates if graph.symbols.owner[symbol] == innermost]
    members = members or _spelled_with(graph, candidates, qualifiers[-1], last)
    if members:
        return [symbol for symbol in members if _path_matches(graph, symbol, qualifiers[:-1])] or members
    found = [symbol for symbol in candidates if _path_matches(graph, symbol, qualifiers)]
    return [symbol for symbol in found if graph.symbols.owner[symbol] == NONE] or found


def _spelled_with(graph: Graph, symbols: list[int], qualifier: str, name: str) -> list[int]:
    """Keeps the symbols whose signatures have a qualifier that is no owner, as in `fun Source.read`."""
    spelling = re.compile(rf"(?<!\w){re.escape(qualifier)}(?:<.*>)?\??[.:]+{re.escape(name)}(?!\w)")
    signatures = graph.signatures_of(symbols)
    return [
        symbol
        for symbol, line in zip(symbols, signatures, strict=True)
        if qualifier and spelling.search(line)
    ]


def _path_matches(graph: Graph, symbol: int, qualifiers: Sequence[str]) -> bool:
    """Says whether the qualifiers occur, in order, among the parts of the symbol's path."""
    parts = iter(_QUALIFIERS.split(graph.path_of(symbol)))
    return all(qualifier in parts for qualifier in qualifiers if qualifier not in ("", "crate"))


def _at_path(graph: Graph, root: str, given: str) -> list[int]:
    """Finds files by a whole path, else by the end of a path, else by a dotted module name."""
    try:
        path = os.path.normpath(os.path.expanduser(_LINE_NUMBER.sub("", given)))
        exact = os.path.relpath(os.path.realpath(os.path.join(root, path)), root)
    except ValueError:
        return []
    if exact in graph.outlines:
        return [bisect_left(graph.paths, exact)]
    end = "/" + path.replace("\\", "/")
    module = re.sub(r"\.|::", "/", end)
    for matches in (
        lambda known: known.startswith(f"{exact}/"),
        lambda known: f"{root}/{known}".endswith(end) or f"{end}/" in f"/{known}",
        lambda known: f"/{os.path.splitext(known)[0]}".endswith(module) or f"{module}/" in f"/{known}",
    ):
        if files := [file for file, known in enumerate(graph.paths) if matches(known)]:
            return files
    return []
