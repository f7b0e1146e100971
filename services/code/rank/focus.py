"""Works out what one request is about, from its anchors, its query, its changes and its exclusions."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from elbowroom.services.code.files.changes import Changes
from elbowroom.services.code.graph.lines import symbols_at
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.index import Index
from elbowroom.services.code.rank.exclusions import Exclusions, find_exclusions
from elbowroom.services.code.rank.seeds import Seeds, resolve
from elbowroom.services.code.search.matches import Matches, search


@frozen
class MapOptions:
    """What a request asks for besides its anchors and its budget."""

    query: str = ""
    changes: Changes | None = None
    exclude: Sequence[str] = ()
    outline: bool = False


@frozen(eq=False)
class Focus:
    """A request's options, resolved against one index."""

    options: MapOptions
    exclusions: Exclusions
    seeds: Seeds
    matches: Matches | None  # None if there were no words, or none of them matched.
    changed_elsewhere: list[str]  # Changed paths that have no changed symbol to show.

    @property
    def is_global(self) -> bool:
        return not self.seeds and self.matches is None and self.options.changes is None


def find_focus(index: Index, anchors: Sequence[str], options: MapOptions) -> Focus:
    """Resolves a request. An anchor that names nothing joins the query as words."""
    exclusions = find_exclusions(index, options.exclude)
    seeds = resolve(index.graph, index.root, anchors, exclusions.files)
    elsewhere: list[str] = []
    if options.changes:
        by_path = _changed_symbols(index.graph, options.changes)
        elsewhere = [path for path, symbols in by_path.items() if not symbols]
        changed = [symbol for symbols in by_path.values() for symbol in symbols]
        kept = [symbol for symbol in changed if not exclusions.files[index.graph.symbols.file[symbol]]]
        seeds = evolve(seeds, changed=kept)
    words = "" if options.outline else " ".join([*seeds.unresolved, options.query]).strip()
    matches = search(index, words, exclusions.files, exclusions.documents) if words else None
    return Focus(options, exclusions, seeds, matches, elsewhere)


def _changed_symbols(graph: Graph, changes: Changes) -> dict[str, list[int]]:
    """Returns the symbols that were touched, for every changed path in order."""
    found: dict[str, list[int]] = {path: [] for path in sorted([*changes.lines, *changes.untracked])}
    for file, path in enumerate(graph.paths):
        if path in changes.lines:
            found[path] = symbols_at(graph, file, changes.lines[path])
        elif path in found:
            found[path] = np.arange(*graph.files.first_symbol[file : file + 2]).tolist()
    return found
