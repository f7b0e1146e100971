"""Clips a tab, for an agent, the page or the extension's popup."""

import datetime
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

import anyio
from attrs import evolve

from elbowroom.protocol.config import TabSettings
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.tabs import Clip, ClipTab, Page, Tab
from elbowroom.protocol.sites import site_named, sites_covering
from elbowroom.services.tabs.actions.arranging import wake_to_read
from elbowroom.services.tabs.addresses import page_key
from elbowroom.services.tabs.browsers.connection import BrowserConnection, BrowserFailure
from elbowroom.services.tabs.browsers.inventory import Inventory
from elbowroom.services.tabs.notes.obstacles import without_destinations
from elbowroom.services.tabs.notes.reading import fetch_page
from elbowroom.services.tabs.privacy.masking import mask_for_note, note_source
from elbowroom.services.tabs.replies.results import describe_clip
from elbowroom.services.tabs.vault.finding import find_vault
from elbowroom.services.tabs.vault.index import SavedNote
from elbowroom.services.tabs.vault.writing import DEFAULT_FOLDER, write_clip
from elbowroom.services.toolkit.gate import MASK

# A page can differ from its note by this share of its letters, as by a date, and still be the same page.
_DRIFT = 0.01
_CHANGED = "the page now has text that the note lacks"


class Clipper:
    """Saves tabs as notes. It writes one at a time, so that two clips of a page at once make one note."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._writing = anyio.Lock()

    async def clip(self, request: ClipTab) -> Clip:
        """Saves a tab's page in its site's folder, unless the vault has it. A sleeping tab is woken first."""
        settings = await self._inventory.settings()
        vault = await anyio.to_thread.run_sync(find_vault, settings, request.vault)
        (tab,) = (await self._inventory.resolve([request.tab_id], request.asker)).found
        if tab.asleep:
            tab = await wake_to_read(self._inventory, tab, request.asker)
        page = await fetch_page(self._inventory, tab, request.asker)
        if page.obstacle:
            raise Refusal(f"No note was written, and the tab stays open: {page.obstacle}.")
        page = evolve(page, shortfall=page.shortfall or page.doubt)
        async with self._writing:
            folder = folder_for(settings, page.url)
            return await anyio.to_thread.run_sync(self._save, vault, folder, page, request.again)

    async def clip_for_popup(self, connection: BrowserConnection, key: int) -> None:
        """Clips the tab that a browser knows by `key`, and tells that browser what came of it."""
        try:
            clip = await self.clip(ClipTab((await self._tab_with(connection, key)).id, None, "user"))
            # The extension of release 0.2.0 words this itself, from `path` and `shortfall`.
            outcome = {"path": clip.path, "shortfall": clip.shortfall, "text": describe_clip(clip)}
        except Refusal as refusal:
            outcome = {"error": str(refusal)}
        with suppress(BrowserFailure):
            await connection.call("clipped", key=key, **outcome)

    async def _tab_with(self, connection: BrowserConnection, key: int) -> Tab:
        listings = await self._inventory.list_tabs([connection])
        if (tab := listings.by_key().get((connection.browser.session, key))) is None:
            raise Refusal("The tab is no longer open.")
        return tab

    def _save(self, vault: Path, folder: PurePosixPath, page: Page, again: bool) -> Clip:
        index, source = self._inventory.vault_index, note_source(page.url)
        index.expire()
        notes = () if again else index.notes_in(vault).get(page_key(source), ())
        markdown = mask_for_note(page).markdown
        # An incomplete note does not stand in for a page that can now be saved whole.
        candidates = (note for note in notes if note.is_complete or page.shortfall)
        if same := next((note for note in candidates if _holds(note, markdown)), None):
            return Clip(same.path, page.shortfall, is_new=False)
        # Two pages can have the same masked address.
        if MASK not in source and (older := next((note for note in notes if note.is_complete), None)):
            return Clip(older.path, _CHANGED, is_new=False)
        path = write_clip(vault, page, datetime.date.today(), folder)
        index.expire()
        return Clip(str(path), page.shortfall)


def folder_for(settings: TabSettings, url: str) -> PurePosixPath:
    """Returns the folder of the nearest site that covers an address. The key `*` covers every other site."""
    folders = settings.folders_by_site()
    sites = [*sites_covering(site_named(url.partition("?")[0]) or ""), "*"]
    return next((folders[site] for site in sites if site in folders), DEFAULT_FOLDER)


def _holds(note: SavedNote, markdown: str) -> bool:
    """Says whether a note has nearly every line of a page, whatever the user has added or highlighted."""
    try:
        saved = set(_letters_by_line(Path(note.path).read_text(encoding="utf-8", errors="replace")))
    except OSError:
        return False
    lines = _letters_by_line(markdown)
    return sum(len(line) for line in lines if line not in saved) <= _DRIFT * sum(map(len, lines))


def _letters_by_line(markdown: str) -> list[str]:
    return re.sub(r"[^\w\n]|_", "", without_destinations(markdown)).split("\n")
