"""The pure parts of the terminal map: layout, rows and text."""

import random
from collections import Counter

import pytest
from rich.segment import Segment

from elbowroom.protocol.views.disk import Tile
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.colourings import BY_TYPE
from elbowroom.services.browse.drawing.treemap import draw_treemap, lay_out
from elbowroom.services.browse.model.marks import MarkLookup
from elbowroom.services.browse.model.squarify import Box, squarify


@pytest.mark.parametrize("seed", range(5))
def test_boxes_cover_each_cell_once_and_follow_their_sizes(seed):
    dice = random.Random(seed)
    for _ in range(40):
        space = Box(3, 2, dice.randint(1, 120), dice.randint(1, 40))
        sizes = sorted((int(dice.paretovariate(0.7)) for _ in range(dice.randint(1, 60))), reverse=True)
        boxes = squarify(sizes, space)
        cells = Counter(
            (x, y)
            for box in boxes
            for x in range(box.x, box.x + box.width)
            for y in range(box.y, box.y + box.height)
        )
        assert set(cells.values()) == {1}
        assert len(cells) == space.width * space.height
        assert all(space.contains(*cell) for cell in cells)
        exact = sizes[0] / sum(sizes) * len(cells)
        assert abs(boxes[0].width * boxes[0].height - exact) <= space.width + space.height


def test_wide_characters_leave_every_line_of_a_treemap_as_wide_as_the_others():
    def tile(name, size, *children):
        return Tile("folder", size, 0, "code", name, children=list(children))

    top = tile("", 10, tile("写真" * 30, 7, tile("é" * 9, 4), tile("動画" * 9, 3)), tile("👍" * 40, 3))
    for width in range(20, 60):
        placed = list(lay_out(top, "/", Box(0, 0, width, 12), nests=True))
        drawn = draw_treemap(placed, 12, BY_TYPE, MarkLookup(), "/" + "👍" * 40)
        assert set(map(Segment.get_line_length, drawn)) == {width}


def test_no_control_character_survives_in_any_text():
    text = "".join(map(chr, [*range(0xA0), 0x202E, 0x2028, 0xDCFF]))
    assert lines.span(text).text.isprintable()
    assert lines.paragraph(text)[0].text.removesuffix("\n").isprintable()
