"""`elbowroom browse` under Textual's pilot."""

from contextlib import asynccontextmanager
from unittest import mock

import anyio

from elbowroom.services.browse import refresher
from elbowroom.services.browse.app import BrowseApp
from tests.support.daemon import GIVE_UP


class Terminal:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def text(self):
        """The screen, with wrapped sentences joined again."""
        return " ".join(" ".join(self.lines).split())

    @property
    def selected(self):
        """The line under the cursor."""
        first_parts = ((strip, next(iter(strip))) for strip in self.strips[1:])
        return next((strip.text for strip, part in first_parts if part.style and part.style.reverse), "")

    async def press(self, *keys):
        """Returns once the keys have been handled, and the screen has been laid out again."""
        await self.pilot.press(*keys)
        await self.pilot.pause(0)

    async def until(self, condition):
        with anyio.move_on_after(GIVE_UP):
            while not condition():  # noqa: ASYNC110
                await anyio.sleep(0.05)
        assert condition(), "\n".join(self.lines)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))


@asynccontextmanager
async def browsing(home, root, size=(80, 24)):
    """A terminal that shows the finished scan of `root`."""
    app = BrowseApp(home, str(root))
    with mock.patch.object(refresher, "TYPE_AHEAD_SECONDS", GIVE_UP):  # However busy the machine is.
        async with app.run_test(size=size) as pilot:
            terminal = Terminal(app, pilot)
            await terminal.until(
                lambda: app.session.scan and not app.session.scan.progress and terminal.selected
            )
            yield terminal
