"""The rows of a map, and the labelled sections that hold them."""

from collections.abc import Sequence
from typing import NamedTuple

from attrs import frozen

from elbowroom.protocol.text import counted, escape
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.parse.outline import NONE
from elbowroom.services.code.parse.signatures import abbreviate
from elbowroom.services.code.rank.ranking import Tier

# Any but a seed's signature loses parameters beyond this, since one long line costs two short ones.
SIGNATURE_LENGTH = 100

# What a row has in place of a signature or a key, for text that is outside any.
TOP_LEVEL = "top level"

_LINES_SHOWN = 6


@frozen(eq=False)
class Section:
    """A part of a map, under a label that counts its rows. They are written already, and ranked."""

    nouns: tuple[str, str]  # For one row, and for several.
    rows: Sequence[str]
    when_empty: str = ""  # The line that stands for a section with no rows, if one should.
    less_relevant: int = 0  # How many more rows the label counts, which were not worth writing.
    places: Sequence[tuple[int, int]] = ()  # Each row's file and symbol, if the heading should count them.


class Row(NamedTuple):
    """One line of a map, and the part that it is printed in."""

    part: Tier | Section
    text: str
    file: int = NONE
    symbol: int = NONE


def label(shown: int, total: int, nouns: tuple[str, str]) -> str:
    """Returns the line above a part, such as `[3 of 12 callers]`."""
    return f"[{f'{shown:,} of ' * (shown < total)}{counted(total, *nouns)}]"


def located(path: str, what: str, first: int, last: int, at: Sequence[int] = ()) -> str:
    """Returns a row such as `cart.py: def total()  L12-90 at L31, L77`. One line needs no `at`."""
    row = f"{escape(path)}: {what}  L{first}-{last}"
    if not at or first == last == at[0]:
        return row
    more = f" and {len(at) - _LINES_SHOWN} more" if len(at) > _LINES_SHOWN else ""
    return f"{row} at {', '.join(f'L{line}' for line in at[:_LINES_SHOWN])}{more}"


def symbol_row(graph: Graph, symbol: int, at: Sequence[int] = (), signature: str = "") -> str:
    """Returns a symbol's row with its lines. The signature is its own, abbreviated, unless one is given."""
    signature = signature or abbreviate(next(graph.signatures_of([symbol])), SIGNATURE_LENGTH)
    first = int(graph.symbols.first_line[symbol])
    return located(graph.path_of(symbol), signature, first, first + int(graph.symbols.lines[symbol]) - 1, at)
