"""An SQLite file that only saves time, so that no failure of it reaches a caller. Blocking."""

import logging
import sqlite3
import threading
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from elbowroom.protocol.errors import Refusal
from elbowroom.services.storage.files import open_database

log = logging.getLogger(__name__)

T = TypeVar("T")

_MIGRATIONS = (
    "SELECT 1",  # Version 1 had a table without checksums, whose entries cannot be trusted.
    """
    DROP TABLE IF EXISTS outlines;
    CREATE TABLE IF NOT EXISTS entries (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL, checksum INTEGER)
    """,
)

# SQLite binds at most 32,766 values in a statement.
_KEYS_PER_QUERY = 10_000

# These errors come from the machine. Any other comes from the file's content.
_NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


class CacheFile:
    """Maps keys to values, within a size. `last_error` says why it is not working, if it is not.

    Each entry has a checksum, and a file that shows any damage is deleted. Threads take turns, and each call
    has its own connection, so processes can share the file. Entries of another `version` are erased.
    """

    def __init__(self, path: Path, max_bytes: int, version: int = 0) -> None:
        self._path = path
        self._max_bytes = max_bytes
        self._version = version
        self._lock = threading.Lock()
        self.last_error: str | None = None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Returns the values that are stored under any of these keys."""

        def select(database: sqlite3.Connection) -> dict[bytes, bytes]:
            found = {}
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                query = f"SELECT key, value, checksum FROM entries WHERE key IN ({','.join('?' * len(some))})"
                for key, value, checksum in database.execute(query, some):
                    if not (type(key) is type(value) is bytes and checksum == _checksum(key, value)):
                        raise sqlite3.DataError("an entry fails its checksum")
                    found[key] = value
            return found

        return (self._attempt(select) if keys else None) or {}

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        """Stores entries. If the file is then over its size limit, its older half goes."""

        def insert(database: sqlite3.Connection) -> None:
            rows = ((key, value, _checksum(key, value)) for key, value in entries.items())
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            (used,) = database.execute(
                "SELECT (page_count - freelist_count) * page_size "
                "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            ).fetchone()
            if used > self._max_bytes:
                middle = "SELECT (min(rowid) + max(rowid)) / 2 FROM entries"
                database.execute(f"DELETE FROM entries WHERE rowid <= ({middle})")
            self.last_error = None

        if entries:
            self._attempt(insert)

    def erase_outdated(self) -> None:
        """Erases entries of another version now, and not on first use."""
        if self._path.exists():
            self._attempt(lambda _: None)

    def _attempt(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """Returns what one transaction does, or None if it fails."""
        with self._lock:
            try:
                with closing(open_database(self._path, _MIGRATIONS)) as database, database:
                    if database.execute("PRAGMA application_id").fetchone() != (self._version,):
                        # Deleted rows stay in the file until it is rewritten.
                        database.executescript(
                            f"DELETE FROM entries; VACUUM; PRAGMA application_id = {self._version}"
                        )
                    return work(database)
            except (OSError, sqlite3.Error, Refusal, UnicodeDecodeError) as error:
                if self.last_error is None:
                    log.warning("Working without %s: %s", self._path.name, error)
                self.last_error = str(error)
                if _shows_damage(error.__cause__ or error):
                    with suppress(OSError):
                        self._path.unlink()
                return None


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _shows_damage(error: BaseException) -> bool:
    """SQLite's message quotes a damaged schema, and so may itself fail to decode."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, sqlite3.Error | UnicodeDecodeError) and code not in _NOT_DAMAGE
