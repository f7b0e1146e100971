"""Reads an extension's listing. What it leaves out is unknown or false; what it adds is ignored."""

from elbowroom.protocol.messages.tabs import Tab, TabGroup
from elbowroom.protocol.text import valid_utf8
from elbowroom.protocol.wire import Json
from elbowroom.services.tabs.browsers.connection import UPDATE_EXTENSION, Browser, BrowserFailure
from elbowroom.services.tabs.browsers.suspenders import held_page
from elbowroom.services.tabs.privacy.hiding import HiddenSites


def read_listing(listing: Json, name: str, browser: Browser, hidden: HiddenSites) -> list[Tab]:
    """Returns the listing's tabs, each with id 0 until `tab_ids.identify` gives it one."""
    try:
        groups = {group["id"]: _group(group) for group in listing.get("groups", ())}
        records = {_number(record["key"]): record for record in listing["tabs"]}
        tabs = [
            Tab(
                id=0,
                browser=name,
                session=browser.session,
                key=key,
                window=_number(record["window"]),
                position=_number(record["index"]),
                url=(url := _text(record.get("url"))),
                title=(title := _text(record.get("title"))),
                last_active=_seconds(record.get("lastAccessed")),
                asleep=_is_unloaded(record) or bool(record.get("frozen")),
                frozen=bool(record.get("frozen")) and not _is_unloaded(record),
                pinned=bool(record.get("pinned")),
                active=bool(record.get("active")),
                audible=bool(record.get("audible")),
                hidden=bool(record.get("hidden")),
                in_current_window=record["window"] == listing.get("currentWindow"),
                reopenable=not record.get("urlCut"),
                container=_text(record.get("container")) or None,
                group=groups.get(record.get("group")),
                hidden_site=hidden.covering_tab(url, title),
            )
            for key, record in records.items()
        ]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise BrowserFailure(f"{name} sent a listing that cannot be read. {UPDATE_EXTENSION}") from None
    return [
        tab if tab.url.startswith(browser.reopens) else tab._replace(reopenable=False)
        for tab in map(_unwrapped, tabs)
    ]


def _unwrapped(tab: Tab) -> Tab:
    """Returns a suspended tab as the page that it holds, asleep, and any other tab as it is."""
    if (held := held_page(tab.url)) is None:
        return tab
    title = held.title or ("" if held_page(tab.title) else tab.title)
    return tab._replace(url=held.url, title=title, wrapper=tab.url, asleep=True, frozen=False)


def _group(record: Json) -> TabGroup:
    title, color = _text(record.get("title")), _text(record.get("color"))
    return TabGroup(_number(record["id"]), title, color, bool(record.get("collapsed")))


def _number(value: object) -> int:
    """Returns an id or an index. JavaScript counts no higher, and SQLite would fail on a much larger one."""
    if type(value) is not int or abs(value) > 2**53:
        raise ValueError
    return value


def _is_unloaded(record: Json) -> bool:
    return bool(record.get("discarded")) or record.get("status") == "unloaded"


def _text(value: object) -> str:
    return valid_utf8(value) if isinstance(value, str) else ""


def _seconds(milliseconds: object) -> float | None:
    """Converts a browser's timestamp to seconds. Browsers give 0 or less for unknown, which becomes None."""
    if isinstance(milliseconds, int | float) and 1000 <= milliseconds <= 2**53:
        return milliseconds / 1000
    return None
