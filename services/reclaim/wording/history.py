"""Words the earlier batches: what went and why, what was spared and why, and where each item is now."""

import re
from collections.abc import Container, Sequence

from elbowroom.protocol.text import counted, first_few
from elbowroom.protocol.views.removal import PastBatch, PastLine
from elbowroom.services.reclaim.journal import JournalEntry, Spared
from elbowroom.services.reclaim.wording.lines import amount, by_series, shown

_STATUSES = {
    "begun": "Being removed.",
    "trashed": "Moved to the Trash, and no longer there.",
    "deleted": "Deleted permanently.",
    "restored": "Restored.",
    "emptied": "Deleted for good from the Trash.",
    "interrupted": "Interrupted.",
    "failed": "Failed.",
}
_UNFINISHED = ("begun", "interrupted", "failed")
_COPIES_NAMED = 2
_KINDS = {
    "cache": "a cache or build output",
    "leftover": "a leftover file",
    "repository": "having no work of its own",
}
_LABEL = re.compile(rf"(?P<kind>{'|'.join(_KINDS)}):(?P<rule>\S+)")


def past_batch(
    root: str,
    entries: Sequence[JournalEntry],
    spared: Sequence[Spared],
    freed: int | None,
    in_trash: Container[int],
) -> PastBatch:
    """Words one batch. `freed` is the joint size of these entries, if that is known."""
    lines = [
        PastLine(
            each.path,
            shown(root, each.path),
            "spared",
            (each.detail,),
            True,
            bytes=each.bytes,
            status="Not touched.",
            ids=(),
        )
        for each in spared
    ]
    groups = by_series(entries, lambda each: (each.outcome, each.reason, each.detail, each.id in in_trash))
    lines += (_line(root, path, members, members[0].id in in_trash) for path, members in groups)
    went = [entry.bytes for entry in entries if entry.outcome not in _UNFINISHED]
    parts = []
    if went and freed is None:  # Hard links may make the items free more together than their sum.
        parts.append(amount(len(went), sum(went)).replace(")", " or more)" if len(went) > 1 else ")"))
    elif went:
        parts.append(amount(len(went), freed or 0))
    if unfinished := len(entries) - len(went):
        parts.append(f"{counted(unfinished, 'item')} unfinished")
    if spared:
        parts.append(f"{counted(len(spared), 'item')} spared")
    first = entries[0] if entries else spared[0]
    return PastBatch(first.batch, first.time, ", ".join(parts), lines)


def _line(root: str, path: str, members: list[JournalEntry], in_trash: bool) -> PastLine:
    first = members[0]
    return PastLine(
        path=path,
        shown=shown(root, path, len(members)),
        label=first.outcome,
        remarks=tuple(filter(None, (_ground(first), _copies(root, first), first.detail))),
        stays=first.outcome in _UNFINISHED,
        count=len(members),
        bytes=sum(member.bytes for member in members),
        status="In the Trash." if in_trash and first.outcome == "trashed" else _STATUSES[first.outcome],
        ids=tuple(member.id for member in members) if in_trash else (),
    )


def _ground(entry: JournalEntry) -> str | None:
    """Says why an item went. The journal has a mark's reason, or the label of the rule that listed it."""
    if entry.reason == "duplicate":
        return None if entry.survivors else "Listed as a copy."
    if label := _LABEL.fullmatch(entry.reason):
        return f"Listed as {_KINDS[label['kind']]} ({label['rule'].replace('-', ' ')})."
    return entry.reason


def _copies(root: str, entry: JournalEntry) -> str | None:
    if not entry.survivors:
        return None
    copies = first_few(
        [shown(root, each.copy) for each in entry.survivors[:_COPIES_NAMED]], len(entry.survivors)
    )
    whole = entry.survivors[0].part == entry.path
    return f"It went as a copy of {copies}." if whole else f"Parts of it went as copies of {copies}."
