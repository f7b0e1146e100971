"""The record of every removal, written before it begins. Each function is one transaction."""

import json
import os
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from attrs import astuple, frozen

from elbowroom.protocol.messages.duplicates import Survivor
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import valid_utf8
from elbowroom.protocol.views.removal import Removal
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
    ALTER TABLE removals ADD COLUMN survivors TEXT NOT NULL DEFAULT '[]';
    CREATE TABLE batches (id INTEGER PRIMARY KEY, freed INTEGER NOT NULL);
    CREATE TABLE spared (
        batch INTEGER NOT NULL, time REAL NOT NULL, path BLOB NOT NULL, bytes INTEGER NOT NULL,
        detail TEXT NOT NULL
    )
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

    def describe(self) -> Removal:
        """Returns the entry as the `removals` request lists it. Blocking."""
        return Removal(**{column: getattr(self, column) for column in _COLUMNS}, in_trash=self.in_trash())


@frozen
class Spared:
    """An item that was picked for a batch, which did not touch it."""

    batch: int
    time: float
    path: str
    bytes: int
    detail: str


def next_batch(database: Connection) -> int:
    """Returns the id for a new batch. It is taken once an entry has begun with it, or it has ended."""
    taken = "SELECT max(batch) AS id FROM removals UNION SELECT max(id) FROM batches"
    return int(database.execute(f"SELECT coalesce(max(id), 0) + 1 FROM ({taken})").fetchone()[0])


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


def end_batch(database: Connection, batch: int, freed: int, left: Sequence[Spared]) -> None:
    """Records what the items of a batch freed together, and those that it left alone."""
    database.execute("INSERT INTO batches VALUES (?, ?)", (batch, freed))
    rows = ((batch, each.time, os.fsencode(each.path), each.bytes, valid_utf8(each.detail)) for each in left)
    database.executemany("INSERT INTO spared VALUES (?, ?, ?, ?, ?)", rows)


def spared(database: Connection) -> list[Spared]:
    rows = database.execute("SELECT batch, time, path, bytes, detail FROM spared ORDER BY rowid")
    return [Spared(batch, time, os.fsdecode(path), size, detail) for batch, time, path, size, detail in rows]


def freed_by_batch(database: Connection) -> dict[int, int]:
    """Returns the joint size of each batch that ran to its end."""
    return dict(database.execute("SELECT id, freed FROM batches"))


def entries(database: Connection) -> list[JournalEntry]:
    """Returns every entry, oldest first."""
    return [_entry(row) for row in database.execute(f"{_SELECT} ORDER BY id")]


def under(root: str, listed: Sequence[JournalEntry]) -> list[JournalEntry]:
    return [entry for entry in listed if contains_path(root, entry.path)]


def _entry(row: tuple[Any, ...]) -> JournalEntry:
    *values, copies, location, inode, modified, date = row
    trashed = Trashed(os.fsdecode(location), int(inode), modified, date) if location else None
    columns = dict(zip(_COLUMNS, values, strict=True))
    columns["path"] = os.fsdecode(columns["path"])
    survivors = tuple(Survivor(*each) for each in json.loads(copies))
    return JournalEntry(**columns, trashed=trashed, survivors=survivors)
