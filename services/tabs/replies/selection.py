"""Filters and sorts tabs. Filters see titles and URLs masked but whole; listing.py trims them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal
from urllib.parse import unquote

from attrs import frozen

from elbowroom.protocol.messages.tabs import Tab, TabSnapshot
from elbowroom.protocol.messages.verdicts import Author
from elbowroom.protocol.text import counted
from elbowroom.services.tabs.addresses import address_of, page_key
from elbowroom.services.tabs.privacy.masking import mask_address, mask_title

Order = Literal["recent", "oldest", "window"]


@frozen
class Filter:
    """The conditions that a tab must meet to be listed. `older_than` is in seconds."""

    query: str = ""
    older_than: int | None = None
    current_window: bool = False
    include_hidden: bool = True
    reader: Author = "agent"


@frozen
class TabSelection:
    """The tabs that passed a filter, in order, with sentences on what could not be counted."""

    tabs: Sequence[Tab]
    caveats: Sequence[str]


@frozen
class Duplicates:
    """The open copies of one page: the one to keep, and the others."""

    keep: Tab
    extras: Sequence[Tab]


def select(snapshot: TabSnapshot, wanted: Filter, order: Order) -> TabSelection:
    terms = _fold(wanted.query).split()
    tabs = [
        tab
        for tab in snapshot.tabs
        if (tab.in_current_window or not wanted.current_window)
        and (wanted.include_hidden or not tab.hidden)
        and (not terms or _matches(tab, terms, wanted.reader))
    ]
    caveats = list(snapshot.caveats)
    if wanted.older_than is not None:
        if unknown := sum(tab.last_active is None for tab in tabs):
            caveats.append(f"olderThan left out {counted(unknown, 'tab')} of unknown age.")
        cutoff = snapshot.taken_at - wanted.older_than
        tabs = [tab for tab in tabs if tab.last_active is not None and tab.last_active <= cutoff]
    return TabSelection(_sorted(tabs, order), caveats)


def count_domains(tabs: Iterable[Tab]) -> list[tuple[str, int]]:
    """Returns each domain with its number of tabs, largest first."""
    counts = Counter(address_of(tab.url).domain for tab in tabs)
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))


def find_duplicates(tabs: Iterable[Tab]) -> list[Duplicates]:
    """Returns the sets of tabs that show the same page, largest first.

    Another container or profile is another login, so its copy is not a duplicate.
    """
    copies = defaultdict(list)
    for tab in tabs:
        if tab.url:
            copies[copy_key(tab)].append(tab)
    ranked = [sorted(tabs, key=keep_priority, reverse=True) for tabs in copies.values() if len(tabs) > 1]
    sets = [Duplicates(keep, sorted(extras, key=lambda tab: tab.id)) for keep, *extras in ranked]
    return sorted(sets, key=lambda found: (-len(found.extras), found.keep.id))


def copy_key(tab: Tab) -> tuple[str, str, str | None]:
    """Returns what a tab shares with its duplicates, and with no other tab."""
    return page_key(tab.url), tab.browser, tab.container


def keep_priority(tab: Tab) -> tuple[float, ...]:
    """Returns a sort key that is greatest for the copy that should stay open."""
    verdict = tab.mark.verdict if tab.mark else None
    in_use = (tab.pinned, tab.active, tab.audible)
    return verdict == "keep", *in_use, verdict != "safe", tab.last_active or 0, -tab.id


def _matches(tab: Tab, terms: Sequence[str], reader: Author) -> bool:
    # Secrets are masked first, or a query could guess one a letter at a time.
    url = mask_address(tab.url, reader)
    clean = address_of(url).clean
    shown = _fold(f"{mask_title(tab.title, tab.url, reader)} {clean} {unquote(clean)}")
    # An address may be pasted as the browser has it. A plain word must not match tracking that nobody sees.
    return all(
        term in shown or (not term.isalnum() and term in _fold(f"{url} {unquote(url)}")) for term in terms
    )


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _sorted(tabs: Iterable[Tab], order: Order) -> list[Tab]:
    in_place = sorted(tabs, key=lambda tab: (tab.browser, tab.window, tab.position))
    if order == "window":
        return in_place
    sign = -1 if order == "recent" else 1
    return sorted(in_place, key=lambda tab: (tab.last_active is None, sign * (tab.last_active or 0)))
