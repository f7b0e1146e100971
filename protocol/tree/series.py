"""Groups a folder's rotated logs into series, each of which gets one entry in the tree.

A series is then a place like any other, so it can be found, explained, marked and offered.
"""

import os
import re
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from elbowroom.protocol.tree.rotation import COMPRESSED, Rotation, rotation_of
from elbowroom.protocol.tree.tables import ENTRY, Column, Walk
from elbowroom.protocol.tree.terms import EntryKind

if TYPE_CHECKING:
    from elbowroom.protocol.tree.measured import Tree

_SHORTEST_SERIES = 2

# A folder of more compressed files than this, and no other sign of logs, is a data set.
_MOST_COMPRESSED = 5000

_LOG_FOLDER = re.compile(r"/logs?(/[^/]+)?$", re.IGNORECASE)
_LOG = re.compile(r".+([._]log|\.out|\.err)", re.IGNORECASE)
# In a folder of logs, `syslog` and `mail.info` are logs too. `model.ckpt` is not.
_LOG_AMONG_LOGS = re.compile(r"[a-z][^.]*(\.(info|warn|txt|jsonl?))?", re.IGNORECASE)


def with_series(tree: "Tree") -> Walk:
    """Returns the tree's walk with an entry for each series. The tree must know every file."""
    found = [
        (folder, name, members)
        for folder in _likely_folders(tree).tolist()
        for name, members in series_in_folder(tree, folder).items()
    ]
    if not found:
        return tree.walk
    rows = np.zeros(len(found), ENTRY)
    rows["kind"], rows["links"] = EntryKind.SERIES, 1
    for row, (folder, _, members) in zip(rows, found, strict=True):
        row["folder"], row["inode"] = folder, len(members)
        row["bytes"] = tree.column("bytes", members).sum()
        row["apparent"] = tree.column("apparent", members).sum()
        row["written"] = tree.column("written", members).max()
    return tree.walk.with_entries(rows, [os.fsencode(name) for _, name, _ in found])


def series_in_folder(tree: "Tree", folder: int) -> dict[str, Column]:
    """Returns the files of each series in a folder, in order of name, by the series' name."""
    among_logs = _LOG_FOLDER.search(tree.path(folder))
    files = tree.files_in(slice(folder, folder + 1))
    names = dict(zip(map(tree.file_name, files.tolist()), files.tolist(), strict=True))
    groups: dict[Rotation, list[str]] = defaultdict(list)
    for name, file in names.items():
        rotation = rotation_of(name)
        if rotation and _is_log(rotation.live, bool(among_logs)) and tree.is_plain_file(file):
            groups[rotation].append(name)

    series: dict[str, list[str]] = defaultdict(list)
    for rotation, rotated in groups.items():
        # With no plain `app.log` beside them, the newest dated file is the one that is being written.
        if rotation.dated and rotation.live not in names:
            written = tree.column("written", np.array([names[name] for name in rotated]))
            rotated.remove(max(zip(written.tolist(), rotated, strict=True))[1])
        series[rotation.series] += rotated
    return {
        name: np.array([names[member] for member in sorted(members)])
        for name, members in series.items()
        if len(members) >= _SHORTEST_SERIES and not _is_taken(tree, folder, name)
    }


def _is_log(name: str, among_logs: bool) -> bool:
    return bool(_LOG.fullmatch(name) or (among_logs and _LOG_AMONG_LOGS.fullmatch(name)))


def _is_taken(tree: "Tree", folder: int, name: str) -> bool:
    namesake = tree.child(folder, name)
    return namesake is not None and not tree.is_series(namesake)


def _likely_folders(tree: "Tree") -> Column:
    """Returns the folders that may hold a series, by the types of their files or by their own names."""
    types, extensions = tree.walk.types, tree.walk.extensions.split()

    def count(*wanted: str) -> Column:
        is_wanted = np.array([os.fsdecode(extension) in wanted for extension in extensions])
        rows = types[is_wanted[types["extension"]]]
        return np.bincount(rows["folder"], rows["files"], len(tree))

    logs, compressed = count("log", "out", "err"), count(*COMPRESSED)
    named = np.zeros(len(tree), bool)
    named[tree.walk.folder_names.numbers_of(rb"(?i:logs?)")] = True
    named[0] = tree.root.lower().endswith(("/log", "/logs"))
    named |= named[tree.parent.clip(0)]
    named[0] = bool(_LOG_FOLDER.search(tree.root))
    by_types = (logs + compressed >= _SHORTEST_SERIES) & ((logs > 0) | (compressed <= _MOST_COMPRESSED))
    return np.flatnonzero(by_types | (named & (tree.walk.folders["files"] >= _SHORTEST_SERIES)))
