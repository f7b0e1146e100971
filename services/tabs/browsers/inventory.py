"""Asks the browsers what is open now, and finds the tabs that ids stand for."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

import anyio
from attrs import Factory, frozen

from elbowroom.protocol.config import TabSettings
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.settings import GetSettings
from elbowroom.protocol.messages.tabs import Reasons, Tab, TabSnapshot
from elbowroom.protocol.messages.transport import Endpoint, GetEndpoint
from elbowroom.protocol.messages.verdicts import Author
from elbowroom.protocol.text import counted, quoted
from elbowroom.services.runtime.compute import compute
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.database import Database
from elbowroom.services.tabs.addresses import page_key
from elbowroom.services.tabs.browsers.connection import BrowserConnection, Timeouts
from elbowroom.services.tabs.browsers.records import read_listing
from elbowroom.services.tabs.browsers.registry import BrowserRegistry
from elbowroom.services.tabs.privacy.hiding import HIDDEN, HiddenSites
from elbowroom.services.tabs.privacy.masking import note_source
from elbowroom.services.tabs.replies.results import by_reason
from elbowroom.services.tabs.store import tab_ids
from elbowroom.services.tabs.vault.finding import chosen_vault
from elbowroom.services.tabs.vault.index import VaultIndex
from elbowroom.services.toolkit.gate import MASK

MAX_IDS = 20_000

# A vault on a slow or lost drive must not hold up a listing.
_VAULT_SECONDS = 3.0


@frozen
class BrowserListings:
    """The tabs of each browser that answered, and the failure of each that did not, by session."""

    tabs: Mapping[str, Sequence[Tab]]
    failures: Mapping[str, str]

    def by_key(self) -> dict[tuple[str, int], Tab]:
        """Returns every tab, by its session and the browser's own key for it."""
        return {(tab.session, tab.key): tab for tabs in self.tabs.values() for tab in tabs}


@frozen
class Resolution:
    """The tabs that some ids stand for, why the other ids are missing, and the listings consulted."""

    found: Sequence[Tab]
    missing: Reasons
    listings: BrowserListings


@frozen
class Inventory:
    """Looks up open tabs. It caches nothing: every call asks the browsers again.

    It is here that tabs on hidden sites are kept from agents: `snapshot` and `resolve` leave them out.
    """

    registry: BrowserRegistry
    database: Database
    timeouts: Timeouts
    mesh: Mesh
    vault_index: VaultIndex = Factory(VaultIndex)

    async def snapshot(self, browser: str | None, *, wait: bool, asker: Author = "agent") -> TabSnapshot:
        """Returns the tabs of the named browser, or of all.

        With `wait`, it waits for a browser to connect, and refuses if none answers.
        """
        if wait:
            await self.registry.wait_for_browsers()
        elif not self.registry.connections:
            return TabSnapshot((), (), time.time(), (await self.registry.diagnose(),))
        connections = self._named(browser)
        listings = await self.list_tabs(connections)
        if wait and not listings.tabs:
            raise Refusal("\n".join(listings.failures.values()))
        answered = [one for one in connections if one.browser.session in listings.tabs]
        caveats = [
            *(f"Failed, so not counted: {failure}" for failure in sorted(listings.failures.values())),
            *(
                f"{one.name} shows only its active workspace; tabs in its others are not counted."
                for one in answered
                if one.browser.product == "Zen"
            ),
            *(self.registry.absence_caveats() if browser is None else ()),
        ]
        tabs = [tab for one in answered for tab in listings.tabs[one.browser.session]]
        settings = await self.settings()
        if asker == "agent":
            if hidden := sum(tab.hidden_site is not None for tab in tabs):
                # The count ignores every filter, or a query could probe what it stands for.
                caveats.append(
                    f"Not counted: {counted(hidden, 'tab')} on sites that the user hides from agents."
                )
            tabs = await compute(HiddenSites(settings.hidden_sites()).for_agent, tabs)
        if settings.vault:
            with anyio.move_on_after(_VAULT_SECONDS) as reading:
                tabs = await anyio.to_thread.run_sync(
                    self._flag_clipped, settings, tabs, abandon_on_cancel=True
                )
            if reading.cancelled_caught:
                caveats.append("The vault is still being read, so no tab is flagged clipped yet.")
        return TabSnapshot(tuple(tabs), tuple(one.name for one in answered), time.time(), tuple(caveats))

    async def settings(self) -> TabSettings:
        """Returns the last good settings. If there have been none, no tab can be looked up."""
        return (await self.mesh.ask(GetSettings())).config.tabs

    async def hidden_sites(self) -> HiddenSites:
        return HiddenSites((await self.settings()).hidden_sites())

    async def own_endpoint(self) -> Endpoint | None:
        """Returns where this daemon serves its page, or None if it serves none."""
        with suppress(Refusal):
            return await self.mesh.ask(GetEndpoint())
        return None

    async def list_tabs(self, connections: Iterable[BrowserConnection]) -> BrowserListings:
        """Asks these browsers for their tabs, all at once, and gives each tab its id and mark."""
        tabs: dict[str, Sequence[Tab]] = {}
        failures: dict[str, str] = {}
        hidden = await self.hidden_sites()

        async def ask(connection: BrowserConnection) -> None:
            browser = connection.browser
            try:
                listing = await connection.call("list")
                found = await compute(read_listing, listing, connection.name, browser, hidden)
                tabs[browser.session] = await self.database.run(tab_ids.identify, browser, found, time.time())
            except Refusal as failure:
                failures[browser.session] = str(failure)

        async with anyio.create_task_group() as tasks:
            for connection in connections:
                tasks.start_soon(ask, connection)
        return BrowserListings(tabs, failures)

    async def resolve(self, ids: Collection[int], asker: Author = "agent") -> Resolution:
        """Finds the open tabs that these ids stand for. If there is none, refuses with the reasons."""
        if not 0 < len(ids) <= MAX_IDS:
            raise Refusal(f"tabIds: give from 1 to {MAX_IDS:,} ids, as tabs_list shows them.")
        await self.registry.wait_for_browsers()
        issued_ids = await self.database.run(tab_ids.look_up, ids)
        sessions = {issued.session for issued in issued_ids.values()}
        listings = await self.list_tabs(self.registry.of_sessions(sessions))
        by_key = listings.by_key()
        found, missing = [], {}
        for tab_id in dict.fromkeys(ids):
            issued = issued_ids.get(tab_id)
            tab = by_key.get((issued.session, issued.key)) if issued else None
            if tab and tab.hidden_site and asker == "agent":
                missing[tab_id] = HIDDEN
            elif tab and tab.id == tab_id:
                found.append(tab)
            else:
                missing[tab_id] = self._why_missing(issued, tab, listings)
        if not found:
            raise Refusal("\n".join(by_reason(missing)))
        return Resolution(found, missing, listings)

    def _flag_clipped(self, settings: TabSettings, tabs: list[Tab]) -> list[Tab]:
        vault = chosen_vault(settings)
        if not (notes := self.vault_index.notes_in(vault) if vault else None):
            return tabs

        def is_clipped(tab: Tab) -> bool:
            source = note_source(tab.url)
            return MASK not in source and any(note.is_complete for note in notes.get(page_key(source), ()))

        return [tab._replace(clipped=True) if is_clipped(tab) else tab for tab in tabs]

    def _why_missing(
        self, issued: tab_ids.IssuedId | None, successor: Tab | None, listings: BrowserListings
    ) -> str:
        if issued is None:
            return "no such tab; ids come from tabs_list"
        if successor:
            return f"stale: the tab has moved to another page, and is now tab {successor.id}"
        if issued.session in listings.failures:
            return listings.failures[issued.session]
        if issued.session in listings.tabs:
            return "stale: no longer open" + (f" (closed in batch {issued.batch})" if issued.batch else "")
        profile = self.registry.profiles.get(issued.profile)
        name = profile.name if profile else "its browser"
        if self.registry.of_profile(issued.profile):
            return f"stale: {name} has restarted since; call tabs_list for the new ids"
        return f"stale: {name} is no longer connected"

    def _named(self, browser: str | None) -> list[BrowserConnection]:
        connections = sorted(self.registry.connections.values(), key=lambda one: one.name)
        if browser is None:
            return connections
        if named := [one for one in connections if one.name == browser.strip().lstrip("@").lower()]:
            return named
        names = ", ".join(one.name for one in connections)
        raise Refusal(f"browser: {quoted(browser)} is not connected. Connected: {names}.")


def by_session(tabs: Iterable[Tab]) -> dict[str, list[Tab]]:
    """Groups tabs by the browser session that they are open in."""
    sessions = defaultdict(list)
    for tab in tabs:
        sessions[tab.session].append(tab)
    return sessions
