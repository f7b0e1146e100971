"""The tab tools, as agents see them."""

from typing import Literal

from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.fields import argument
from elbowroom.protocol.messages import tabs
from elbowroom.protocol.text import clip, one_line
from elbowroom.protocol.units import Duration
from elbowroom.services.runtime.compute import compute
from elbowroom.services.tabs.actions.arranging import MAX_LOADS
from elbowroom.services.tabs.notes.reading import show_page
from elbowroom.services.tabs.replies.listing import list_domains, list_duplicates, list_rows
from elbowroom.services.tabs.replies.results import (
    by_reason,
    describe_clip,
    describe_close,
    describe_restoration,
)
from elbowroom.services.tabs.replies.selection import Filter, Order, select
from elbowroom.services.toolkit.budget import Budget, budget_argument
from elbowroom.services.toolkit.tool import Call, Effect, tool

_DEFAULT_TOKENS = 8000
_GROUP_TITLE_LENGTH = 100


@frozen
class TabListArguments:
    query: str = argument("Words that must all occur in the title or URL. Any case; not a regex.", "")
    group_by: Literal["domain", "duplicate"] | None = argument("", None, name="groupBy")
    sort: Order = argument("", "recent")
    limit: int | None = argument("Default 200, or 50 grouped; max 2000.", None, minimum=1)
    offset: int = argument("", 0, minimum=0)
    older_than: Duration | None = argument("Unused for this long: 30d, 6mo.", None, name="olderThan")
    scope: Literal["all", "current-window"] = argument("", "all")
    include_hidden: bool = argument("Default true.", True, name="includeHidden")
    browser: str | None = argument("Its name in a listing. Default all.", None)
    token_budget: int | None = budget_argument(_DEFAULT_TOKENS)


@tool("tabs")
async def tabs_list(arguments: TabListArguments, call: Call) -> str:
    """List the open tabs of every connected browser, waking none. Start with groupBy, then use query."""
    budget = Budget.of_rows(
        arguments.token_budget,
        arguments.limit,
        default_rows=50 if arguments.group_by else 200,
        max_rows=2000,
        default=_DEFAULT_TOKENS,
    )
    snapshot = await call.mesh.ask(tabs.GetTabSnapshot(arguments.browser or None))
    return await compute(render_listing, snapshot, arguments, budget)


def render_listing(snapshot: tabs.TabSnapshot, arguments: TabListArguments, budget: Budget) -> str:
    """Selects tabs from a snapshot, and writes them in the form that `arguments` ask for."""
    current_window = arguments.scope == "current-window"
    wanted = Filter(arguments.query, arguments.older_than, current_window, arguments.include_hidden)
    selection = select(snapshot, wanted, arguments.sort)
    budget = budget.noting(*selection.caveats)
    if arguments.group_by == "domain":
        return list_domains(snapshot, selection.tabs, arguments.offset, budget)
    if arguments.group_by == "duplicate":
        return list_duplicates(selection.tabs, arguments.offset, budget)
    return list_rows(snapshot, selection.tabs, arguments.offset, budget, windows=arguments.sort == "window")


@frozen
class ReadArguments:
    tab_id: int = argument(name="tabId")
    offset: int = argument("Where the last reply stopped.", 0, minimum=0)
    token_budget: int | None = budget_argument(_DEFAULT_TOKENS)


@tool("tabs")
async def tab_read(arguments: ReadArguments, call: Call) -> str:
    """Read a tab's main content as Markdown. A tab that is asleep needs tabs_load first."""
    budget = Budget.of(arguments.token_budget, _DEFAULT_TOKENS)
    page = await call.mesh.ask(tabs.ReadTab(arguments.tab_id, again=arguments.offset > 0))
    return await compute(show_page, page, arguments.offset, budget)


@frozen
class LoadArguments:
    tab_ids: tuple[int, ...] = argument(f"At most {MAX_LOADS}.", name="tabIds")


@tool("tabs", Effect.CHANGES)
async def tabs_load(arguments: LoadArguments, call: Call) -> str:
    """Wake sleeping tabs so that they can be read, if the user has allowed that."""
    return "\n".join(by_reason(await call.mesh.ask(tabs.LoadTabs(arguments.tab_ids))))


@frozen
class ClipArguments:
    tab_id: int = argument(name="tabId")
    vault: str | None = argument("An Obsidian vault's name. Default: the configured one.", None)
    close: bool = argument("Then close it, if the user agreed.", False)
    again: bool = argument("Even if flagged clipped.", False)


@tool("tabs", Effect.REMOVES)
async def tab_clip(arguments: ClipArguments, call: Call) -> str:
    """Save a tab's whole page as a Markdown note in the user's vault. No need to read it first."""
    note = await call.mesh.ask(tabs.ClipTab(arguments.tab_id, arguments.vault, again=arguments.again))
    saved = describe_clip(note)
    if note.shortfall:
        stays = " The tab stays open." if arguments.close else ""
        return saved + stays + ("" if note.is_new else " Pass again to save a new note.")
    if not arguments.close:
        return saved
    try:
        result = await call.mesh.ask(tabs.CloseTabs((arguments.tab_id,), "agent"))
    except Refusal as refusal:
        return f"{saved}\nThe tab was not closed. {refusal}"
    return f"{saved}\n{describe_close(result)}"


@frozen
class CloseArguments:
    tab_ids: tuple[int, ...] = argument(name="tabIds")
    force: bool = argument("Also close pinned, audible and active tabs, and a window's last.", False)


@tool("tabs", Effect.REMOVES)
async def tabs_close(arguments: CloseArguments, call: Call) -> str:
    """Close any number of tabs. Get the user's agreement first: undo_close does not bring back form text."""
    return describe_close(await call.mesh.ask(tabs.CloseTabs(arguments.tab_ids, "agent", arguments.force)))


@frozen
class UndoArguments:
    batch: int | None = argument("Default: the latest.", None, name="batchId")


@tool("tabs", Effect.CHANGES)
async def undo_close(arguments: UndoArguments, call: Call) -> str:
    """Reopen a batch closed in the last 30 days. Its tabs come back in place, asleep, under new ids."""
    return describe_restoration(await call.mesh.ask(tabs.UndoClose(arguments.batch)))


@frozen
class GroupArguments:
    tab_ids: tuple[int, ...] = argument(name="tabIds")
    title: str = argument()


@tool("tabs", Effect.CHANGES)
async def tabs_group(arguments: GroupArguments, call: Call) -> str:
    """File tabs into the tab group of this title in their window, making it if need be."""
    title = clip(one_line(arguments.title), _GROUP_TITLE_LENGTH)
    if not title:
        raise Refusal("title: a group needs a name.")
    left_out = await call.mesh.ask(tabs.GroupTabs(arguments.tab_ids, title))
    grouped = len(set(arguments.tab_ids)) - len(left_out)
    return "\n".join([f"grouped: {grouped}, not grouped: {len(left_out)}", *by_reason(left_out)])


TAB_TOOLS = (tabs_list, tab_read, tabs_load, tab_clip, tabs_close, undo_close, tabs_group)
