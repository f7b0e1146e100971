"""Notices damage inside a database's values, which SQLite reads back without complaint. Blocking.

A file beside the database holds its checksum, and the count of transactions from its header. Any program
that writes through SQLite raises that count, so other bytes under the same count can only be damage. The
file holds its record twice, so that damage to it is not taken for damage to the database.
"""

import zlib
from contextlib import suppress
from pathlib import Path

_FORMAT = "1"
_TRANSACTION_COUNT = slice(24, 28)


def checksum_file(database: Path) -> Path:
    return database.with_name(f"{database.name}.checksum")


def record_checksum(database: Path) -> None:
    """Records the database as it is now. If that fails, as on a full disk, there is no record."""
    with suppress(OSError):
        checksum_file(database).touch(mode=0o600)
        # Emptying the file first would make ext4 write it out at once.
        with checksum_file(database).open("r+") as file:
            file.write(f"{' '.join(_summary(database))}\n" * 2)
            file.truncate()


def forget_checksum(database: Path) -> None:
    with suppress(OSError):
        checksum_file(database).unlink()


def fails_checksum(database: Path) -> bool:
    # A rollback restores the count, but not the bytes of unused pages.
    if database.with_name(f"{database.name}-journal").exists():
        forget_checksum(database)
    try:
        record, copy = checksum_file(database).read_text().splitlines()
        *recorded_state, recorded = record.split(" ")
        *state, actual = _summary(database)
    except (OSError, ValueError):
        return False
    return record == copy and state == recorded_state and recorded != actual


def _summary(database: Path) -> tuple[str, str, str]:
    content = database.read_bytes()
    return _FORMAT, content[_TRANSACTION_COUNT].hex(), f"{zlib.crc32(content):08x}"
