"""Writes the reply of `explain`: all that is known of one path, most important first."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from elbowroom.protocol.messages.duplicates import DuplicateSet
from elbowroom.protocol.places import shown_path
from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import file_ids, outward_links
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.protocol.units import format_size
from elbowroom.services.disk import queries
from elbowroom.services.disk.replies import judgement
from elbowroom.services.disk.replies.briefing import skipped_places, totals
from elbowroom.services.disk.replies.overview import main_types
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey, share, sparse_mark
from elbowroom.services.toolkit.budget import Budget

_EXAMPLES = 3


def explanation(survey: Survey, place: Place, budget: Budget, host_facts: Sequence[str] = ()) -> str:
    """`host_facts` are lines from outside the tree, such as the owning package. They follow the measures."""
    folder, file = place
    if file is None:
        survey = survey.within(folder)
        facts = list(_about_folder(survey, folder, host_facts))
        budget = budget.noting(*skipped_places(survey, folder), *survey.caveats(folder))
    else:
        facts = [*_about_entry(survey, file), *host_facts]
        budget = budget.noting(*survey.age_caveat(folder), *survey.marks_caveat())
    facts[1:1] = judgement.about(survey, place)

    def render(shown: int) -> str:
        lines = [escape(survey.tree.path(*place)), *facts[:shown]]
        if shown < len(facts):
            lines.append(f"{counted(len(facts) - shown, 'more line')} not shown. Raise token_budget.")
        return "\n".join([*lines, DATA_NOTICE])

    return budget.fit(len(facts), render)


def _about_folder(survey: Survey, folder: int, host_facts: Sequence[str]) -> Iterator[str]:
    tree = survey.tree
    size, item = int(tree.bytes[folder]), survey.examiner.item(Place(folder))
    yield f"A folder. {totals(survey, folder)}"
    yield _sizes(size, tree.apparent[folder])
    yield from host_facts
    shared = _shared_links(survey, folder)
    uncounted = tree.gaps[folder] or len(tree.skipped(EntryKind.EXCLUDED, folder))
    besides = ", and whatever is in the parts not counted" if uncounted else ""
    yield f"Removing it would free {survey.examiner.amount(item.freed)}{besides}." + (
        f" Shared: {shared}, hard-linked from elsewhere, would stay on the disk." if shared else ""
    )
    if item.sharing_note:
        yield item.sharing_note
    yield f"Last file write: {survey.age(tree.newest[folder])}" + (
        ", among what was read." if tree.gaps[folder] and tree.newest[folder] else "."
    )
    if folder and (part := share(size, tree.bytes[tree.parent[folder]])):
        yield f"Share: {part} of its parent, {share(size, tree.bytes[0])} of the scan."
    if types := main_types(survey, folder):
        yield f"Main types: {', '.join(types)}."
    children = tree.children(folder)
    files = queries.few_largest_files(tree, folder, _EXAMPLES)
    for noun, selection, count in (
        ("sub-folder", queries.RankedPlaces.of(tree, children, tree.bytes[children]), len(children)),
        ("file", files, tree.files[folder])
        if tree.knows_every_file
        else ("large file", files, files.matched),
    ):
        if shown := min(selection.matched, _EXAMPLES):
            yield f"Largest {shown} of {counted(count, noun)}:"
            yield from (survey.row(selection.place(rank)) for rank in range(shown))


def _about_entry(survey: Survey, file: int) -> Iterator[str]:
    entries = survey.tree.walk.entries
    entry = survey.tree.entry(file)
    if entry["kind"] == EntryKind.MOUNT:
        yield "Another file system is mounted here. It was not scanned."
        return
    if entry["kind"] == EntryKind.SNAPSHOT:
        yield (
            "A Btrfs snapshot. It shares data with the subvolume that it was taken of, so it is not counted. "
            "`btrfs filesystem du -s` measures what it alone holds."
        )
        return
    if entry["kind"] == EntryKind.REPEAT:
        yield "A second path to a folder that the scan counts elsewhere, so it is not counted again."
        return
    if entry["kind"] == EntryKind.EXCLUDED:
        yield "Excluded from the scan, so its size is unknown."
        return
    place = survey.tree.place_of_entry(file)
    is_series = survey.tree.is_series(place)
    what = f"A series of {survey.tree.series_length(place):,} rotated logs" if is_series else "A file"
    yield f"{what}. {_sizes(entry['bytes'], entry['apparent'])}"
    yield f"Last write: {survey.age(entry['written'])}."
    if entry["links"] <= 1:
        item = survey.examiner.item(place)
        yield f"Removing it would free {survey.examiner.amount(item.freed)}."
        if item.sharing_note:
            yield item.sharing_note
        return
    ids = file_ids(entries)
    names = np.flatnonzero((ids == ids[file]) & (entries["links"] > 1)).tolist()
    examples = survey.examples(map(survey.tree.place_of_entry, names), len(names))
    yield (
        f"Shared: it has {entry['links']} hard links, so removing this name alone frees nothing. "
        f"In this scan, counted under the first: {examples}."
    )


def _sizes(allocated: int, apparent: int) -> str:
    sparse = " It is sparse or compressed." if sparse_mark(allocated, apparent) else ""
    exact = f"{format_size(allocated)} ({allocated:,} bytes)"
    return f"Allocated: {exact}. Apparent: {format_size(apparent)}.{sparse}"


def _shared_links(survey: Survey, folder: int) -> str | None:
    tree = survey.tree
    outward = outward_links(tree.walk.entries[tree.entries_in(tree.subtree(folder))])
    return (
        f"{format_size(outward['bytes'].sum())} in {counted(len(outward), 'file')}" if len(outward) else None
    )


def known_copies(sets: Iterable[DuplicateSet], tree: Tree, place: Place) -> list[str]:
    """Returns the line of `explain` that names the copies of a place which earlier searches found."""
    path = tree.path(*place)
    holders = (found.paths for found in sets if path in found.paths[: None if found.exact else 1])
    places = (tree.find(other) for paths in holders for other in paths if other != path)
    others = list(dict.fromkeys(filter(None, places)))
    if not others:
        return []
    more = f" and {len(others) - 1:,} more" if len(others) > 1 else ""
    return [f"When duplicates last looked, all its content was also in {shown_path(tree, *others[0])}{more}."]
