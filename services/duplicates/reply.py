"""Writes the reply of the `duplicates` tool."""

import posixpath
from functools import cache

from elbowroom.protocol.marks import mark_label
from elbowroom.protocol.messages.duplicates import Copy, SearchResult
from elbowroom.protocol.places import shown_path
from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.tree.terms import LARGE_FILE, EntryKind
from elbowroom.protocol.units import MINUTE, format_age, format_size
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey, columns
from elbowroom.services.duplicates.wording import describe_set, omissions
from elbowroom.services.toolkit.budget import Budget, tally

# A set lists one copy for each so many tokens of the budget, so that no set crowds out the rest.
_TOKENS_PER_COPY = 400
_FEWEST_COPIES = 3


def duplicates_report(
    survey: Survey, folder: int, min_size: int, result: SearchResult, budget: Budget
) -> str:
    """Returns the sets that fit the budget, with the total of all and what was not looked at."""
    sets, amount = result.sets, survey.examiner.amount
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
        lines += (f"  {_copy_line(survey, copy)}" for copy in found.keeping_order[:most_copies])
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

    return budget.noting(*_notes(survey, folder, min_size, result)).fit(len(sets), render)


def _copy_line(survey: Survey, copy: Copy) -> str:
    """Returns a copy's path, with what speaks against removing it."""
    tree = survey.tree
    place = tree.find(copy.path)
    if place:
        shown = shown_path(tree, *place) + ("/" if place.file is None else "")
    else:  # A small file, which the tree knows only as part of its folder.
        relative = posixpath.relpath(copy.path, tree.root)
        shown = escape("./" + relative if relative.startswith("~") else relative)
    nearest = place or tree.find(posixpath.dirname(copy.path)) or Place(0)
    findings = survey.examiner.findings
    around = findings.surroundings(tree, nearest)
    protected = around.protected or (place and findings.at(tree, place).protected)
    mark = survey.marking.governing(nearest)
    return columns(
        shown,
        "shared" if copy.shared else None,
        around.target.label if around.target else None,
        "protected" if protected else None,
        mark_label(mark) if mark else None,
    )


def _notes(survey: Survey, folder: int, min_size: int, result: SearchResult) -> list[str]:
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
    if min_size < LARGE_FILE:
        notes.append("The scan does not name files under 1 MiB, so the folder was walked again for them.")
    return notes + survey.caveats(folder)
