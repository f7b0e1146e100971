"""Builds the rows of the outline, the search results and the file-type table."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np
from attrs import asdict, evolve

from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Column, fold
from elbowroom.protocol.tree.terms import EntryKind, State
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
from elbowroom.services.cleanup.files.small import SmallFile, SmallFiles
from elbowroom.services.disk.queries import RankedPlaces, outermost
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


def row(tree: Tree, place: Place) -> Row:
    folder, file = place
    if file is not None:
        entry, name = tree.walk.entries[file], tree.walk.entry_names[file]
        length = tree.series_length(place) if tree.is_series(place) else None
        return Row(_KINDS[int(entry["kind"])], name, int(entry["bytes"]), int(entry["written"]), length)
    return Row(
        kind="folder",
        name=tree.name(folder) if folder else tree.root,
        bytes=int(tree.bytes[folder]),
        written=0 if tree.gaps[folder] else int(tree.newest[folder]),
        files=int(tree.files[folder]),
        lower_bound=bool(tree.gaps[folder]),
        state=_STATES[tree.state(folder)],
        opens=bool(tree.end[folder] > folder + 1 or tree.own_files[folder]),
    )


def path_row(tree: Tree, place: Place) -> PathRow:
    return PathRow(**asdict(row(tree, place), recurse=False), path=tree.path(*place))


def children(
    tree: Tree, folder: int, order: Order, reverse: bool, limit: int, also: Sequence[str]
) -> Outline:
    """Returns a folder's first `limit` rows and those named in `also`, with totals for everything else."""
    folders, files = tree.children(folder), tree.large_files_in(slice(folder, folder + 1))
    sizes = np.concatenate((tree.bytes[folders], tree.walk.entries["bytes"][files]))
    ranking = np.argsort(_keys(tree, folders, files, sizes, order), kind="stable")[:: -1 if reverse else 1]

    wanted = np.zeros(len(ranking), bool)
    wanted[ranking[:limit]] = True
    named = list(filter(None, (tree.child(folder, name) for name in also)))
    wanted[: len(folders)] |= np.isin(folders, [place.folder for place in named if place.file is None])
    wanted[len(folders) :] |= np.isin(files, [place.file for place in named if place.file is not None])
    places = (
        Place(int(folders[at])) if at < len(folders) else Place(folder, int(files[at - len(folders)]))
        for at in ranking[wanted[ranking]]
    )
    return Outline(
        bytes=int(tree.bytes[folder]),
        rows=[row(tree, place) for place in places],
        more=Remainder(int((~wanted).sum()), int(sizes[~wanted].sum())),
        small=Remainder(int(tree.own_files[folder]) - len(files), int(tree.bytes[folder] - sizes.sum())),
    )


def small_rows(
    listed: SmallFiles, order: Order, reverse: bool, limit: int, also: Sequence[str]
) -> SmallFileRows:
    """Returns the first `limit` of a folder's small files and those named in `also`, and totals the rest."""
    keys: dict[Order, Callable[[SmallFile], Any]] = {
        "size": lambda file: -file.bytes,
        "name": lambda file: fold(file.name),
        "files": lambda file: -file.files,
        "age": lambda file: file.written or math.inf,
    }
    rows, rest, named = [], [], set(also)
    for rank, file in enumerate(sorted(listed.rows, key=keys[order], reverse=reverse)):
        if rank < limit or file.name in named:
            length = file.files if file.files > 1 else None
            rows.append(Row("series" if length else "file", file.name, file.bytes, int(file.written), length))
        else:
            rest.append(file.bytes)
    return SmallFileRows(rows, Remainder(len(rest), sum(rest)), listed.complete)


def selected(tree: Tree, found: RankedPlaces, limit: int) -> Matches:
    places = map(found.place, range(min(found.matched, limit)))
    return Matches([path_row(tree, place) for place in places], found.matched, int(found.weights.sum()))


def matches(tree: Tree, folders: Column, files: Column, limit: int) -> Matches:
    """Lists every match, even one inside another, with a total that counts each byte once."""
    return evolve(
        selected(tree, RankedPlaces.of(tree, folders, tree.bytes[folders], files), limit),
        bytes=int(outermost(tree, folders, files).weights.sum()),
        lower_bound=bool(tree.gaps[folders].any()),
    )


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
    return FileTypes(rows, Remainder(len(rest), int(sizes[rest].sum())))


def _keys(tree: Tree, folders: Column, files: Column, sizes: Column, order: Order) -> Column:
    """Returns sort keys that put the largest, fullest or oldest first, and names in alphabetical order."""
    if order == "size":
        return -sizes
    if order == "files":
        return -np.concatenate((tree.files[folders], np.ones_like(files)))
    if order == "age":
        written = np.concatenate((last_writes(tree, folders), tree.walk.entries["written"][files]))
        return np.where(written > 0, written, np.iinfo(np.int64).max)
    names = [*map(tree.name, folders.tolist()), *(tree.walk.entry_names[file] for file in files.tolist())]
    return np.array([fold(name) for name in names], object)
