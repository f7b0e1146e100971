"""Draws a reply to `chart` as a treemap of coloured cells. Edges and labels serve without colour."""

import posixpath
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.views.disk import Tile
from elbowroom.services.browse.drawing.colourings import VERDICT_COLOURS, Colouring
from elbowroom.services.browse.drawing.lines import DIM, Line, cell, span
from elbowroom.services.browse.drawing.status import measured
from elbowroom.services.browse.model.marks import BADGES, MarkLookup
from elbowroom.services.browse.model.squarify import Box, squarify

# A smaller folder has no room for its title and for labels on its contents.
_NESTS_FROM_WIDTH, _NESTS_FROM_HEIGHT = 16, 5
_DEEPEST = 2

# A narrower tile would show an ellipsis and little else.
_LABELLED_FROM = 4

_TEXTURES = {"safe": "·", "review": "/", "keep": "+"}
_FRAMES = [Style(color="color(255)", bgcolor=f"color({grey})", bold=True) for grey in (237, 240)]
_SELECTED = Style(color="color(231)", bgcolor="color(16)", bold=True, reverse=True)


class Placed(NamedTuple):
    """A tile in its box. A frame is a folder's title and left edge, around the boxes of its contents."""

    tile: Tile
    path: str
    """That of a heap of small things is the folder that holds them."""
    box: Box
    depth: int
    is_frame: bool


def lay_out(tile: Tile, path: str, space: Box, nests: bool, depth: int = 0) -> Iterator[Placed]:
    """Places the contents of a folder's tile, each frame before what it holds."""
    children = [child for child in tile.children or () if child.bytes > 0]
    for child, box in zip(children, squarify([child.bytes for child in children], space), strict=True):
        if not (box.width and box.height):
            continue
        inner = posixpath.join(path, child.name) if child.name else None
        has_room = box.width >= _NESTS_FROM_WIDTH and box.height >= _NESTS_FROM_HEIGHT and depth < _DEEPEST
        is_frame = nests and has_room and bool(child.children)
        yield Placed(child, inner or path, box, depth, is_frame)
        if inner and is_frame:
            within = Box(box.x + 1, box.y + 1, box.width - 1, box.height - 1)
            yield from lay_out(child, inner, within, nests, depth + 1)


def draw_treemap(
    placed: list[Placed], height: int, colouring: Colouring, marks: MarkLookup, selection: str | None
) -> list[Line]:
    rows: list[list[tuple[int, Segment]]] = [[] for _ in range(height)]
    for each in placed:
        is_selected = each.path == selection and bool(each.tile.name)
        draw = _frame if each.is_frame else _leaf
        for y, segment in enumerate(draw(each, colouring, marks, is_selected), each.box.y):
            rows[y].append((each.box.x, segment))
    return [[segment for _, segment in sorted(row, key=lambda part: part[0])] for row in rows]


def draw_legend(placed: list[Placed], colouring: Colouring, marks: MarkLookup) -> Line:
    """Names the colours that are in use."""
    used = {_colour_label(each, colouring, marks) for each in placed if not each.is_frame}
    return [
        part
        for label, colour in (VERDICT_COLOURS | colouring.colours).items()
        if label in used
        for part in (span(" ■", Style(color=f"color({colour})")), span(f" {label}", DIM))
    ]


def _colour_label(placed: Placed, colouring: Colouring, marks: MarkLookup) -> str:
    mark = marks.governing(placed.path)
    return mark.verdict if mark else colouring.label_of(placed.tile, placed.path)


def _frame(placed: Placed, _: Colouring, marks: MarkLookup, is_selected: bool) -> list[Segment]:
    style = _SELECTED if is_selected else _FRAMES[placed.depth % len(_FRAMES)]
    size = measured(placed.tile.bytes, placed.tile.lower_bound)
    title = span(cell(f"{_label(placed, marks, is_selected)} {size}", placed.box.width), style)
    return [title, *[span(" ", style)] * (placed.box.height - 1)]


def _leaf(placed: Placed, colouring: Colouring, marks: MarkLookup, is_selected: bool) -> list[Segment]:
    tile, (_, _, width, height) = placed.tile, placed.box
    colour_label = _colour_label(placed, colouring, marks)
    colour = (VERDICT_COLOURS | colouring.colours)[colour_label]
    label, size = _label(placed, marks, is_selected), measured(tile.bytes, tile.lower_bound)
    room = width - 1
    if room < _LABELLED_FROM:
        labels = []
    elif height == 1:
        labels = [f"{label} {size}" if len(label) + len(size) < room else label]
    else:
        labels = [label, size] if len(size) <= room else [label]
    texture = _TEXTURES.get(colour_label, " ")
    texts = [*(cell(text, room) for text in labels), *[((texture + " ") * room)[:room]] * height][:height]
    # The underline is the tile's lower edge, so a tile of one row still has room for its label.
    return [
        span(text + "▕", _fill(colour, is_selected, underline=y == height - 1))
        for y, text in enumerate(texts)
    ]


def _label(placed: Placed, marks: MarkLookup, is_selected: bool) -> str:
    tile = placed.tile
    if not tile.name:
        return counted(tile.count or 0, tile.kind.removesuffix("s"))
    own = marks.by_path.get(placed.path)
    badge = f"{BADGES[own.verdict]} " if own else ""
    return f"{'>' if is_selected else ''}{badge}{escape(tile.name)}{'/' if tile.kind == 'folder' else ''}"


@cache
def _fill(colour: int, is_selected: bool, underline: bool) -> Style:
    style = _SELECTED if is_selected else Style(color="color(16)", bgcolor=f"color({colour})")
    return style + Style(underline=underline)
