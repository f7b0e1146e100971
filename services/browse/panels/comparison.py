"""Loads the growth of the folder on the map, while the user has chosen an earlier scan to compare with."""

from collections.abc import Callable

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.units import format_time
from elbowroom.protocol.views.disk import GROWTH
from elbowroom.services.browse.connection import exactly
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import GAUGE, Line
from elbowroom.services.browse.model.growth import PERIODS, Changes, format_change
from elbowroom.services.browse.refresher import Refresher
from elbowroom.services.browse.session import Session


class Comparison:
    """Holds one folder's growth. Drawing another folder loads that, and then calls `on_load`."""

    def __init__(self, session: Session, on_load: Callable[[], None]) -> None:
        self._session, self._on_load = session, on_load
        self._loader = Refresher(session.start, self._load)
        self._period: int | None = None
        self._asked: str | None = None
        self._loaded: tuple[str, int] | None = None
        self._growth: Changes | None = None
        self._refusal = ""

    def invalidate(self) -> None:
        self._asked = None

    def cycle(self) -> None:
        """Chooses the next of `PERIODS`, or none after the last."""
        following = 0 if self._period is None else self._period + 1
        self._period = following if following < len(PERIODS) else None
        self.invalidate()
        self._on_load()

    async def turn_on(self, folder: str) -> None:
        self._period, self._asked = self._period or 0, folder
        await self._loader.restart()

    def growth_of(self, folder: str) -> Changes | None:
        return self._growth if self._loaded == (folder, self._period) else None

    def draw(self, folder: str) -> Line:
        """Draws what the folder is compared with, and its net change."""
        if self._period is None:
            return []
        if folder != self._asked and self._session.scan:
            self._asked = folder
            self._loader.request()
        period, growth = PERIODS[self._period][1], self.growth_of(folder)
        if growth is None:
            refusal = self._refusal if self._loaded == (folder, self._period) else ""
            text = f"Since {period}: {refusal or 'comparing…'}"
        elif growth.since is None or growth.net is None:
            text = f"Since {period}: there are not two whole scans to compare yet."
        else:
            text = f"Since {period}: {format_change(growth.net)} here, from {format_time(growth.since)}."
        return lines.paragraph(" ".join([text, *(growth.troubles if growth else ())]), GAUGE)

    async def _load(self) -> None:
        folder, period = self._asked, self._period
        if folder is not None and period is not None:
            question = GROWTH(path=exactly(folder), since=PERIODS[period][0], rows=True)
            try:
                self._growth, self._refusal = Changes(await self._session.ask(question)), ""
            except Refusal as refusal:  # As a notice, it would outlast a folder that has gone.
                self._growth, self._refusal = None, str(refusal)
            self._loaded = (folder, period)
            self._on_load()
