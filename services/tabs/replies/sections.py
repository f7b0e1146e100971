"""Arranges tabs for the web page: in sections, each with its full counts and its first few rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from elbowroom.protocol.messages.tabs import CloseTabs, Tab, TabMark, TabSnapshot
from elbowroom.protocol.views.tabs import CloseQuestion, TabBoard, TabBoardArguments, TabRow, TabSection
from elbowroom.services.tabs.actions.sparing import SparingRules
from elbowroom.services.tabs.addresses import address_of
from elbowroom.services.tabs.replies.listing import shown_title, shown_url
from elbowroom.services.tabs.replies.selection import (
    Duplicates,
    Filter,
    count_domains,
    find_duplicates,
    select,
)
from elbowroom.services.tabs.replies.wording import close_question, force_question

_FIRST_ROWS = 5
_VERDICT_ORDER = ("review", "safe", "keep")
_FLAGS = ("asleep", "clipped", "pinned", "active", "audible", "hidden")


class _Section(NamedTuple):
    key: str
    name: str
    tabs: Sequence[Tab]
    closable: Sequence[Tab]
    """The tabs that the section's own button asks to close."""


def render_board(snapshot: TabSnapshot, wanted: TabBoardArguments) -> TabBoard:
    """Returns the totals and the first sections. Only the expanded ones carry all their rows."""
    tabs = select(snapshot, Filter(wanted.query, reader="user"), "recent").tabs
    duplicates = find_duplicates(tabs)
    extras = [tab for found in duplicates for tab in found.extras]
    if wanted.by == "duplicate":
        sections = _by_page(duplicates)
    else:
        sections = _by_domain(tabs) if wanted.by == "domain" else _by_verdict(tabs)
    extra_ids = {tab.id for tab in extras}
    rules = SparingRules(snapshot.tabs)

    def split(asked: Sequence[Tab]) -> tuple[list[Tab], dict[str, int]]:
        """Returns the tabs that a button would close, and counts by cause those that it would spare."""
        spared = rules.spared(asked, CloseTabs((), "user", spare_kept=True))
        return [tab for tab in asked if tab.id not in spared], dict(Counter(spared.values()).most_common())

    def write(section: _Section) -> TabSection:
        shown = section.tabs if section.key in wanted.expanded else section.tabs[:_FIRST_ROWS]
        closable, spared = split(section.closable)
        return TabSection(
            key=section.key,
            name=section.name,
            count=len(section.tabs),
            verdicts=_count_verdicts(section.tabs),
            ids=[tab.id for tab in section.tabs],
            closable=[tab.id for tab in closable],
            spared=spared,
            closing=close_question(len(closable), spared),
            rows=[_row(tab, rules, extra=tab.id in extra_ids) for tab in shown],
        )

    safe, safe_spared = split([tab for tab in tabs if tab.mark and tab.mark.verdict == "safe"])
    extras, extras_spared = split(extras)
    return TabBoard(
        by=wanted.by,
        browsers=list(snapshot.browsers),
        caveats=list(snapshot.caveats),
        total=len(snapshot.tabs),
        matched=len(tabs),
        domains=len(count_domains(tabs)),
        verdicts=_count_verdicts(tabs),
        extras=[tab.id for tab in extras],
        extras_spared=extras_spared,
        extras_closing=close_question(len(extras), extras_spared),
        safe=[tab.id for tab in safe],
        safe_spared=safe_spared,
        safe_closing=close_question(len(safe), safe_spared, " marked safe"),
        safe_because=Counter(tab.mark.reason for tab in safe if tab.mark).most_common(),
        sections=[write(section) for section in sections[: wanted.limit]],
        more=max(0, len(sections) - wanted.limit),
    )


def _by_domain(tabs: Sequence[Tab]) -> list[_Section]:
    members = defaultdict(list)
    for tab in tabs:
        members[address_of(tab.url).domain].append(tab)
    return [_Section(domain, domain, members[domain], members[domain]) for domain, _ in count_domains(tabs)]


def _by_page(duplicates: Iterable[Duplicates]) -> list[_Section]:
    return [
        _Section(
            f"tab {one.keep.id}",
            shown_title(one.keep.title, one.keep.url, "user"),
            [one.keep, *one.extras],
            one.extras,
        )
        for one in duplicates
    ]


def _by_verdict(tabs: Iterable[Tab]) -> list[_Section]:
    """Returns a section for each distinct mark. Those that await the user's review come first."""
    members: dict[TabMark, list[Tab]] = defaultdict(list)
    for tab in tabs:
        if tab.mark:
            members[tab.mark].append(tab)
    marks = sorted(members, key=lambda mark: (_VERDICT_ORDER.index(mark.verdict), -len(members[mark])))
    return [
        _Section(
            f"{mark.verdict} {mark.author} {mark.reason}",
            mark.reason or "Marked by you",
            members[mark],
            [] if mark.verdict == "keep" else members[mark],
        )
        for mark in marks
    ]


def _count_verdicts(tabs: Iterable[Tab]) -> dict[str, int]:
    return dict(Counter(tab.mark.verdict for tab in tabs if tab.mark))


def _row(tab: Tab, rules: SparingRules, *, extra: bool) -> TabRow:
    return TabRow(
        id=tab.id,
        browser=tab.browser,
        title=shown_title(tab.title, tab.url, "user"),
        url=shown_url(tab.url, "user"),
        last_active=tab.last_active,
        flags=[flag for flag in _FLAGS if getattr(tab, flag)],
        hidden_site=tab.hidden_site,
        group=tab.group.title if tab.group else None,
        mark=tab.mark,
        extra=extra,
        closing=_question_before_forcing(tab, rules),
    )


def _question_before_forcing(tab: Tab, rules: SparingRules) -> CloseQuestion | None:
    cause = rules.spared([tab], CloseTabs((), "user")).get(tab.id)
    if cause is None or rules.spared([tab], CloseTabs((), "user", force=True)):
        return None
    return force_question(cause)
