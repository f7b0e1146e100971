"""The marks of every analysis, in SQLite. Each function is one transaction.

Paths are stored as bytes, since a file's name need not be UTF-8.
"""

import os
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from attrs import frozen

from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.services.host.identity import Identity
from elbowroom.services.verdicts.stamps import Stamp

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
    """
    ALTER TABLE marks ADD connection TEXT NOT NULL DEFAULT '';
    ALTER TABLE marks ADD stamp TEXT;
    CREATE INDEX marks_by_path ON marks (path)
    """,
)

Key = tuple[str, str]
"""A root and a path. A root has one row for each path."""


@frozen
class StoredMark:
    """A mark, with where and when it was made and what was at its path then. None stands for unknown."""

    root: str
    local: bool
    mark: Mark
    made: float
    connection: str = ""
    """The agent's connection that set it. It is empty if that is unknown, or if several did."""
    identity: Identity | None = None
    stamp: Stamp | None = None
    """What was on the disk below a `safe`."""
    contents: str | None = None
    """For a `safe` with no stamp, a digest of what the scan showed."""
    modified: int | None = None
    """The path's own modification time in nanoseconds, which format 2 kept in place of a stamp."""

    @property
    def key(self) -> Key:
        return self.root, self.mark.path

    def shares_connection(self, other: "StoredMark") -> bool:
        return bool(self.connection) and self.connection == other.connection


def revision(database: Connection) -> object:
    """Returns a value that differs after any write, and after the file was opened again."""
    return database, database.total_changes


def relevant_to(database: Connection, root: str, local: bool) -> tuple[list[StoredMark], object]:
    """Returns a root's own marks and, if it is local, every local root's `keep`; and the `revision`."""
    query = "SELECT * FROM marks WHERE root = ? OR (verdict = 'keep' AND local AND ?)"
    return [_read(*row) for row in database.execute(query, (os.fsencode(root), local))], revision(database)


def safe_on(database: Connection, paths: Sequence[str]) -> list[StoredMark]:
    """Returns every local root's `safe` on one of these paths."""
    query = "SELECT * FROM marks WHERE path = ? AND verdict = 'safe' AND local"
    return [_read(*row) for path in paths for row in database.execute(query, (os.fsencode(path),))]


def replace(database: Connection, old: Sequence[StoredMark], new: Sequence[StoredMark]) -> object:
    """Deletes the `old` rows and writes the `new`. Returns the new `revision`."""
    database.executemany("DELETE FROM marks WHERE root = ? AND path = ?", map(_key, old))
    database.executemany(f"REPLACE INTO marks VALUES ({', '.join('?' * 14)})", map(_row, new))
    return revision(database)


def clear_root(database: Connection, root: str) -> int:
    """Drops all of a root's marks but the user's `keep`, and returns how many."""
    query = "DELETE FROM marks WHERE root = ? AND NOT (author = 'user' AND verdict = 'keep')"
    return database.execute(query, (os.fsencode(root),)).rowcount


def _key(stored: StoredMark) -> tuple[bytes, bytes]:
    return os.fsencode(stored.root), os.fsencode(stored.mark.path)


def _row(stored: StoredMark) -> tuple[object, ...]:
    (root, path), mark = _key(stored), stored.mark
    verdict = (mark.verdict, mark.reason, mark.author, mark.opinion, mark.unverified)
    record = (_text(stored.identity), stored.modified, stored.contents)
    return (root, stored.local, path, *verdict, stored.made, *record, stored.connection, _text(stored.stamp))


def _text(numbers: Sequence[int] | None) -> str | None:
    return " ".join(map(str, numbers)) if numbers else None


def _read(root: bytes, local: int, path: bytes, *columns: Any) -> StoredMark:
    verdict, reason, author, opinion, unverified, made, identity, modified, contents, connection, stamp = (
        columns
    )
    return StoredMark(
        os.fsdecode(root),
        bool(local),
        Mark(os.fsdecode(path), verdict, reason, author, bool(opinion), bool(unverified)),
        made,
        connection,
        Identity(*map(int, identity.split())) if identity else None,
        Stamp(*map(int, stamp.split())) if stamp else None,
        contents,
        modified,
    )
