"""Writes the replies about a whole subtree: `tree` (also the CLI's briefing) and `rescan`."""

from elbowroom.protocol.text import counted
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.protocol.units import format_size
from elbowroom.services.disk.replies import judgement
from elbowroom.services.disk.replies.digest import MAX_NODES, Digest
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey
from elbowroom.services.toolkit.budget import Budget

DEFAULT_NODES = 200

_WHY_SKIPPED = {
    EntryKind.MOUNT: "on other file systems",
    EntryKind.SNAPSHOT: "Btrfs snapshots, which share data with their originals",
    EntryKind.REPEAT: "second paths to what is counted elsewhere in the scan",
    EntryKind.EXCLUDED: "excluded",
}


def digest_budget(token_budget: int | None = None, max_nodes: int | None = None) -> Budget:
    return Budget.of_rows(
        token_budget, max_nodes, default_rows=DEFAULT_NODES, max_rows=MAX_NODES, row_argument="max_nodes"
    )


def briefing(survey: Survey, folder: int, budget: Budget) -> str:
    """Writes the reply of `tree`.

    It depends on the subtree alone, so it reads the same whichever root was scanned.
    """
    digest = Digest(survey, folder, budget.rows)

    def render(steps: int) -> str:
        lines, unnamed = digest.render(steps)
        return "\n".join([f"{totals(survey, folder)} {DATA_NOTICE}", *lines, *omission(unnamed)])

    budget = budget.noting(*skipped_places(survey, folder), *survey.caveats(folder))
    return budget.noting(*judgement.marks_in(survey, folder)).fit(digest.steps, render)


def change(before: Survey, after: Survey, folder: int, budget: Budget) -> str:
    """Says what a rescan of this folder of `before` found."""
    was = int(before.tree.bytes[folder])
    place = after.tree.find(before.tree.path(folder))
    if place is None or place.file is not None:
        text = f"{before.heading(folder)} is no longer a scanned folder. It held {format_size(was)}."
        return budget.fit(0, lambda _: text)
    growth = int(after.tree.bytes[place.folder]) - was
    since = f"That is {format_size(abs(growth))} {'more' if growth > 0 else 'less'} than at the last scan."
    text = f"Rescanned {before.heading(folder)}. {totals(after, place.folder)} "
    text += since if growth else "Same size."
    source = after.age_caveat(place.folder)
    return budget.noting(*after.gap_caveats(place.folder), *source).fit(0, lambda _: text)


def totals(survey: Survey, folder: int) -> str:
    tree = survey.tree
    size = ("At least " if tree.gaps[folder] else "") + format_size(tree.bytes[folder])
    folders = counted(tree.end[folder] - folder, "folder")
    return f"{size} on disk, in {counted(tree.files[folder], 'file')} and {folders}."


def omission(unnamed: int) -> list[str]:
    if not unnamed:
        return []
    return [f"{counted(unnamed, 'folder')} counted above but not named: tree(path=...) opens any line."]


def skipped_places(survey: Survey, folder: int) -> list[str]:
    notes = []
    for kind, reason in _WHY_SKIPPED.items():
        if len(entries := survey.tree.skipped(kind, folder)):
            examples = survey.examples(map(survey.tree.place_of_entry, entries), len(entries), folder)
            notes.append(f"Not counted ({reason}): {examples}.")
    return notes + _other_volumes(survey, folder)


def _other_volumes(survey: Survey, folder: int) -> list[str]:
    """Names the other file systems in a subtree, since room freed on one is of no use to another."""
    tree = survey.tree
    tops = (tree.find(each.path) for each in survey.scan.crossings if each.path == each.volume_top)
    inside = [top for top in tops if top and folder < top.folder < tree.end[folder]]
    return [f"Includes other file systems: {survey.examples(inside, len(inside), folder)}."] if inside else []
