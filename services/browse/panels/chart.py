"""Loads the treemap of the folder on the map, only while it is in view."""

import time
from contextlib import suppress

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.views import disk
from elbowroom.services.browse.connection import exactly
from elbowroom.services.browse.drawing.colourings import BY_TYPE, by_age, by_growth
from elbowroom.services.browse.drawing.lines import Line
from elbowroom.services.browse.drawing.treemap import Placed, draw_legend, draw_treemap, lay_out
from elbowroom.services.browse.model.growth import Changes
from elbowroom.services.browse.model.squarify import Box
from elbowroom.services.browse.refresher import Refresher
from elbowroom.services.browse.session import Session

# More tiles than this would be a cell or two each, in any terminal.
_TILES = 300


class Chart:
    """Holds one folder's treemap. Drawing a folder that is not loaded starts its load."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._loader = Refresher(session.start, self._load)
        self._asked: str | None = None
        self._reply: disk.Chart | None = None
        self._placed: list[Placed] = []

    def invalidate(self) -> None:
        self._asked = None

    def draw(
        self, folder: str, selection: str | None, growth: Changes | None, aged: bool, width: int, height: int
    ) -> list[Line]:
        """Draws a legend, and the tiles below it."""
        if folder != self._asked and self._session.scan:
            self._asked = folder
            self._loader.request()
        self._placed = []
        if not self._reply or self._reply.path != folder or height < 2:
            return []
        colouring = by_growth(growth) if growth else by_age(time.time()) if aged else BY_TYPE
        self._placed = list(lay_out(self._reply.top, folder, Box(0, 0, width, height - 1), colouring.nests))
        tiles = draw_treemap(self._placed, height - 1, colouring, self._session.marks, selection)
        legend = draw_legend(self._placed, colouring, self._session.marks)
        return [[] if self._session.terminal.no_color else legend, *tiles]

    def path_at(self, x: int, y: int) -> str | None:
        """Returns the path of the outermost tile at a cell of the last drawing."""
        return next((each.path for each in self._placed if each.box.contains(x, y - 1)), None)

    async def _load(self) -> None:
        if self._asked:
            with suppress(Refusal):  # The list leaves a folder that has gone, and reports any other trouble.
                self._reply = await self._session.ask(disk.CHART(path=exactly(self._asked), tiles=_TILES))
