"""Loads, shows, groups and marks tabs. None of these loses anything, so none is journalled."""

import time
from collections import defaultdict
from collections.abc import Iterator

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.tabs import GroupTabs, LoadTabs, MarkTabs, Reasons, Tab, TabMark
from elbowroom.protocol.messages.verdicts import Author
from elbowroom.protocol.text import counted
from elbowroom.services.tabs.browsers.connection import BrowserFailure
from elbowroom.services.tabs.browsers.inventory import Inventory, by_session
from elbowroom.services.tabs.privacy.hiding import HIDDEN
from elbowroom.services.tabs.replies.results import by_reason
from elbowroom.services.tabs.store import tab_ids

# Each page that loads takes memory and bandwidth from the user, who is using this browser.
LOADS_AT_ONCE = 4
MAX_LOADS = 20

_LOAD_STATUSES = {
    "loaded": "loaded",
    "loading": "still loading; tab_read shows what has arrived",
    "forbidden": (
        "not loaded: the user has not allowed it. They can, in the extension's options or with "
        "`elbowroom extension DIR --allow-load`"
    ),
}


async def load_tabs(inventory: Inventory, request: LoadTabs) -> Reasons:
    """Wakes sleeping tabs, a few at a time in each browser, and returns a status for every id."""
    if len(set(request.tab_ids)) > MAX_LOADS:
        raise Refusal(f"tabIds: at most {MAX_LOADS} tabs can be loaded in one call.")
    resolution = await inventory.resolve(request.tab_ids)
    statuses = {tab.id: "already awake" for tab in resolution.found}
    asleep = [tab for tab in resolution.found if tab.asleep]
    deadline = anyio.current_time() + inventory.timeouts.work

    async def load_from(queue: Iterator[Tab]) -> None:
        for tab in queue:
            statuses[tab.id] = await _load(inventory, tab, deadline - anyio.current_time())

    async with anyio.create_task_group() as tasks:
        for queue in map(iter, by_session(asleep).values()):
            for _ in range(LOADS_AT_ONCE):
                tasks.start_soon(load_from, queue)

    sessions = {tab.session for tab in asleep}
    listings = await inventory.list_tabs(inventory.registry.of_sessions(sessions))
    open_now = listings.by_key()
    for tab in asleep:
        successor = open_now.get((tab.session, tab.key), tab)
        if successor.hidden_site:
            statuses[tab.id] += f"; it redirected, and is now {HIDDEN}"
        elif successor.id != tab.id:
            statuses[tab.id] += f"; it redirected, and is now tab {successor.id}"
    return {**statuses, **resolution.missing}


async def wake_to_read(inventory: Inventory, tab: Tab, asker: Author) -> Tab:
    """Returns a sleeping tab once it is awake on the same page, and otherwise refuses."""
    if tab.frozen and tab.group:  # The extension thaws a group in order to read.
        return tab
    status = await _load(inventory, tab, inventory.timeouts.work)
    if status == _LOAD_STATUSES["forbidden"] and asker == "user":
        raise Refusal("The tab is asleep. Open it first, or allow waking tabs in the extension's options.")
    if status not in (_LOAD_STATUSES["loaded"], _LOAD_STATUSES["loading"]):
        raise Refusal(f"Tab {tab.id} is asleep, and {status}.")
    (awake,) = (await inventory.resolve([tab.id], asker)).found
    return awake


async def show_tab(inventory: Inventory, tab_id: int) -> None:
    (tab,) = (await inventory.resolve([tab_id], "user")).found
    await inventory.registry.connection(tab.session).call("show", key=tab.key)


async def _load(inventory: Inventory, tab: Tab, seconds: float) -> str:
    if seconds <= 0:
        return "not started in time; call again"
    try:
        connection = inventory.registry.connection(tab.session)
        if tab.wrapper:
            reply = await connection.call("unsuspend", seconds, key=tab.key, wrapper=tab.wrapper, url=tab.url)
        else:
            reply = await connection.call("load", seconds, key=tab.key)
    except BrowserFailure as failure:
        return f"failed: {failure}"
    return _LOAD_STATUSES.get(str(reply.get("status")), _LOAD_STATUSES["loading"])


async def group_tabs(inventory: Inventory, request: GroupTabs) -> Reasons:
    """Puts tabs in the group of a title, and returns why any were left out.

    A group cannot span windows, so each window gets its own.
    """
    resolution = await inventory.resolve(request.tab_ids)
    left_out = dict(resolution.missing)
    windows = defaultdict(list)
    for tab in resolution.found:
        if tab.pinned:
            left_out[tab.id] = "pinned, and grouping would unpin it"
        else:
            windows[tab.session, tab.window].append(tab)

    async def group(session: str, window: int) -> None:
        tabs = windows[session, window]
        try:
            connection = inventory.registry.connection(session)
            await connection.call("group", keys=[tab.key for tab in tabs], window=window, title=request.title)
        except BrowserFailure as failure:
            left_out.update((tab.id, str(failure)) for tab in tabs)

    async with anyio.create_task_group() as tasks:
        for session, window in windows:
            tasks.start_soon(group, session, window)
    return left_out


async def mark_tabs(inventory: Inventory, request: MarkTabs) -> str:
    """Sets or clears a verdict on tabs, and returns the reply. An agent cannot change the user's."""
    resolution = await inventory.resolve(request.tab_ids, request.author)
    ids = [tab.id for tab in resolution.found]
    mark = TabMark(request.verdict, request.reason, request.author) if request.verdict else None
    protected = await inventory.database.run(
        tab_ids.set_marks, ids, mark, time.time(), by_user=request.author == "user"
    )
    left_out = {**resolution.missing, **dict.fromkeys(sorted(protected), "the user's own mark stands")}
    if len(protected) == len(ids):
        raise Refusal("\n".join(by_reason(left_out)))
    done = counted(len(ids) - len(protected), "tab")
    return "\n".join(
        [f"Marked {done} {request.verdict}." if mark else f"Cleared {done}.", *by_reason(left_out)]
    )
