"""Finds the symbols that lines of a file belong to."""

import numpy as np

from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Numbers, Weights
from elbowroom.services.code.parse.outline import NONE


def owners_of_lines(graph: Graph, file: int, lines: Numbers | Weights) -> Numbers:
    """Returns the innermost symbol around each line, or `NONE`. Line 4.5 is the gap between 4 and 5.

    The comments and decorators above a symbol belong to it. A field's lines belong to its class.
    """
    symbols = graph.symbols
    rows = np.arange(*graph.files.first_symbol[file : file + 2])
    rows = rows[~symbols.is_field[rows]]
    rows = rows[np.argsort(-symbols.lines[rows], kind="stable")]
    order = np.argsort(lines)
    starts = np.searchsorted(lines[order], symbols.preamble_line[rows])
    ends = np.searchsorted(lines[order], symbols.first_line[rows] + symbols.lines[rows] - 1, side="right")
    owners = np.full(len(lines), NONE)
    for at in np.flatnonzero(ends > starts).tolist():
        owners[order[starts[at] : ends[at]]] = rows[at]
    return owners


def symbols_at(graph: Graph, file: int, lines: Numbers | Weights) -> list[int]:
    """Lists the distinct symbols that own any of `lines`."""
    return sorted(set(owners_of_lines(graph, file, lines).tolist()) - {NONE})
