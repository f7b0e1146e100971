"""Works out what one request is about, from its anchors, its query, its changes and its exclusions."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from elbowroom.services.code.files.changes import Changes
from elbowroom.services.code.graph.lines import owners_of_lines, symbols_at
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.impact.breaks import Breaks, find_breaks
from elbowroom.services.code.index import Index
from elbowroom.services.code.parse.outline import SymbolKind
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
    breaks: Breaks = Breaks()

    @property
    def changes_code(self) -> bool:
        """Whether the changes touch a source file that was there before."""
        return bool(self.options.changes and self.options.changes.old_outlines)

    @property
    def is_global(self) -> bool:
        return not self.seeds and self.matches is None and self.options.changes is None


def find_focus(index: Index, anchors: Sequence[str], options: MapOptions) -> Focus:
    """Resolves a request. An anchor that names nothing joins the query as words."""
    exclusions = find_exclusions(index, options.exclude)
    seeds = resolve(index.graph, index.root, anchors, exclusions.files)
    elsewhere: list[str] = []
    breaks = Breaks()
    if options.changes:
        breaks = find_breaks(index, options.changes, exclusions.files)
        explained = {difference.old.path for difference in breaks.differences}
        explained |= {withdrawal.path for withdrawal in breaks.withdrawals}
        by_path = _changed_symbols(index.graph, options.changes)
        elsewhere = [path for path, symbols in by_path.items() if not symbols and path not in explained]
        changed = [symbol for symbols in by_path.values() for symbol in symbols]
        kept = [symbol for symbol in changed if not exclusions.files[index.graph.symbols.file[symbol]]]
        seeds = evolve(seeds, changed=kept)
    words = "" if options.outline else " ".join([*seeds.unresolved, options.query]).strip()
    matches = search(index, words, exclusions.files, exclusions.documents) if words else None
    return Focus(options, exclusions, seeds, matches, elsewhere, breaks)


def _changed_symbols(graph: Graph, changes: Changes) -> dict[str, list[int]]:
    """Returns the symbols that were touched, for every changed path in order."""
    found: dict[str, list[int]] = {path: [] for path in sorted([*changes.lines, *changes.untracked])}
    is_class = np.append(graph.symbols.kind == SymbolKind.TYPE, False)
    for file, path in enumerate(graph.paths):
        if path in changes.lines:
            lines = changes.lines[path]
            # A class that only lost a member is not itself changed, and its users are not that member's.
            in_class = is_class[owners_of_lines(graph, file, lines)]
            found[path] = symbols_at(graph, file, lines[~in_class | (lines % 1 == 0)])
        elif path in found:
            found[path] = np.arange(*graph.files.first_symbol[file : file + 2]).tolist()
    return found
