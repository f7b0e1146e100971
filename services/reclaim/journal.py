"""The record of every removal, written before it begins. Each function is one transaction."""

import json
import os
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from attrs import astuple, frozen

from elbowroom.protocol.messages.duplicates import Survivor
from elbowroom.protocol.wire import Json
from elbowroom.services.reclaim.trash.items import Trashed

MIGRATIONS = (
    """
    CREATE TABLE removals (
        id INTEGER PRIMARY KEY, time REAL NOT NULL, path BLOB NOT NULL, bytes INTEGER NOT NULL,
        method TEXT NOT NULL, reason TEXT NOT NULL, outcome TEXT NOT NULL DEFAULT 'begun', detail TEXT
    )
    """,
    # An inode's number is text, since it can exceed SQLite's signed integers.
    """
    ALTER TABLE removals ADD COLUMN batch INTEGER;
    ALTER TABLE removals ADD COLUMN trash_location BLOB;
    ALTER TABLE removals ADD COLUMN trash_inode TEXT;
    ALTER TABLE removals ADD COLUMN trash_modified REAL;
    ALTER TABLE removals ADD COLUMN trash_date TEXT;
    UPDATE removals SET batch = id
    """,
    """
    ALTER TABLE removals ADD COLUMN survivors TEXT NOT NULL DEFAULT '[]'
    """,
)

_COLUMNS = ("id", "batch", "time", "path", "bytes", "method", "reason", "outcome", "detail")
_SELECT = (
    f"SELECT {', '.join(_COLUMNS)}, survivors, trash_location, trash_inode, trash_modified, trash_date"
    " FROM removals"
)


@frozen
class JournalEntry:
    """The removal of one item, and what has become of the item since."""

    id: int
    batch: int
    time: float
    path: str
    bytes: int
    method: str
    reason: str
    outcome: str
    detail: str | None
    trashed: Trashed | None
    survivors: tuple[Survivor, ...] = ()
    """The copies that stayed in place of the item, or of parts of it."""

    @property
    def may_be_in_trash(self) -> bool:
        """Whether the outcome leaves room for the item to be in the Trash. Only the disk can confirm it."""
        return self.outcome in ("trashed", "interrupted")

    def in_trash(self) -> bool:
        """Says whether the item, or what an interrupted deletion left of it, is in the Trash. Blocking."""
        return self.may_be_in_trash and bool(self.trashed and self.trashed.is_there())

    def describe(self) -> Json:
        return {column: getattr(self, column) for column in _COLUMNS}


def next_batch(database: Connection) -> int:
    """Returns the id for a new batch. It is taken once an entry has begun with it."""
    return int(database.execute("SELECT coalesce(max(batch), 0) + 1 FROM removals").fetchone()[0])


def begin(
    database: Connection,
    time: float,
    path: str,
    size: int,
    method: str,
    reason: str,
    batch: int | None = None,
    survivors: Sequence[Survivor] = (),
) -> int:
    """Records that a removal starts, and returns the entry's id. Without `batch`, it gets a new one."""
    insertion = (
        "INSERT INTO removals (time, path, bytes, method, reason, batch, survivors)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)"
    )
    copies = json.dumps(list(map(astuple, survivors)))
    values = (time, os.fsencode(path), size, method, reason, batch or next_batch(database), copies)
    return database.execute(insertion, values).lastrowid or 0


def finish(
    database: Connection, entry: int, outcome: str, detail: str | None, trashed: Trashed | None = None
) -> None:
    """Records an entry's outcome, in place of any earlier one."""
    database.execute("UPDATE removals SET outcome = ?, detail = ? WHERE id = ?", (outcome, detail, entry))
    if trashed:
        database.execute(
            "UPDATE removals SET trash_location = ?, trash_inode = ?, trash_modified = ?, trash_date = ?"
            " WHERE id = ?",
            (os.fsencode(trashed.location), str(trashed.inode), trashed.modified, trashed.date, entry),
        )


def entries(database: Connection) -> list[JournalEntry]:
    """Returns every entry, oldest first."""
    return [_entry(row) for row in database.execute(f"{_SELECT} ORDER BY id")]


def _entry(row: tuple[Any, ...]) -> JournalEntry:
    *values, copies, location, inode, modified, date = row
    trashed = Trashed(os.fsdecode(location), int(inode), modified, date) if location else None
    columns = dict(zip(_COLUMNS, values, strict=True))
    columns["path"] = os.fsdecode(columns["path"])
    survivors = tuple(Survivor(*each) for each in json.loads(copies))
    return JournalEntry(**columns, trashed=trashed, survivors=survivors)
