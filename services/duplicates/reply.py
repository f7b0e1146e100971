"""Writes the reply of the `duplicates` tool."""

from functools import cache

from elbowroom.protocol.marks import mark_label
from elbowroom.protocol.messages.duplicates import Copy, SearchResult
from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.protocol.units import MINUTE, format_age, format_size
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey, columns
from elbowroom.services.duplicates.remaining import remaining
from elbowroom.services.duplicates.standing import Standings
from elbowroom.services.duplicates.wording import describe_set, omissions
from elbowroom.services.toolkit.budget import Budget, tally

# A set lists one copy for each so many tokens of the budget, so that no set crowds out the rest.
_TOKENS_PER_COPY = 400
_FEWEST_COPIES = 3


def duplicates_report(
    survey: Survey, folder: int, min_size: int, result: SearchResult, budget: Budget
) -> str:
    """Returns the sets that fit the budget, with the total of all and what was not looked at."""
    is_outdated = survey.scan.changed > result.started
    sets, amount = remaining(result.sets, survey.tree) if is_outdated else result.sets, survey.examiner.amount
    standings = Standings(survey.scan)
    most_copies = max(_FEWEST_COPIES, budget.tokens // _TOKENS_PER_COPY)
    about = (
        f"Identical copies from {format_size(min_size)} within {survey.heading(folder)} waste "
        f"{amount(sum(found.wasted for found in sets))}. Hard links waste nothing. "
        f"Likely original first; removal always leaves one. {DATA_NOTICE}"
    )

    @cache
    def row(rank: int) -> str:
        found = sets[rank]
        lines = [columns(format_size(found.wasted), describe_set(found))]
        lines += (f"  {_copy_line(survey, standings, copy)}" for copy in found.keeping_order[:most_copies])
        if (more := len(found.copies) - most_copies) > 0:
            lines.append(f"  [+ {counted(more, 'copy', 'copies')}: raise token_budget, or narrow with path]")
        return "\n".join(lines)

    def render(shown: int) -> str:
        lines = [tally(len(sets), shown), about, *map(row, range(shown))]
        if rest := sets[shown:]:
            lines.append(
                f"[+ {counted(len(rest), 'set')}, {format_size(sum(found.wasted for found in rest))}] "
                "Raise limit or token_budget, or narrow with path."
            )
        return "\n".join(lines)

    return budget.noting(*_notes(survey, folder, result)).fit(len(sets), render)


def _copy_line(survey: Survey, standings: Standings, copy: Copy) -> str:
    """Returns a copy's path, with what speaks against removing it."""
    tree, place = survey.tree, standings.place(copy.path)
    if place is None:
        return columns(escape(copy.path), "gone")
    found, needed = survey.examiner.findings.at(tree, place), standings.of(copy.path).needed
    target = survey.examiner.findings.surroundings(tree, place).target
    mark = survey.marking.governing(place)
    return columns(
        survey.shown(place),
        "shared" if copy.shared else None,
        target.label if target else None,
        "protected" if found.protected else None,
        f"needed here: {needed}" if needed else None,
        mark_label(mark) if mark else None,
    )


def _notes(survey: Survey, folder: int, result: SearchResult) -> list[str]:
    notes = omissions(result)
    if result.status != "done":
        notes[0] += " Call again for more."
    elif survey.now - result.started >= MINUTE:
        notes.append(f"The search began {format_age(survey.now - result.started)} ago; a rescan renews it.")
    if result.sets:
        notes.append("The user removes copies with `elbowroom clean --duplicates`, or on the page.")
    if excluded := len(survey.tree.skipped(EntryKind.EXCLUDED, folder)):
        notes.append(f"Not opened: {counted(excluded, 'place')} that the user excluded.")
    if mounts := len(survey.tree.skipped(EntryKind.MOUNT, folder)):
        notes.append(f"Not searched: {counted(mounts, 'other file system')} mounted here.")
    if snapshots := len(survey.tree.skipped(EntryKind.SNAPSHOT, folder)):
        notes.append(f"Not searched: {counted(snapshots, 'Btrfs snapshot')}.")
    if folder:
        notes.append("Copies outside this folder were not looked for.")
    return notes + survey.caveats(folder)
