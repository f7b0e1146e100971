"""Reads what only outlines hold about a use: its lines, its receiver and the variable that it names.

A map asks this of a few files, so none of it is in the project's tables.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from elbowroom.services.code.graph.linked import Linked
from elbowroom.services.code.graph.tables import Numbers, Weights, matches, pair_keys, starts_of
from elbowroom.services.code.parse.outline import DECLARATION_COLUMNS, NONE, Outline


class Origins(NamedTuple):
    """A table of the uses from which variables or symbols get their types."""

    row: Numbers  # A row of what was asked about.
    origin: Numbers  # `NONE` for a variable of unknown type.


def files_of(graph: Linked, uses: Numbers) -> Numbers:
    return graph.mentions.file[graph.mentions.of_use[uses]]


def words_of(graph: Linked, uses: Numbers) -> Numbers:
    return graph.mentions.word[graph.mentions.of_use[uses]]


def lines_of(graph: Linked, uses: Numbers) -> list[int]:
    """Lists, in order, the lines on which any of one file's `uses` occur."""
    for _, first_use, outline in _outlines(graph, files_of(graph, uses[:1])):
        use, line = _use_lines(outline)
        lines: list[int] = np.unique(line[np.isin(use, uses - first_use)]).tolist()
        return lines
    return []


def uses_on_lines(graph: Linked, file: int, lines: Numbers | Weights) -> Numbers:
    """Returns the uses that occur on any of a file's `lines`."""
    use, line = _use_lines(graph.outlines[graph.paths[file]])
    uses: Numbers = use[np.isin(line, lines)] + graph.files.first_use[file]
    return uses


def receivers_of(graph: Linked, uses: Numbers) -> Numbers:
    """Returns the use before each one's dot, or before the bracket in which it is a key, or `NONE`."""
    files, row = np.unique(files_of(graph, uses), return_inverse=True)
    tables = [outline.receivers for _, _, outline in _outlines(graph, files)]
    starts = starts_of([len(table) // 4 for table in tables])
    first_use = graph.files.first_use[files][row]
    position = starts[row] + uses - first_use
    has_entry = position < starts[row + 1]
    local = np.full(len(uses), NONE)
    local[has_entry] = np.frombuffer(b"".join(tables), np.int32)[position[has_entry]]
    return np.where(local == NONE, NONE, local + first_use)


def variable_origins(graph: Linked, uses: Numbers) -> Origins:
    """Returns the origins of those of `uses` whose user declares a variable of that name."""
    rows = np.flatnonzero(
        ~graph.mentions.is_member[graph.mentions.of_use[uses]] & (graph.users[uses] != NONE)
    )
    holder, origin = _declarations(graph, files_of(graph, uses[rows]))
    holder, origin = holder[holder >= 0], origin[holder >= 0]
    declared, sought = (pair_keys(graph.users[each], words_of(graph, each)) for each in (holder, uses[rows]))
    order = np.argsort(declared, kind="stable")
    hit, position = matches(declared[order], sought)
    return Origins(rows[hit], origin[order[position]])


def symbol_origins(graph: Linked, symbols: Numbers) -> Origins:
    """Returns the uses in the type of each field or constant, and in that of each function's result."""
    holder, origin = _declarations(graph, graph.symbols.file[symbols])
    holder, origin = holder[origin != NONE], origin[origin != NONE]
    order = np.argsort(holder, kind="stable")
    row, position = matches(holder[order], ~symbols)
    return Origins(row, origin[order[position]])


def _use_lines(outline: Outline) -> tuple[Numbers, Numbers]:
    """Returns a use and a line for each line of each use."""
    entries = np.frombuffer(outline.use_lines, np.int32)
    is_use = entries >= 0
    return entries[is_use], -entries[~is_use][np.cumsum(~is_use)[is_use] - 1]


def _declarations(graph: Linked, files: Numbers) -> tuple[Numbers, Numbers]:
    """Returns the `DECLARATION_COLUMNS` of some files, in the project's numbers."""
    files = np.unique(files[graph.files.declares_types[files]])
    tables = [outline.declarations for _, _, outline in _outlines(graph, files)]
    holder, origin = np.frombuffer(b"".join(tables), np.int32).reshape(-1, len(DECLARATION_COLUMNS)).T
    file = files.repeat([len(table) // (4 * len(DECLARATION_COLUMNS)) for table in tables])
    first_use, first_symbol = graph.files.first_use[file], graph.files.first_symbol[file]
    holder = np.where(holder < 0, holder - first_symbol, holder + first_use)
    return holder, np.where(origin == NONE, NONE, origin + first_use)


def _outlines(graph: Linked, files: Numbers) -> Iterator[tuple[int, int, Outline]]:
    """Yields each distinct file with its first use and its outline."""
    for file in np.unique(files).tolist():
        yield file, int(graph.files.first_use[file]), graph.outlines[graph.paths[file]]
