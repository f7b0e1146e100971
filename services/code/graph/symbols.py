"""Builds the graph: a project's symbols, the links between them, and their importance with no seed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from operator import attrgetter

import numpy as np
from attrs import evolve, frozen

from elbowroom.services.code.files.hints import Hints, linguist_attribute
from elbowroom.services.code.graph.classes import Classes, gather_classes
from elbowroom.services.code.graph.importance import importance_of
from elbowroom.services.code.graph.imports import Imports
from elbowroom.services.code.graph.linked import Linked
from elbowroom.services.code.graph.links import (
    Linkable,
    Links,
    Mentions,
    Sites,
    gather_mentions,
    gather_sites,
    link,
    relink,
)
from elbowroom.services.code.graph.modules import ModuleFinder
from elbowroom.services.code.graph.references import resolve_bases
from elbowroom.services.code.graph.renames import undo_renames
from elbowroom.services.code.graph.similarity import Similarity, build_similarity
from elbowroom.services.code.graph.tables import Files, Mask, Numbers, Symbols, Weights, Words, overlap_of
from elbowroom.services.code.graph.tabulation import LastTables, tabulate
from elbowroom.services.code.parse.languages import Language, languages
from elbowroom.services.code.parse.outline import NONE, Outline


@frozen(eq=False)
class Graph:
    """The tables that ranking reads.

    Files are numbered in path order and symbols in source order, so ties break alike everywhere. What the
    global map does not need is worked out on first use.
    """

    paths: list[str]
    written_in: list[Language]
    outlines: Mapping[str, Outline]  # In path order.
    hints: Hints
    words: Words
    files: Files
    symbols: Symbols
    users: Numbers  # The symbol that makes each use, parallel to `mentions.of_use`.
    forms: Numbers  # Each use's `UseForm`.
    qualifiers: Numbers  # The word before each use's dot.
    homes: dict[int, int]  # For each renamed use, the file that defines the original, or `NONE`.
    imports: Imports
    mentions: Mentions
    sites: Sites
    links: Links
    subtypes: Numbers  # The word of the type that makes each `BASE` use.
    importance: Weights

    @cached_property
    def linked(self) -> Linked:
        classes = gather_classes(self.words, self.files, self.symbols, self.sites, self.links, self.imports)
        flat = Linked._make([*(getattr(self, name) for name in Linked._fields[:-1]), classes])
        if not len(self.subtypes):
            return flat
        return flat._replace(classes=classes.deriving(*resolve_bases(flat, self.subtypes)))

    @property
    def classes(self) -> Classes:
        return self.linked.classes

    @cached_property
    def similarity(self) -> Similarity:
        return build_similarity(self.words, self.files, self.symbols, self.mentions, self.users)

    def path_of(self, symbol: int) -> str:
        return self.paths[int(self.symbols.file[symbol])]

    def names_of(self, symbols: Iterable[int]) -> Iterator[str]:
        return self._entries(symbols, attrgetter("names"))

    def signatures_of(self, symbols: Iterable[int]) -> Iterator[str]:
        return self._entries(symbols, attrgetter("signatures"))

    def _entries(self, symbols: Iterable[int], column: Callable[[Outline], str]) -> Iterator[str]:
        """Yields each symbol's line of an outline's `column`.

        Each file's text is split only once, since a generated file can define `String` thousands of times.
        """
        lines = cache(lambda file: column(self.outlines[self.paths[file]]).split("\n"))
        for symbol in symbols:
            file = int(self.symbols.file[symbol])
            yield lines(file)[symbol - self.files.first_symbol[file]]


def build_graph(outlines: Mapping[str, Outline], hints: Hints, last: Graph | None = None) -> Graph:
    """Builds a project's graph. Its `last` one saves time, and has no effect on the result."""
    paths = sorted(outlines)
    outlines = dict(zip(paths, map(outlines.__getitem__, paths), strict=True))
    written_in = list(map(languages().__getitem__, map(attrgetter("language"), outlines.values())))
    alike = last if last and (last.paths, last.written_in, last.hints) == (paths, written_in, hints) else None
    tables = None
    if last:
        tables = LastTables(overlap_of(last.outlines, outlines), last.words, alike.files if alike else None)

    words, files, symbols, uses, relations = tabulate(
        paths, written_in, list(outlines.values()), dict(hints.workspace.packages), tables
    )
    files = evolve(files, is_peripheral=_overruled(files.is_peripheral, _declared("vendored", paths, hints)))
    generated = _declared("generated", paths, hints)[symbols.file]
    symbols = evolve(symbols, is_generated=_overruled(symbols.is_generated, generated))
    modules = alike.imports.modules if alike else ModuleFinder(paths, written_in, hints.workspace)
    imports = Imports(modules, written_in, words, files, symbols, relations.bindings)
    uses, homes = undo_renames(words, files, symbols, imports, uses)
    mentions = gather_mentions(uses)
    sites = gather_sites(files, symbols)
    linkable = Linkable(words, files, symbols, mentions, sites)
    if last and tables:
        before = Linkable(last.words, last.files, last.symbols, last.mentions, last.sites)
        links = relink(before, last.links, linkable, tables.overlap)
    else:
        links = link(linkable)
    return Graph(
        paths=paths,
        written_in=written_in,
        outlines=outlines,
        hints=hints,
        words=words,
        files=files,
        symbols=symbols,
        users=uses.user,
        forms=uses.form,
        qualifiers=uses.qualifier,
        homes=homes,
        imports=imports,
        mentions=mentions,
        sites=sites,
        links=links,
        subtypes=relations.subtypes,
        importance=importance_of(words, files, symbols, uses, mentions, sites, links),
    )


def _declared(attribute: str, paths: list[str], hints: Hints) -> Numbers:
    """Returns each file's value of a Linguist attribute: 1, 0, or `NONE` if it has none."""
    values = linguist_attribute(hints.attributes, attribute, paths)
    if not values:
        return np.full(len(paths), NONE, np.int8)
    return np.array([values.get(path, NONE) for path in paths], np.int8)


def _overruled(guessed: Mask, declared: Numbers) -> Mask:
    return np.where(declared == NONE, guessed, declared > 0)
