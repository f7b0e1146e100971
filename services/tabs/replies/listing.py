"""Writes a selection of tabs for an agent: as rows, as counts by domain, or as sets of duplicates."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from elbowroom.protocol.messages.tabs import Tab, TabGroup, TabSnapshot
from elbowroom.protocol.messages.verdicts import Author
from elbowroom.protocol.text import clip, one_line
from elbowroom.protocol.units import format_age
from elbowroom.services.tabs.addresses import address_of
from elbowroom.services.tabs.privacy.masking import mask_address, mask_title
from elbowroom.services.tabs.replies.selection import count_domains, find_duplicates
from elbowroom.services.toolkit.budget import Budget

T = TypeVar("T")

_TITLE_LENGTH = 120
_REASON_LENGTH = 120
_GROUP_LENGTH = 30

# No single row may be too big for a page, or paging could never pass it.
_URL_LENGTH = 500
_EXTRAS_PER_ROW = 200


def list_rows(
    snapshot: TabSnapshot, tabs: Sequence[Tab], offset: int, budget: Budget, *, windows: bool
) -> str:
    """Writes one row for each tab from `offset` on. With `windows`, each row is flagged with its window."""
    style = _RowStyle(snapshot, tabs[offset : offset + budget.rows], windows=windows)
    return _paged(f"matched: {len(tabs)}", style.legend, tabs, style.row, offset, budget)


def list_domains(snapshot: TabSnapshot, tabs: Sequence[Tab], offset: int, budget: Budget) -> str:
    """Writes each domain's number of tabs, how many are asleep, and the newest one's age. Largest first."""
    members = defaultdict(list)
    for tab in tabs:
        members[address_of(tab.url).domain].append(tab)
    domains = count_domains(tabs)
    totals = f"matched: {len(tabs)}, domains: {len(domains)}"

    def row(entry: tuple[str, int]) -> str:
        domain, count = entry
        asleep = sum(tab.asleep for tab in members[domain])
        newest = _age(snapshot.taken_at, max(tab.last_active or 0 for tab in members[domain]))
        shown = mask_address(f"https://{domain}").removeprefix("https://")
        return f"{count} {clip(one_line(shown), _URL_LENGTH)} {asleep} asleep {newest}"

    def size_of_rest(shown: int) -> str:
        return f" ({sum(count for _, count in domains[offset + shown :])} tabs)"

    return _paged(totals, "", domains, row, offset, budget, size_of_rest)


def list_duplicates(tabs: Sequence[Tab], offset: int, budget: Budget) -> str:
    """Writes one row for each set of duplicates: the tab to keep, and the ids of the extra copies."""
    sets = find_duplicates(tabs)
    totals = f"matched: {len(tabs)}, sets: {len(sets)}, extra copies: {sum(len(one.extras) for one in sets)}"

    def row(index: int) -> str:
        keep, extras = sets[index].keep, sets[index].extras
        ids = ",".join(str(tab.id) for tab in extras[:_EXTRAS_PER_ROW])
        more = f" and {len(extras) - _EXTRAS_PER_ROW} more" if len(extras) > _EXTRAS_PER_ROW else ""
        return (
            f"keep {keep.id}  extra {ids}{more}  {shown_title(keep.title, keep.url)}  {shown_url(keep.url)}"
        )

    return _paged(totals, "", range(len(sets)), row, offset, budget)


def shown_title(title: str, url: str = "", reader: Author = "agent") -> str:
    """Returns a title as one short line, without the secrets of the page's address or of any other."""
    return clip(one_line(mask_title(title, url, reader)), _TITLE_LENGTH) or "(untitled)"


def shown_url(url: str, reader: Author = "agent") -> str:
    """Returns an address as one short line, without secrets or tracking."""
    clean = address_of(mask_address(url, reader)).clean
    return clip(one_line(clean), _URL_LENGTH) or "(no URL)"


def _age(now: float, last_active: float | None) -> str:
    return format_age(now - last_active) if last_active else "unknown"


def _group_name(group: TabGroup, url: str) -> str:
    return clip(one_line(mask_title(group.title, url)), _GROUP_LENGTH) or group.color


def _paged(
    totals: str,
    legend: str,
    entries: Sequence[T],
    row: Callable[[T], str],
    offset: int,
    budget: Budget,
    size_of_rest: Callable[[int], str] = lambda shown: "",
) -> str:
    """Writes as many entries from `offset` as fit the budget, and says how to get the rest."""
    available = max(0, len(entries) - offset)
    row_at = cache(lambda index: row(entries[offset + index]))

    def render(shown: int) -> str:
        start = f", offset: {offset}" if offset else ""
        lines = [f"{totals}{start}, shown: {shown}, truncated: {str(shown < len(entries)).lower()}"]
        if shown and legend:
            lines.append(legend)
        lines += map(row_at, range(shown))
        if shown < available:
            remedy = f"pass offset={offset + shown}, or narrow with query" if shown else "raise token_budget"
            lines.append(f"[{available - shown} more{size_of_rest(shown)}: {remedy}]")
        return "\n".join(lines)

    return budget.fit(available, render)


class _RowStyle:
    """Formats the rows of one reply. The legend says what most rows share, and a row only how it differs."""

    def __init__(self, snapshot: TabSnapshot, page: Sequence[Tab], *, windows: bool) -> None:
        self._now = snapshot.taken_at
        self._mostly_asleep = 2 * sum(tab.asleep for tab in page) > len(page)
        browsers = Counter(tab.browser for tab in page)
        self._usual_browser = browsers.most_common(1)[0][0] if page else ""
        places = sorted({(tab.browser, tab.window) for tab in snapshot.tabs}) if windows else []
        self._windows = {place: number for number, place in enumerate(places, 1) if len(places) > 1}

        self._first_with_reason = {tab.mark.reason: tab.id for tab in reversed(page) if tab.mark}

        shared = f"All in {self._usual_browser}" + (" unless flagged @other" if len(browsers) > 1 else "")
        if self._mostly_asleep:
            shared += "; asleep" + ("" if all(tab.asleep for tab in page) else " unless flagged awake")
        self.legend = f"id, time since last use, flags, title, URL. {shared}."

    def row(self, tab: Tab) -> str:
        age = _age(self._now, tab.last_active)
        columns = (str(tab.id), age, self._flags(tab), shown_title(tab.title, tab.url), shown_url(tab.url))
        return "  ".join(filter(None, (*columns, self._reason(tab))))

    def _reason(self, tab: Tab) -> str:
        if not (tab.mark and tab.mark.reason):
            return ""
        first = self._first_with_reason[tab.mark.reason]
        return f"# {clip(tab.mark.reason, _REASON_LENGTH)}" if first == tab.id else f"# as {first}"

    def _flags(self, tab: Tab) -> str:
        flags = (
            self._windows and f"w{self._windows[tab.browser, tab.window]}",
            tab.browser != self._usual_browser and f"@{tab.browser}",
            tab.asleep != self._mostly_asleep and ("asleep" if tab.asleep else "awake"),
            tab.clipped and "clipped",
            tab.pinned and "pinned",
            tab.active and "active",
            tab.audible and "audible",
            tab.hidden and "hidden",
            tab.container and one_line(tab.container).removeprefix("firefox-"),
            tab.mark and tab.mark.verdict + ("(user)" if tab.mark.author == "user" else ""),
            tab.group and f"group:{_group_name(tab.group, tab.url)}",
        )
        return ",".join(flag for flag in flags if isinstance(flag, str))
