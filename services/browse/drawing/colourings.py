"""Gives each tile a colour, by type, age or growth. None is green, orange or slate, which mean verdicts."""

import math
from collections.abc import Callable
from typing import NamedTuple

from elbowroom.protocol.units import DAY, MONTH, YEAR
from elbowroom.protocol.views.disk import Tile
from elbowroom.services.browse.model.growth import Changes

# Colours are numbers in the 256-colour palette, and all are light enough for black text.
VERDICT_COLOURS = {"safe": 77, "review": 208, "keep": 103}
_NEUTRAL = 251
_UNKNOWN = 245

_TYPES = {
    "video": 211,
    "image": 183,
    "audio": 170,
    "document": 222,
    "archive": 141,
    "code": 117,
    "program": 69,
    "data": 80,
    "other": _NEUTRAL,
}
_AGES = {
    "week": (7 * DAY, 227),
    "month": (MONTH, 217),
    "6 months": (6 * MONTH, 212),
    "year": (YEAR, 177),
    "3 years": (3 * YEAR, 141),
    "older": (math.inf, 69),
}
_GROWTH = {
    "new": 226,
    "doubled": 197,
    "up 10%": 211,
    "up": 224,
    "same": _NEUTRAL,
    "down": 153,
    "down 10%": 69,
}


class Colouring(NamedTuple):
    """`label_of` takes a tile and its path, and returns a key of `colours`."""

    colours: dict[str, int]
    label_of: Callable[[Tile, str], str]
    nests: bool = True
    """This is false if only the tiles directly in the folder can be coloured."""


BY_TYPE = Colouring(_TYPES, lambda tile, _: tile.type)


def by_age(now: float) -> Colouring:
    def label_of(tile: Tile, _: str) -> str:
        fitting = (label for label, (under, _) in _AGES.items() if now - tile.written < under)
        return next(fitting) if tile.written else "unknown"

    return Colouring(
        {label: colour for label, (_, colour) in _AGES.items()} | {"unknown": _UNKNOWN}, label_of
    )


def by_growth(growth: Changes) -> Colouring:
    def label_of(tile: Tile, path: str) -> str:
        kind = "series" if tile.count else tile.kind
        if (change := growth.of(kind, path, tile.bytes)) is None:
            return "unknown"
        was = tile.bytes - change
        if change <= 0:
            return "same" if not change else "down 10%" if -change * 10 >= was else "down"
        if change >= was:
            return "doubled" if was else "new"
        return "up 10%" if change * 10 >= was else "up"

    return Colouring(_GROWTH | {"unknown": _UNKNOWN}, label_of, nests=False)
