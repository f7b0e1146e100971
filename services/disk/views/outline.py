"""Builds the rows of the outline, the search results and the file-type table."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from attrs import asdict, evolve

from elbowroom.protocol.places import shown_path
from elbowroom.protocol.text import counted
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Column, fold
from elbowroom.protocol.tree.terms import EntryKind, State
from elbowroom.protocol.units import format_size
from elbowroom.protocol.views.disk import (
    FileType,
    FileTypes,
    Matches,
    Order,
    Outline,
    PathRow,
    Remainder,
    Row,
    RowKind,
    SmallFileRows,
)
from elbowroom.services.disk.queries import RankedPlaces, outermost, small_files
from elbowroom.services.disk.views.filetypes import FAMILIES, families_of
from elbowroom.services.disk.views.tiles import last_writes

_KINDS: dict[int, RowKind] = {
    EntryKind.FILE: "file",
    EntryKind.SERIES: "series",
    EntryKind.MOUNT: "mount",
    EntryKind.SNAPSHOT: "snapshot",
    EntryKind.REPEAT: "repeat",
    EntryKind.EXCLUDED: "excluded",
}
_STATES: dict[State, Literal["listed", "unreadable", "pending"]] = {
    State.LISTED: "listed",
    State.UNREADABLE: "unreadable",
    State.PENDING: "pending",
}
_UNREAD = {State.UNREADABLE: "could not be read", State.PENDING: "not scanned"}


def row(tree: Tree, place: Place) -> Row:
    folder, file = place
    if file is not None:
        entry, name = tree.entry(file), tree.file_name(file)
        length = tree.series_length(place) if tree.is_series(place) else None
        listed = Row(_KINDS[int(entry["kind"])], name, 0, int(entry["written"]), length)
        if entry["links"] > 1 and (payer := int(tree.payers[file])) != file:
            first = shown_path(tree, *tree.place_of_entry(payer))
            return evolve(listed, remark=f"a hard link of {format_size(entry['bytes'])}, counted as {first}")
        return evolve(listed, bytes=int(entry["bytes"]), apparent=int(entry["apparent"]))
    links = len(_counted_elsewhere(tree, tree.subtree(folder)))
    remark = f"and {counted(links, 'hard link')} counted elsewhere" if links else None
    return Row(
        kind="folder",
        name=tree.name(folder) if folder else tree.root,
        bytes=int(tree.bytes[folder]),
        written=0 if tree.gaps[folder] else int(tree.newest[folder]),
        files=int(tree.files[folder]),
        apparent=int(tree.apparent[folder]),
        lower_bound=bool(tree.gaps[folder]),
        state=_STATES[tree.state(folder)],
        opens=bool(tree.end[folder] > folder + 1 or tree.own_files[folder] or links),
        remark=_UNREAD.get(tree.state(folder), remark),
    )


def _counted_elsewhere(tree: Tree, folders: slice) -> Column:
    """Returns the hard links in some folders whose first name lies before those folders."""
    rows = tree.entries_in(folders)
    links: Column = np.flatnonzero(tree.payers[rows] < rows.start) + rows.start
    return links


def path_row(tree: Tree, place: Place) -> PathRow:
    return PathRow(**asdict(row(tree, place), recurse=False), path=tree.path(*place))


def children(
    tree: Tree, folder: int, order: Order, reverse: bool, limit: int, also: Sequence[str]
) -> Outline:
    """Returns a folder's first `limit` rows and those named in `also`, with totals for everything else."""
    here = slice(folder, folder + 1)
    folders, series = tree.children(folder), tree.series_in(here)
    named = tree.counted_files_in(here) if tree.knows_every_file else tree.large_files_in(here)
    rows_here = tree.entries_in(here)
    links = np.arange(rows_here.start, rows_here.stop)
    links = links[tree.payers[links] != links]
    files = np.concatenate((tree.apart_from_series(np.concatenate((named, links)), series), series))
    rows, more = _first_rows(tree, folder, folders, files, order, reverse, limit, also)
    unnamed = int(tree.own_files[folder]) - len(named)
    small = Remainder(unnamed, int(tree.own_bytes[folder] - tree.column("bytes", named).sum()))
    outline = Outline(bytes=int(tree.bytes[folder]), rows=rows, more=more, small=small)
    if unread := _UNREAD.get(tree.state(folder)):
        return evolve(outline, empty=f"Contents unknown: {unread}.")
    return outline


def small_rows(
    tree: Tree, folder: int, order: Order, reverse: bool, limit: int, also: Sequence[str]
) -> SmallFileRows:
    """As `children`, for a folder's files under 1 MiB and its series."""
    files = small_files(tree, folder)
    return SmallFileRows(*_first_rows(tree, folder, files[:0], files, order, reverse, limit, also), True)


def _first_rows(
    tree: Tree,
    folder: int,
    folders: Column,
    files: Column,
    order: Order,
    reverse: bool,
    limit: int,
    also: Sequence[str],
) -> tuple[list[Row], Remainder]:
    named = list(filter(None, (tree.child(folder, name) for name in also)))
    # A log of a series gets a row of its own only when it is asked for by name.
    files = np.concatenate((files, np.array([each.file for each in named if tree.series_of(each)], np.intp)))
    sizes = np.concatenate((tree.bytes[folders], tree.column("bytes", files)))
    entries = np.flatnonzero(files < len(tree.payers))
    sizes[len(folders) + entries] *= tree.payers[files[entries]] == files[entries]
    ranking = np.argsort(_keys(tree, folders, files, sizes, order), kind="stable")[:: -1 if reverse else 1]

    wanted = np.zeros(len(ranking), bool)
    wanted[ranking[:limit]] = True
    wanted[: len(folders)] |= np.isin(folders, [place.folder for place in named if place.file is None])
    wanted[len(folders) :] |= np.isin(files, [place.file for place in named if place.file is not None])
    places = (
        Place(int(folders[at])) if at < len(folders) else Place(folder, int(files[at - len(folders)]))
        for at in ranking[wanted[ranking]]
    )
    return [row(tree, place) for place in places], Remainder(int((~wanted).sum()), int(sizes[~wanted].sum()))


def selected(tree: Tree, top: int, found: RankedPlaces, limit: int) -> Matches:
    """Lists the first of the places that were found in the folder `top`."""
    rows = [path_row(tree, found.place(rank)) for rank in range(min(found.matched, limit))]
    notes = ["Parts of this folder were not read, and may hold more."] if tree.gaps[top] else []
    if not tree.knows_every_file:
        notes.append("This scan has only totals of most files under 1 MiB.")
    return Matches(rows, found.matched, found.total, bool(tree.gaps[top]), notes)


def matches(tree: Tree, top: int, folders: Column, files: Column, limit: int) -> Matches:
    """Lists every match, even one inside another, with a total that counts each byte once."""
    listed = selected(tree, top, RankedPlaces.of(tree, folders, tree.bytes[folders], files), limit)
    return evolve(listed, bytes=outermost(tree, folders, files).total)


def names_toward(paths: Iterable[str], folder_path: str) -> list[str]:
    """Returns the names of the folder's children that these paths lead through."""
    inside = folder_path.rstrip("/") + "/"
    return list({path[len(inside) :].partition("/")[0] for path in paths if path.startswith(inside)})


def types(tree: Tree, folder: int, limit: int) -> FileTypes:
    sizes, counts = tree.types_in(tree.subtree(folder))
    families = families_of(tree)
    present = np.flatnonzero(counts)
    ranking = present[np.argsort(-sizes[present], kind="stable")]
    rest = ranking[limit:]
    rows = [
        FileType(tree.walk.extensions[each], FAMILIES[families[each]], int(sizes[each]), int(counts[each]))
        for each in ranking[:limit]
    ]
    return FileTypes(rows, Remainder(len(rest), int(sizes[rest].sum())), bool(tree.gaps[folder]))


def _lengths(tree: Tree, files: Column) -> Column:
    """Returns the number of files in each series among `files`, and 1 for each plain file."""
    is_series = tree.column("kind", files) == EntryKind.SERIES
    return np.where(is_series, tree.column("inode", files).astype(np.int64), 1)


def _keys(tree: Tree, folders: Column, files: Column, sizes: Column, order: Order) -> Column:
    """Returns sort keys that put the largest, fullest or oldest first, and names in alphabetical order."""
    if order == "size":
        return -sizes
    if order == "apparent":
        return -np.concatenate((tree.apparent[folders], tree.column("apparent", files)))
    if order == "files":
        return -np.concatenate((tree.files[folders], _lengths(tree, files)))
    if order == "age":
        written = np.concatenate((last_writes(tree, folders), tree.column("written", files)))
        return np.where(written > 0, written, np.iinfo(np.int64).max)
    names = [*map(tree.name, folders.tolist()), *map(tree.file_name, files.tolist())]
    return np.array([fold(name) for name in names], object)
