"""The browser hub: the actor that every browser connects to and every tab tool asks."""

import time

import anyio

from elbowroom.protocol.messages import tabs
from elbowroom.protocol.messages.settings import SettingsChanged
from elbowroom.protocol.wire import Json
from elbowroom.services.runtime.actor import Actor, concurrent_handler, handler
from elbowroom.services.runtime.compute import compute
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.database import Database
from elbowroom.services.storage.home import Home
from elbowroom.services.tabs.actions.arranging import group_tabs, load_tabs, mark_tabs, show_tab
from elbowroom.services.tabs.actions.closing import close_tabs
from elbowroom.services.tabs.actions.unconfirmed import confirm_close, review_refusals
from elbowroom.services.tabs.actions.undoing import Undoer
from elbowroom.services.tabs.browsers.connection import Admit, BrowserConnection, NoteRejection, Timeouts
from elbowroom.services.tabs.browsers.inventory import Inventory
from elbowroom.services.tabs.browsers.registry import BrowserRegistry
from elbowroom.services.tabs.notes.reading import fetch_page
from elbowroom.services.tabs.privacy.masking import mask_for_reply
from elbowroom.services.tabs.settings import set_hidden, set_vault
from elbowroom.services.tabs.store import journal
from elbowroom.services.tabs.store.database import MIGRATIONS
from elbowroom.services.tabs.vault.clipping import Clipper
from elbowroom.services.tabs.vault.finding import vault_at, vault_choice

# The pages last read are cached. This is enough for a few agents, each part of the way through a long page.
_PAGES_KEPT = 4


class Hub(Actor):
    """The actor that owns the browser connections, the tab ids and the undo journal.

    A connected browser is not a client: it does not keep an idle daemon running.
    """

    def __init__(self, home: Home, mesh: Mesh, timeouts: Timeouts | None = None) -> None:
        self._home = home
        self._mesh = mesh
        self._timeouts = timeouts or Timeouts()
        self._pages: dict[int, tabs.Page] = {}

    async def start(self) -> None:
        self._database = await Database.open(self._home.state / "tabs.sqlite", MIGRATIONS)
        self.resources.callback(self._database.close)
        self._registry = BrowserRegistry(self._mesh, self._database, self._timeouts)
        self._inventory = Inventory(self._registry, self._database, self._timeouts, self._mesh)
        self._clipper = Clipper(self._inventory)
        self._undoer = Undoer(self._inventory, self.tasks, self._publish_change)
        await self._registry.load()
        self.tasks.start_soon(self._follow_settings)

    def report(self) -> Json:
        rejection = self._registry.rejection()
        names = sorted(connection.name for connection in self._registry.connections.values())
        return {"browsers": names, **({"rejected": rejection} if rejection else {})}

    @handler
    async def _admit(self, request: Admit) -> None:
        self.tasks.start_soon(self._serve, await self._registry.admit(request))

    @handler
    async def _note_rejection(self, request: NoteRejection) -> None:
        before = self._registry.rejection()
        self._registry.note_rejection(request.cause)
        if self._registry.rejection() != before:
            self._publish_change()

    @concurrent_handler
    async def _get_snapshot(self, request: tabs.GetTabSnapshot) -> tabs.TabSnapshot:
        return await self._inventory.snapshot(request.browser, wait=request.wait, asker=request.asker)

    @concurrent_handler
    async def _get_vaults(self, request: tabs.GetVaults) -> tabs.VaultChoice:
        return await anyio.to_thread.run_sync(vault_choice, await self._inventory.settings())

    @handler
    async def _choose_vault(self, request: tabs.ChooseVault) -> None:
        folder = await anyio.to_thread.run_sync(vault_at, request.vault)
        await anyio.to_thread.run_sync(set_vault, self._home, str(folder))

    @handler
    async def _hide_site(self, request: tabs.HideSite) -> None:
        await anyio.to_thread.run_sync(set_hidden, self._home, request.site, request.hidden)
        self._publish_change()

    @concurrent_handler
    async def _read(self, request: tabs.ReadTab) -> tabs.Page:
        page = self._pages.pop(request.tab_id, None)
        if not (page and request.again) or (await self._inventory.hidden_sites()).covering(page.url):
            (tab,) = (await self._inventory.resolve([request.tab_id])).found
            page = await compute(mask_for_reply, await fetch_page(self._inventory, tab, "agent"))
        self._pages = dict([*self._pages.items(), (request.tab_id, page)][-_PAGES_KEPT:])
        return page

    @concurrent_handler
    async def _clip(self, request: tabs.ClipTab) -> tabs.Clip:
        clip = await self._clipper.clip(request)
        self._publish_change()
        return clip

    @concurrent_handler
    async def _show(self, request: tabs.ShowTab) -> None:
        await show_tab(self._inventory, request.tab_id)

    @concurrent_handler
    async def _load(self, request: tabs.LoadTabs) -> tabs.Reasons:
        return await load_tabs(self._inventory, request)

    @concurrent_handler
    async def _group(self, request: tabs.GroupTabs) -> tabs.Reasons:
        left_out = await group_tabs(self._inventory, request)
        self._publish_change()
        return left_out

    @concurrent_handler
    async def _mark(self, request: tabs.MarkTabs) -> str:
        reply = await mark_tabs(self._inventory, request)
        self._publish_change()
        return reply

    @concurrent_handler
    async def _close(self, request: tabs.CloseTabs) -> tabs.CloseResult:
        result = await close_tabs(self._inventory, request)
        if result.batch is not None and result.left_open:
            self.tasks.start_soon(self._confirm_close, result.batch)
        self._publish_change()
        return result

    @concurrent_handler
    async def _undo(self, request: tabs.UndoClose) -> tabs.Restoration:
        return await self._undoer.undo(request.batch)

    @concurrent_handler
    async def _get_batches(self, request: tabs.GetBatches) -> tuple[tabs.ClosedBatch, ...]:
        await review_refusals(self._inventory)
        batches = await self._database.run(journal.batches, time.time(), request.whole)
        return tuple(batch for batch in batches if batch.tabs)

    async def _clip_for_popup(self, connection: BrowserConnection, key: int) -> None:
        await self._clipper.clip_for_popup(connection, key)
        self._publish_change()

    async def _follow_settings(self) -> None:
        """Has the pages ask again, since the settings say which tabs are hidden and where the vault is."""
        while True:
            with self._mesh.subscribe(SettingsChanged, capacity=16) as changes:
                async for _ in changes:
                    self._publish_change()

    async def _confirm_close(self, batch: int) -> None:
        await confirm_close(self._inventory, batch)
        self._publish_change()

    async def _serve(self, connection: BrowserConnection) -> None:
        def start_clip(key: int) -> None:
            self.tasks.start_soon(self._clip_for_popup, connection, key)

        self._publish_change()
        try:
            await connection.serve(self._publish_change, start_clip)
        finally:
            with anyio.CancelScope(shield=True):
                await self._registry.remove(connection)
        self._publish_change()

    def _publish_change(self) -> None:
        self._mesh.publish(tabs.TabsChanged())
