"""The marks of every analysis, in SQLite. Each function is one transaction.

Paths are stored as bytes, since a file's name need not be UTF-8.
"""

import os
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from attrs import frozen

from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.services.verdicts.identity import Identity

MIGRATIONS = (
    """
    CREATE TABLE marks (
        root BLOB NOT NULL, local INTEGER NOT NULL, path BLOB NOT NULL,
        verdict TEXT NOT NULL, reason TEXT NOT NULL, author TEXT NOT NULL, opinion INTEGER NOT NULL,
        PRIMARY KEY (root, path)
    )
    """,
    # An identity is text, since an inode number can exceed SQLite's signed integers.
    """
    ALTER TABLE marks ADD unverified INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE marks ADD made REAL NOT NULL DEFAULT 0;
    ALTER TABLE marks ADD identity TEXT;
    ALTER TABLE marks ADD modified INTEGER;
    ALTER TABLE marks ADD contents TEXT;
    UPDATE marks SET unverified = (verdict = 'safe'),
        made = (julianday('now') - julianday('1970-01-01')) * 86400
    """,
)


@frozen
class StoredMark:
    """A mark, with where and when it was made and what was at its path then. None stands for unknown."""

    root: str
    local: bool
    mark: Mark
    made: float
    identity: Identity | None = None
    modified: int | None = None
    """The modification time of the file or folder itself, in nanoseconds."""
    contents: str | None = None
    """A digest of all that the scan showed in it."""

    @property
    def is_users_keep(self) -> bool:
        return (self.mark.author, self.mark.verdict) == ("user", "keep")


def relevant_to(database: Connection, root: str, local: bool) -> list[StoredMark]:
    """Returns a root's own marks and, if it is on this machine, every other local root's `keep`."""
    query = "SELECT * FROM marks WHERE root = ? OR (verdict = 'keep' AND local AND ?)"
    return [_read(*row) for row in database.execute(query, (os.fsencode(root), local))]


def replace(database: Connection, old: Sequence[StoredMark], new: Sequence[StoredMark]) -> None:
    """Deletes the `old` rows and writes the `new`. A root has one row for each path."""
    database.executemany("DELETE FROM marks WHERE root = ? AND path = ?", map(_key, old))
    database.executemany("REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", map(_row, new))


def clear_root(database: Connection, root: str) -> int:
    """Drops all of a root's marks but the user's `keep`, and returns how many."""
    query = "DELETE FROM marks WHERE root = ? AND NOT (author = 'user' AND verdict = 'keep')"
    return database.execute(query, (os.fsencode(root),)).rowcount


def _key(stored: StoredMark) -> tuple[bytes, bytes]:
    return os.fsencode(stored.root), os.fsencode(stored.mark.path)


def _row(stored: StoredMark) -> tuple[object, ...]:
    (root, path), mark = _key(stored), stored.mark
    identity = " ".join(map(str, stored.identity)) if stored.identity else None
    verdict = (mark.verdict, mark.reason, mark.author, mark.opinion, mark.unverified)
    return (root, stored.local, path, *verdict, stored.made, identity, stored.modified, stored.contents)


def _read(root: bytes, local: int, path: bytes, *columns: Any) -> StoredMark:
    verdict, reason, author, opinion, unverified, made, numbers, modified, contents = columns
    mark = Mark(os.fsdecode(path), verdict, reason, author, bool(opinion), bool(unverified))
    identity = Identity(*map(int, numbers.split())) if numbers else None
    return StoredMark(os.fsdecode(root), bool(local), mark, made, identity, modified, contents)
