"""Writes the reply of `cleanup_targets`, and the total that ends `overview`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from elbowroom.protocol.marks import mark_label
from elbowroom.protocol.text import clip, counted, escape
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.units import format_size
from elbowroom.services.cleanup.catalogue.rules import Managed
from elbowroom.services.cleanup.finding.findings import ManagedItem
from elbowroom.services.cleanup.finding.inspection import catalogue_of
from elbowroom.services.cleanup.judging.item import RETURNS, Item
from elbowroom.services.cleanup.judging.proof.claims import BRIEF
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey, columns, last_write, series_mark
from elbowroom.services.toolkit.budget import Budget, tally

# A reason of up to this many characters is clearer in its row than as a note.
_SHORT_REASON = 24


def summary(survey: Survey) -> Iterator[str]:
    yield from _catalogue_notes(survey)
    items, managed = survey.examiner.suggestions(), survey.examiner.managed()
    yield (
        _totals(survey, items)
        + _managed_total(managed)
        + (" See cleanup_targets." if items or managed else "")
    )


def listing(survey: Survey, folder: int, budget: Budget) -> str:
    examiner = survey.examiner
    examiner.check(folder, BRIEF)
    items, managed = examiner.suggestions(folder), examiner.managed(folder)
    opening = _totals(survey, items) if items else _no_targets(survey, folder)
    opening += _managed_total(managed)
    ranked: list[Item | ManagedItem] = [*items, *managed]
    ranked.sort(key=lambda each: (_must_stay(each), -each.freed))
    row = cache(lambda rank: _row(survey, ranked[rank]))

    def render(shown: int) -> str:
        lines = [tally(len(ranked), shown), opening]
        if shown:
            lines.append(f"Rows: bytes freed, path, kind, suggested verdict, last write. {DATA_NOTICE}")
            lines += _with_reasons([row(rank) for rank in range(shown)], list(map(_reasons, ranked[:shown])))
            lines += _costs(ranked[:shown])
        if rest := ranked[shown:]:
            freed = examiner.freed(each for each in rest if isinstance(each, Item) and not _must_stay(each))
            freed += sum(each.freed for each in rest if isinstance(each, ManagedItem))
            lines.append(
                f"{len(rest):,} more not shown, freeing {format_size(freed)}. "
                "Raise limit or token_budget, or narrow with path."
            )
        return "\n".join(lines)

    who = "The user removes them, with `elbowroom clean` or on the page; they need no mark."
    removable = survey.scan.local and any(not item.judgement.veto for item in items)
    notes = (
        *((who, examiner.usage.caveat or "") if removable else ()),
        "Elbowroom never removes what is managed: the user runs its command." if managed else "",
        _unchecked_note(items),
        *examiner.not_looked_at(folder),
        *_catalogue_notes(survey),
    )
    return budget.noting(*notes).fit(len(ranked), render)


def _must_stay(row: Item | ManagedItem) -> bool:
    return isinstance(row, Item) and row.verdict == "keep"


def _reasons(row: Item | ManagedItem) -> Sequence[str]:
    if isinstance(row, ManagedItem):
        return row.cautions
    return [row.judgement.veto] if row.judgement.veto else row.judgement.doubts


def _with_reasons(rows: Sequence[str], reasons: Sequence[Sequence[str]]) -> Iterator[str]:
    """Ends each row with its reasons. One that several rows share is a numbered note below them."""
    uses = Counter(reason for of_row in reasons for reason in of_row)
    shared = (reason for reason, count in uses.items() if count > 1 and len(reason) > _SHORT_REASON)
    notes = {reason: f"[{number}]" for number, reason in enumerate(shared, 1)}
    for row, of_row in zip(rows, reasons, strict=True):
        yield columns(row, " ".join(notes.get(reason, reason) for reason in of_row))
    yield from (f"{number} {reason}" for reason, number in notes.items())


def _unchecked_note(items: Sequence[Item]) -> str:
    waiting = sum(bool(item.facts.proof and item.facts.proof.pending) for item in items)
    if not waiting and not any(item.facts.links_pending for item in items):
        return ""
    what = counted(waiting, "target") if waiting else "Links from outside this scan"
    return f"Not checked yet, and so not safe yet: {what}. Checking goes on; call again."


def _costs(rows: Sequence[Item | ManagedItem]) -> Iterator[str]:
    """Yields the cost of removal once for each rule, however many rows it has."""
    found = filter(None, (each.facts.target if isinstance(each, Item) else each for each in rows))
    rules = {each.rule.id: each.rule for each in found}.values()
    for returns, heading in RETURNS.items():
        if group := [rule for rule in rules if rule.returns == returns]:
            yield f"{heading}:"
            for rule in group:
                in_rows = isinstance(rule, Managed) or "{name}" in rule.clean
                yield columns(
                    f"  {rule.id}: {rule.cost}", f"`{rule.clean}`" if rule.clean and not in_rows else None
                )


def _managed_total(items: Sequence[ManagedItem]) -> str:
    if not items:
        return ""
    freed = format_size(sum(item.freed for item in items))
    return f" Besides, owners' commands would free about {freed} in {counted(len(items), 'managed item')}."


def _catalogue_notes(survey: Survey) -> Iterator[str]:
    catalogue = catalogue_of(survey.scan)
    if catalogue.trouble:
        yield catalogue.trouble
    elif survey.scan.local and catalogue.edited > survey.scan.started:
        yield "The catalogue was edited after this scan. Rules that name small files need a rescan."


def _no_targets(survey: Survey, folder: int) -> str:
    if target := survey.examiner.findings.at(survey.tree, Place(folder)).target:
        shown = clip(escape(target.path), 200)
        return f"It is part of one target, {shown} ({target.label}). Give that as path."
    tree = survey.tree
    for item in survey.examiner.findings.managed:
        if item.folder < folder < tree.end[item.folder] and not (item.rule.files or item.rule.parts):
            shown = clip(escape(tree.path(item.folder)), 200)
            return f"It is part of one store, {shown} (managed:{item.rule.id}). Give that as path."
    return _totals(survey, ())


def _totals(survey: Survey, items: Sequence[Item]) -> str:
    examiner = survey.examiner
    removable = [item for item in items if not item.judgement.veto]
    if not items:
        return "Reclaimable: nothing, in known caches and build artifacts."
    if not removable:
        return f"Reclaimable: nothing. {counted(len(items), 'target')} found, all to keep."
    safe = [item for item in removable if item.verdict == "safe"]
    total = (
        f"Reclaimable: {examiner.amount(examiner.freed(removable))} in {counted(len(removable), 'target')}"
    )
    kept = f" {len(items) - len(removable):,} more to keep." if len(removable) < len(items) else ""
    if _unchecked_note(removable):
        return f"{total}: {format_size(examiner.freed(safe))} safe so far, and some not checked yet.{kept}"
    if not safe or len(safe) == len(removable):
        return f"{total}, all {'safe' if safe else 'to review'}.{kept}"
    return f"{total}: {format_size(examiner.freed(safe))} safe, the rest to review.{kept}"


def _row(survey: Survey, found: Item | ManagedItem) -> str:
    if isinstance(found, Item):
        return _target_row(survey, found)
    return columns(
        format_size(found.freed),
        survey.shown(Place(found.folder)),
        f"managed:{found.rule.id}",
        "review",
        found.name,
        f"`{found.command}`",
    )


def _target_row(survey: Survey, item: Item) -> str:
    (folder, file), target = item.place, item.facts.target
    assert target
    shared = survey.examiner.shared(item)
    project = target.project_written
    return columns(
        format_size(item.freed),
        survey.shown(item.place),
        target.label,
        item.verdict,
        survey.age(last_write(survey.tree, folder) if file is None else survey.tree.entry(file)["written"]),
        series_mark(len(survey.tree.members(item.place))),
        f"project:{survey.age(project)}" if project else None,
        f"{format_size(shared)} more is hard-linked elsewhere" if shared else None,
        f"{format_size(item.unfreed)} more is in shared blocks" if item.sharing_note else None,
        mark_label(item.facts.mark) if item.facts.mark else None,
        f"`{escape(target.command)}`" if target.command and not item.judgement.veto else None,
    )
