"""Gives small files a place in a tree for the length of one request. Blocking.

The daemon's own tree is not changed, so marking small files never makes a scan take more memory.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from attrs import evolve

from elbowroom.native.builder import extension_of
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.places import possible_paths, resolve
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import ENTRY, Column
from elbowroom.services.cleanup.files.reading import ListedFile, read_files
from elbowroom.services.cleanup.finding.findings import Findings
from elbowroom.services.cleanup.finding.inspection import Inspection


def locate(scan: Scan, given: str | None) -> tuple[Scan, Place]:
    """As `resolve`, but a small file is found too. The place is in the scan that is returned."""
    scan = with_typed_files(scan, [given or ""])
    return scan, resolve(scan, given)


def with_typed_files(scan: Scan, typed: Iterable[str]) -> Scan:
    """Returns a scan in which those of these paths that name small files resolve."""
    return with_files(scan, (path for given in typed for path in possible_paths(scan, given)))


def with_marked_files(scan: Scan, marks: Iterable[Mark]) -> Scan:
    return with_files(scan, (mark.path for mark in marks if not mark.gone))


def with_files(scan: Scan, paths: Iterable[str]) -> Scan:
    """Returns a scan with an entry for each of these absolute paths that is a small file now."""
    tree = scan.tree
    found = _small_files(scan, paths)
    if not found:
        return scan
    rows = np.zeros(len(found), ENTRY)
    rows["links"] = 1
    for row, (folder, file) in zip(rows, found, strict=True):
        row["folder"], row["written"] = folder, file.written
        row["bytes"], row["apparent"] = file.bytes, file.status.st_size
    walk, inserted = tree.walk.with_entries(rows, [os.fsencode(file.name) for _, file in found])
    wider, inspection = Tree(tree.root, walk), Inspection.of(scan)
    if inspection.findings and inspection.tree is tree:
        inspection = evolve(inspection, tree=wider, findings=_carried(inspection.findings, wider, inserted))
    return evolve(scan, tree=wider, inspection=inspection)


def _small_files(scan: Scan, paths: Iterable[str]) -> list[tuple[int, ListedFile]]:
    """Names are taken from a listing, since a disk that ignores case would find `ID_RSA` by `lstat`."""
    wanted: dict[int, set[str]] = defaultdict(set)
    for folder, name in map(posixpath.split, paths):
        place = scan.tree.find(folder)
        if name and place and place.file is None and not scan.tree.child(place.folder, name):
            wanted[place.folder].add(name)
    found = []
    for number, names in wanted.items():
        with suppress(Refusal):
            files = read_files(scan, number, names.__contains__)
            # A tree has all the large and hard-linked files that its scan saw, so any other is new.
            found += [(number, file) for file in files if file.is_small and file.status.st_nlink == 1]
    return found


def _carried(findings: Findings, tree: Tree, inserted: Column) -> Findings:
    """Returns the same findings for a tree with more entries, which spares a search of all of it."""
    renumbered = np.delete(np.arange(len(tree.walk.entries)), inserted)

    def moved(place: Place) -> Place:
        return place if place.file is None else Place(place.folder, int(renumbered[place.file]))

    protected = {moved(place): protected_path for place, protected_path in findings.protected.items()}
    leftovers = {moved(place): leftover for place, leftover in findings.leftovers.items()}
    by_type = {held.path: held for _, held in findings.held}
    for place in map(tree.place_of_entry, inserted.tolist()):
        folder, name = posixpath.split(tree.path(*place))
        extension = os.fsdecode(extension_of(os.fsencode(name)))
        if held := by_type.get(posixpath.join(folder, f"*.{extension}")):
            protected[place] = evolve(held, path=tree.path(*place))
    return evolve(findings, protected=protected, leftovers=leftovers)
