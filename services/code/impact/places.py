"""Groups uses by the symbol that makes them, as the map of a change lists them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from elbowroom.services.code.graph.details import files_of, lines_of, words_of
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Numbers


class Place(NamedTuple):
    """A symbol that uses or overrides an altered one, or a file's top level."""

    is_doubtful: bool
    file: int
    symbol: int  # `NONE` at the top level.
    name: str  # Of what it uses.
    lines: list[int]
    verb: str = "uses"


def places_of(graph: Graph, certain: Numbers, possible: Numbers | None = None) -> Iterator[Place]:
    """Yields a place for each user of each word. It is doubtful if all its uses are only `possible`."""
    grouped = defaultdict(list)
    for use, file, user, word in _described(graph, certain):
        grouped[file, user, word, False].append(use)
    for use, file, user, word in () if possible is None else _described(graph, possible):
        if (file, user, word, False) not in grouped:
            grouped[file, user, word, True].append(use)
    for (file, user, word, is_doubtful), uses in grouped.items():
        lines = lines_of(graph.linked, np.array(uses))
        yield Place(is_doubtful, file, user, graph.words.spellings[word], lines)


def _described(graph: Graph, uses: Numbers) -> Iterator[tuple[int, ...]]:
    columns = uses, files_of(graph.linked, uses), graph.users[uses], words_of(graph.linked, uses)
    return zip(*(column.tolist() for column in columns), strict=True)
