"""Declares the requests about tabs. They need no root, and their ids are those that agents see."""

from typing import Literal

from attrs import frozen

from elbowroom.protocol.fields import argument
from elbowroom.protocol.messages.tabs import Clip, ClosedBatch, Restoration, TabMark, VaultChoice
from elbowroom.protocol.messages.verdicts import Verdict
from elbowroom.protocol.views import Nothing, Text, View

Arrangement = Literal["domain", "duplicate", "verdict"]


@frozen
class CloseQuestion:
    """What to ask the user before closing tabs."""

    question: str
    consequences: list[str]
    action: str
    """The label of the button that agrees."""


@frozen
class TabRow:
    id: int
    browser: str
    title: str
    url: str
    last_active: float | None
    flags: list[str]
    """Any of `asleep`, `clipped`, `pinned`, `active`, `audible` and `hidden`."""
    hidden_site: str | None
    """The site that keeps the tab from agents."""
    group: str | None
    mark: TabMark | None
    extra: bool
    """This is true of a duplicate that is not the copy to keep."""
    closing: CloseQuestion | None
    """This is given if closing the tab takes `force`."""


@frozen
class TabSection:
    key: str
    name: str
    count: int
    verdicts: dict[str, int]
    ids: list[int]
    closable: list[int]
    spared: dict[str, int]
    """This counts, by cause, the tabs that closing the section would leave open."""
    closing: CloseQuestion | None
    """This is null if there is nothing to ask."""
    rows: list[TabRow]
    """The first five, unless the section is expanded."""


@frozen
class TabBoard:
    """The open tabs in sections. All but `total` counts only those that match."""

    by: Arrangement
    browsers: list[str]
    caveats: list[str]
    total: int
    matched: int
    domains: int
    verdicts: dict[str, int]
    extras: list[int]
    extras_spared: dict[str, int]
    extras_closing: CloseQuestion | None
    safe: list[int]
    safe_spared: dict[str, int]
    safe_closing: CloseQuestion | None
    safe_because: list[tuple[str, int]]
    sections: list[TabSection]
    more: int
    """How many sections are left out."""


@frozen
class TabBoardArguments:
    query: str = ""
    by: Arrangement = "domain"
    limit: int = argument("How many sections.", 100, minimum=0)
    expanded: tuple[str, ...] = argument("The keys of the sections to give whole.", ())


@frozen
class TabBriefingArguments:
    query: str = ""


@frozen
class TabArguments:
    id: int


@frozen
class MarkTabsArguments:
    ids: tuple[int, ...]
    verdict: Verdict | None = argument("Without it, the mark is cleared.", None)


@frozen
class CloseTabsArguments:
    ids: tuple[int, ...]
    only_safe: bool = False
    only_copies: bool = argument("Spares a page's last copy.", False)
    spare_kept: bool = argument("Spares an agent's keep too.", False)
    force: bool = argument("Closes pinned, audible and active tabs too, and a window's last.", False)


@frozen
class TabsClosed:
    batch: int | None
    closed: int
    left_open: dict[str, int]
    """A count for each cause."""
    text: str


@frozen
class ClipTabArguments(TabArguments):
    again: bool = argument("Saves a page that the vault already has.", False)


@frozen
class TabClipped(Clip):
    text: str = ""


@frozen
class ClipTabsArguments:
    ids: tuple[int, ...]
    close: bool = argument("Closes, as one batch, the tabs that the vault then holds whole.", False)


@frozen
class ClipProblem:
    id: int
    title: str
    cause: str


@frozen
class TabsClipped:
    text: str
    problems: list[ClipProblem]
    """The tabs that were not saved whole, or not closed."""
    stopped: bool
    """Whether `stop_clips` ended it. Then no tab was closed."""


@frozen
class ChooseVaultArguments:
    vault: str = argument("A folder, or the name of one of Obsidian's vaults.")


@frozen
class ClosedBatchesArguments:
    expanded: tuple[int, ...] = argument("The ids of the batches to give whole.", ())


@frozen
class ClosedBatches:
    batches: list[ClosedBatch]
    """Newest first."""


@frozen
class ReopenArguments:
    batch: int


@frozen
class TabsReopened(Restoration):
    text: str = ""


@frozen
class HideSiteArguments:
    site: str
    hidden: bool = True


@frozen
class Sites:
    sites: list[str]


TAB_BOARD = View("tab_board", TabBoardArguments, TabBoard)
TAB_BRIEFING = View("tab_briefing", TabBriefingArguments, Text)
SHOW_TAB = View("show_tab", TabArguments, Nothing)
MARK_TABS = View("mark_tabs", MarkTabsArguments, Text)
CLOSE_TABS = View("close_tabs", CloseTabsArguments, TabsClosed)
CLIP_TAB = View("clip_tab", ClipTabArguments, TabClipped)
CLIP_TABS = View("clip_tabs", ClipTabsArguments, TabsClipped)
STOP_CLIPS = View("stop_clips", Nothing, Nothing)
VAULTS = View("vaults", Nothing, VaultChoice)
CHOOSE_VAULT = View("choose_vault", ChooseVaultArguments, VaultChoice)
CLOSED_BATCHES = View("closed_batches", ClosedBatchesArguments, ClosedBatches)
REOPEN_BATCH = View("reopen_batch", ReopenArguments, TabsReopened)
HIDDEN_SITES = View("hidden_sites", Nothing, Sites)
HIDE_SITE = View("hide_site", HideSiteArguments, Sites)
