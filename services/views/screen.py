"""Defines the actor that holds the state of the screen."""

import logging

import anyio
from attrs import evolve, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.screen import (
    Focus,
    Focused,
    GetShown,
    GetShownRoot,
    ScreenChanged,
    SetMarkedOnly,
    Show,
    Shown,
)
from elbowroom.protocol.messages.verdicts import GetMarks, MarksChanged
from elbowroom.services.runtime.actor import Actor, handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.files import read_record, write_record
from elbowroom.services.storage.home import Home
from elbowroom.services.views.pages import PageCounter

log = logging.getLogger(__name__)

_RECENT_ROOTS = 8


@frozen
class _ScreenState:
    """The state that `screen.json` stores."""

    root: str | None = None
    recent: tuple[str, ...] = ()
    unpruned: tuple[str, ...] = ()
    """The roots for which the user turned "marked only" off."""

    def pruning(self, root: str, on: bool) -> "_ScreenState":
        others = tuple(other for other in self.unpruned if other != root)
        return evolve(self, unpruned=others if on else (*others, root))


class Screen(Actor):
    """Knows what the pages show, and remembers it across restarts."""

    def __init__(self, home: Home, mesh: Mesh, page_counter: PageCounter) -> None:
        self._file = home.state / "screen.json"
        self._mesh = mesh
        self._page_counter = page_counter
        self._saving = anyio.Lock()

    async def start(self) -> None:
        try:
            saved = await anyio.to_thread.run_sync(lambda: read_record(self._file, _ScreenState))
            self._state = saved or _ScreenState()
        except Refusal as refusal:
            log.warning("Starting from the home screen: %s", refusal)
            self._state = _ScreenState()
        self.tasks.start_soon(self._reset_filter_when_cleared)

    def report(self) -> dict[str, int]:
        return {"pages": self._page_counter.clients}

    @handler
    async def _get_shown_root(self, request: GetShownRoot) -> str | None:
        return self._state.root

    @handler
    async def _get_shown(self, request: GetShown) -> Shown:
        state = self._state
        return Shown(state.root, state.recent, marked_only=state.root not in state.unpruned)

    @handler
    async def _show(self, request: Show) -> None:
        if request.root is not None:
            recent = tuple(dict.fromkeys((request.root, *self._state.recent)))[:_RECENT_ROOTS]
            await self._remember(evolve(self._state, root=request.root, recent=recent))
        elif (ended := self._state.root) is not None:
            await self._remember(evolve(self._state.pruning(ended, on=True), root=None))

    @handler
    async def _set_marked_only(self, request: SetMarkedOnly) -> None:
        await self._remember(self._state.pruning(request.root, request.on))

    @handler
    async def _focus(self, request: Focus) -> int:
        pages = self._page_counter.showing(request.root, self._state.root)
        if pages or request.root == self._state.root:
            self._mesh.publish(Focused(request.root, request.path))
        return pages

    async def _reset_filter_when_cleared(self) -> None:
        while True:  # Subscribes again if a burst of marks cut it off.
            with self._mesh.subscribe(MarksChanged, capacity=256) as changes:
                async for _ in changes:
                    for root in self._state.unpruned:
                        if await self._is_unmarked(root):
                            await self._remember(self._state.pruning(root, on=True))

    async def _is_unmarked(self, root: str) -> bool:
        try:
            return not await self._mesh.ask(GetMarks(root))
        except Refusal:
            return False

    async def _remember(self, state: _ScreenState) -> None:
        if state == self._state:
            return
        self._state = state
        self._mesh.publish(ScreenChanged())
        try:
            async with self._saving:
                await anyio.to_thread.run_sync(write_record, self._file, state)
        except OSError as error:
            # People come here with a full disk, and the page must work for them.
            log.warning("What is on screen cannot be saved, so a restart will forget it: %s", error)
