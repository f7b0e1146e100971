"""Words what a batch did to each item and to the free space, or what a dry run found that it would do."""

from collections.abc import Sequence

from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.units import format_size
from elbowroom.protocol.views.removal import FreeSpace, Line, Method, RemovalOutcome, Statement, TrashOutcome
from elbowroom.services.reclaim.wording.lines import TRASH_NOTE, amount, by_series, shown

_NEEDLESS = "skipped"


def removal_report(
    root: str, outcomes: Sequence[RemovalOutcome], method: Method, freed: str, space: Sequence[FreeSpace]
) -> Statement:
    """Words what a batch removed. `freed` is a phrase for the items that went, with their joint size."""
    lines = [_line(root, each.path, each, each.gone) for each in outcomes]
    if not any(each.gone for each in outcomes):
        return _statement("Nothing was removed.", [], lines, "stayed", "had gone already")
    if method == "trash":  # A rename frees nothing, so the free space would show only other programs' writes.
        headline, notes = f"Moved {freed} to the Trash.", [TRASH_NOTE]
    else:
        headline, notes = f"Deleted {freed}.", list(map(_space, space))
    return _statement(headline, notes, lines, "stayed", "had gone already")


def restore_report(root: str, outcomes: Sequence[TrashOutcome], dry_run: bool) -> Statement:
    count = sum(each.done for each in outcomes)
    items, lines = counted(count, "item"), _trash_lines(root, outcomes, dry_run)
    if dry_run:
        return _question(root, f"Put back {items}?", "Nothing is overwritten.", "Restore", lines)
    headline = f"Restored {items}." if count else "Nothing was restored."
    return _statement(headline, [], lines, "could not be restored", "had been restored already")


def emptying_report(
    root: str, outcomes: Sequence[TrashOutcome], dry_run: bool, space: Sequence[FreeSpace]
) -> Statement:
    sizes = [each.bytes for each in outcomes if each.done]
    items, lines = amount(len(sizes), sum(sizes)), _trash_lines(root, outcomes, dry_run)
    if dry_run:
        note = "This cannot be undone. Nothing else in the Trash is touched."
        return _question(root, f"Delete {items} for good?", note, "Delete for good", lines)
    headline = f"Deleted {items} from the Trash." if sizes else "Nothing was deleted."
    return _statement(
        headline, list(map(_space, space)), lines, "could not be deleted", "had been deleted already"
    )


def _trash_lines(root: str, outcomes: Sequence[TrashOutcome], dry_run: bool) -> list[Line]:
    lines = []
    for path, members in by_series(outcomes, lambda each: (each.outcome, each.detail)):
        first, count = members[0], len(members)
        if dry_run and first.done:
            size = format_size(sum(each.bytes for each in members))
            lines.append(Line(path, shown(root, path, count), size, count=count))
        else:
            lines.append(_line(root, path, first, first.done, count))
    return lines


def _line(root: str, path: str, outcome: RemovalOutcome | TrashOutcome, done: bool, count: int = 1) -> Line:
    label = _NEEDLESS if outcome.needless else outcome.outcome
    remarks = (outcome.detail,) if outcome.detail else ()
    return Line(path, shown(root, path, count), label, remarks, not (done or outcome.needless), count)


def _question(root: str, question: str, note: str, action: str, lines: list[Line]) -> Statement:
    if not lines:
        return Statement(f"The Trash holds nothing that Elbowroom moved there from {escape(root)}.", [], [])
    lines = sorted(lines, key=lambda line: not line.stays)
    if all(line.stays or line.label == _NEEDLESS for line in lines):
        return Statement("Nothing can be done.", [], lines)
    return Statement(question, [note], lines, action)


def _statement(
    headline: str, notes: list[str], lines: list[Line], not_done: str, done_already: str
) -> Statement:
    """Adds to the headline how many items the batch did not act on."""
    if stayed := sum(line.count for line in lines if line.stays):
        headline += f" {counted(stayed, 'item')} {not_done}."
    if needless := sum(line.count for line in lines if line.label == _NEEDLESS):
        headline += f" {counted(needless, 'item')} {done_already}."
    return Statement(headline, notes, sorted(lines, key=lambda line: not line.stays))


def _space(space: FreeSpace) -> str:
    before, after = space.before, space.after
    change = f"{format_size(abs(after - before))} {'more' if after > before else 'less'}"
    change = change if after != before else "no change"
    figures = f"{format_size(before)} before, {format_size(after)} after ({change})"
    return f"Free space on {escape(space.volume)}, as measured: {figures}."
