"""Defines the messages of the browser hub."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from attrs import frozen

from elbowroom.protocol.messages import Event, Request, ViewEvent
from elbowroom.protocol.messages.verdicts import Author, Verdict

Reply = TypeVar("Reply")

Reasons = Mapping[int, str]
"""This type says what became of each of several tabs, by id."""


@frozen
class TabGroup:
    """A tab group is a browser's named, coloured set of tabs."""

    id: int
    title: str
    color: str
    collapsed: bool = False


@frozen
class TabMark:
    """A tab mark is a verdict on a tab, with its reason and author."""

    verdict: Verdict
    reason: str
    author: Author


# A tuple, since every listing makes thousands, and a frozen class is slower to make.
class Tab(NamedTuple):
    """This record describes one open tab.

    `id` is the hub's, and stands for one page in one tab. `key` is the browser's, within `session`.
    `url` and `title` hold the user's secrets: mask them before they reach an agent or a note.
    """

    id: int
    browser: str
    session: str
    key: int
    window: int
    position: int
    url: str
    title: str
    last_active: float | None = None
    asleep: bool = False
    pinned: bool = False
    active: bool = False
    audible: bool = False
    hidden: bool = False
    in_current_window: bool = False
    reopenable: bool = True
    container: str | None = None
    group: TabGroup | None = None
    mark: TabMark | None = None
    wrapper: str | None = None
    """This is the tab's own address, if a suspender's page or a reader view stands in for `url`."""
    frozen: bool = False
    """A frozen tab is asleep, but its page is still in memory."""
    hidden_site: str | None = None
    """This is the site of `[tabs] hide` that keeps the tab from agents."""
    clipped: bool = False
    """This says whether the vault has a complete note of the page. Only a snapshot sets it."""


@frozen
class TabSnapshot:
    """A snapshot lists every tab at one moment. `caveats` are sentences on what it could not see."""

    tabs: tuple[Tab, ...]
    browsers: tuple[str, ...]
    taken_at: float
    caveats: tuple[str, ...] = ()


@frozen
class Page:
    """A page is the readable content of a tab, as Markdown.

    `shortfall` is a clause that says what main text it lacks, and is empty if it lacks none.
    `obstacle` is one that says what the tab shows in place of its page, such as a sign-in.
    `doubt` is one that says why the page itself may not be the whole text, as behind a paywall.
    """

    url: str
    title: str
    markdown: str
    author: str = ""
    published: str = ""
    description: str = ""
    shortfall: str = ""
    obstacle: str = ""
    doubt: str = ""


@frozen
class Clip:
    """A clip is a note on disk."""

    path: str
    shortfall: str
    """This says what the note lacks of its page. A tab may close only if it is empty."""
    is_new: bool = True
    """This is false if the vault already had the page, and so nothing was written."""


@frozen
class VaultChoice:
    """The folder that notes go to, and the folders of the vaults that Obsidian knows."""

    chosen: str | None
    known: tuple[str, ...]


@frozen
class CloseResult:
    """This reply says how many tabs were closed, in which batch, and why any were left open."""

    batch: int | None
    closed: int
    left_open: Reasons


@frozen
class ClosedBatch:
    """A batch is one close, as the journal has it. `titles` and `urls`, unmasked, are its first tabs'."""

    id: int
    closed_at: float
    author: Author
    tabs: int
    restored: int
    titles: tuple[str, ...]
    urls: tuple[str, ...] = ()


@frozen
class Restoration:
    """This reply reports an undo. It is not `finished` while tabs are still opening in the background."""

    batch: ClosedBatch
    finished: bool
    problems: Mapping[str, int]
    """This counts the tabs that did not come back, by cause."""

    uncontained: int = 0
    """This counts the tabs that came back in no container, because theirs is gone."""


@frozen
class TabsChanged(ViewEvent):
    """This event says that the tabs, or their marks, have changed."""

    name = "tabs-changed"


@frozen
class ClipsStopped(Event):
    """This event says that the user has stopped the clipping of a selection."""


@frozen
class _HubRequest(Request[Reply]):
    """This is the base of every request to the browser hub."""

    to = "tabs"
    # A backstop. The hub bounds each of its waits itself, so that it can say what it waited for.
    deadline = 55.0


@frozen
class GetTabSnapshot(_HubRequest[TabSnapshot]):
    """This request lists the tabs.

    If no browser is connected, the reply is empty or, with `wait`, a refusal after a bounded wait.
    Only the user is shown the tabs of hidden sites.
    """

    browser: str | None = None
    wait: bool = True
    asker: Author = "agent"


@frozen
class GetVaults(_HubRequest[VaultChoice]):
    """This request lists the vaults that the user can choose from."""


@frozen
class ChooseVault(_HubRequest[None]):
    """This request sets the vault that notes go to. No tool may send it."""

    vault: str


@frozen
class ShowTab(_HubRequest[None]):
    """This request brings a tab to the front. No tool may send it."""

    tab_id: int


@frozen
class HideSite(_HubRequest[None]):
    """This request hides a site from agents, or shows it again. No tool may send it."""

    site: str
    hidden: bool


@frozen
class ReadTab(_HubRequest[Page]):
    """This request reads a tab's page. `again` returns it as last read, so that offsets into it hold."""

    tab_id: int
    again: bool = False


@frozen
class LoadTabs(_HubRequest[Reasons]):
    """This request loads sleeping tabs."""

    tab_ids: tuple[int, ...]


@frozen
class ClipTab(_HubRequest[Clip]):
    """This request saves a tab as a note. The reply comes once the note is on disk.

    A page that the vault already has is saved only with `again`.
    """

    tab_id: int
    vault: str | None
    asker: Author = "agent"
    again: bool = False


@frozen
class CloseTabs(_HubRequest[CloseResult]):
    """This request closes tabs.

    Things may have changed since the asker looked. `only_safe` spares a tab that is no longer marked safe,
    `only_copies` the last copy of a page, and `spare_kept` a tab that anyone has marked keep.
    """

    tab_ids: tuple[int, ...]
    author: Author
    force: bool = False
    only_safe: bool = False
    only_copies: bool = False
    spare_kept: bool = False


@frozen
class UndoClose(_HubRequest[Restoration]):
    """This request reopens a batch. None means the latest batch that has not been undone."""

    batch: int | None


@frozen
class GetBatches(_HubRequest[tuple[ClosedBatch, ...]]):
    """This request lists the batches of closed tabs, newest first. Those in `whole` name all their tabs."""

    whole: tuple[int, ...] = ()


@frozen
class GroupTabs(_HubRequest[Reasons]):
    """This request puts tabs in a group. The reply holds the tabs that were left out."""

    tab_ids: tuple[int, ...]
    title: str


@frozen
class MarkTabs(_HubRequest[str]):
    """This request sets a verdict on tabs, or clears it with None. The reply is text for the agent."""

    tab_ids: tuple[int, ...]
    verdict: Verdict | None
    reason: str
    author: Author
