"""Brings journal entries into line with the disk, after a kill or a file manager's work. Blocking."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from attrs import evolve

from elbowroom.services.reclaim.filesystem.removal import PARTLY_GONE
from elbowroom.services.reclaim.journal import JournalEntry
from elbowroom.services.reclaim.trash import freedesktop
from elbowroom.services.reclaim.trash.freedesktop import TrashFolder
from elbowroom.services.reclaim.trash.items import Trashed

# Seconds from a journal entry to its `.trashinfo`: one commit lies between them.
_RECORDED_WITHIN = 3


def corrections(entries: Sequence[JournalEntry]) -> Iterator[JournalEntry]:
    """Returns the entries that the disk contradicts, corrected. No removal may be under way."""
    folders_of, records_of = cache(freedesktop.trash_folders), cache(_records_by_path)
    # An item that has left the Trash frees its name, which the next may take within the same second.
    staying = (entry.trashed for entry in entries if entry.may_be_in_trash)
    claimed = {(trashed.location, trashed.date) for trashed in staying if trashed}
    for entry in entries:
        corrected = entry
        with suppress(OSError):
            if entry.trashed:
                corrected = _after_leaving(entry, entry.trashed)
            elif entry.method == "trash" and entry.outcome in ("begun", "trashed"):
                records = [
                    record
                    for folder in folders_of(entry.path)
                    for record in records_of(folder).get(entry.path, ())
                    if record not in claimed and record[1] in _dates_from(entry.time)
                ]
                if len(records) == 1:  # Of two, either might be another program's.
                    claimed.update(records)
                    corrected = _identified(entry, *records[0])
        if corrected.outcome == "begun":
            detail = PARTLY_GONE if entry.method == "delete" else "It was not found in the Trash."
            corrected = evolve(entry, outcome="interrupted", detail=detail)
        if corrected != entry:
            yield corrected


def _identified(entry: JournalEntry, location: str, date: str) -> JournalEntry:
    """Completes an entry that has no Trash location: it was cut short, or is from journal version 1."""
    if not os.path.lexists(location):
        freedesktop.remove_info(location)
        return entry
    status = os.lstat(location)
    return evolve(entry, outcome="trashed", trashed=Trashed(location, status.st_ino, status.st_mtime, date))


def _after_leaving(entry: JournalEntry, trashed: Trashed) -> JournalEntry:
    """Updates an entry whose item has left the Trash, by a restore or a deletion that was not recorded."""
    if not entry.may_be_in_trash or _exists(trashed.location):
        return entry
    if not os.path.isdir(posixpath.dirname(trashed.location)):  # Its drive may be unplugged.
        return entry
    trashed.remove_record()
    if entry.outcome == "interrupted":
        return evolve(entry, outcome="emptied", detail=None)
    status = os.lstat(entry.path)
    is_back = (status.st_ino, status.st_mtime) == (trashed.inode, trashed.modified)
    return evolve(entry, outcome="restored") if is_back else entry


def _exists(path: str) -> bool:
    """Says whether a path exists. Unlike `lexists`, it raises if the system will not say."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def _records_by_path(folder: TrashFolder) -> dict[str, list[tuple[str, str]]]:
    """Returns the location and date of each item, under the path that it came from."""
    records: dict[str, list[tuple[str, str]]] = {}
    for location, info in folder.records():
        records.setdefault(posixpath.join(folder.top, info.path), []).append((location, info.date))
    return records


def _dates_from(start: float) -> list[str]:
    return [freedesktop.date_of(start + delay) for delay in range(_RECORDED_WITHIN + 1)]
