"""Finds remnants: the half-deleted folders that unfinished deletions leave.

A folder is renamed before it is deleted, so that no tool and no list takes half of it for the whole.
The new name ends in the id of its journal entry, which is what proves it to be Elbowroom's doing.
"""

import posixpath
from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from elbowroom.services.cleanup.judging.facts import HALF_DELETED
from elbowroom.services.reclaim.filesystem.removal import PARTLY_GONE
from elbowroom.services.reclaim.journal import JournalEntry

# Leaves room for the ending within the 255 bytes that a name may have, at four bytes a letter.
_LONGEST_STEM = 50


def remnant_path(path: str, entry: int) -> str:
    """Returns where a folder lies while the deletion with this journal entry runs."""
    folder, name = posixpath.split(path)
    stem = HALF_DELETED.sub("", name)[:_LONGEST_STEM]
    return posixpath.join(folder, f"{stem}.half-deleted-{entry}")


@frozen
class UnfinishedDeletions:
    """The journal's deletions that may have left part of an item, by where that part would be."""

    renamed: Mapping[str, JournalEntry]
    """The deletions by the path that their folder was renamed to."""
    in_place: Mapping[str, JournalEntry]
    """The deletions by original path, since a rename can fail. A later removal at either path ends one."""


def unfinished_deletions(entries: Sequence[JournalEntry]) -> UnfinishedDeletions:
    """Picks the unfinished deletions out of the journal's entries, which are given oldest first."""
    remnants: dict[str, JournalEntry] = {}
    in_place: dict[str, JournalEntry] = {}
    for entry in entries:
        if entry.outcome in ("deleted", "trashed", "emptied"):
            in_place.pop(remnants[entry.path].path if entry.path in remnants else entry.path, None)
        elif entry.method == "delete" and (
            entry.outcome in ("begun", "interrupted") or PARTLY_GONE in (entry.detail or "")
        ):
            # The deletion of a remnant carries on that of the first item.
            first = remnants.get(entry.path, entry)
            remnants[remnant_path(entry.path, entry.id)] = evolve(entry, path=first.path)
            in_place.setdefault(first.path, entry)
    return UnfinishedDeletions(remnants, in_place)
