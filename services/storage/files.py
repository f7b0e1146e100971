"""Reads and writes stored files. Each is private, written atomically, and carries a version.

`elbowroom scan` loads this before it starts walking, so what only writing needs is imported late.
"""

import json
import os
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from elbowroom.protocol import fields
from elbowroom.protocol.config import Config
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import quoted
from elbowroom.services.storage.home import Home, make_private_folder

if TYPE_CHECKING:
    import sqlite3

T = TypeVar("T")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yields a file that takes `path`'s place, whole and on disk, only if the block succeeds."""
    import tempfile

    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".draft")
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Makes a new name in this folder survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_record(path: Path, record: object, *, version: int = 1) -> None:
    """Saves an attrs instance in the state folder, as JSON."""
    make_private_folder(path.parent)
    with replacing(path) as file:
        file.write(json.dumps({"version": version, **fields.write(record)}, indent=2).encode() + b"\n")


def read_record(path: Path, shape: type[T], *, version: int = 1) -> T | None:
    """Reads a `.toml` or JSON file as an attrs instance, or None if there is no such file."""
    parse = tomllib.loads if path.suffix == ".toml" else json.loads
    try:
        content = parse(path.read_text(encoding="utf-8-sig"))
        if isinstance(content, dict):
            _require_known(content.pop("version", version), version)
        return fields.read(shape, content)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except (Refusal, OSError, ValueError, RecursionError) as error:
        raise Refusal(f"{path}: {error}") from None


def load_config(home: Home) -> Config:
    """Reads the settings. A link to nothing is refused, since the defaults exclude and hide nothing."""
    config = read_record(home.config_file, Config)
    if config is None:
        for path in (home.config_file, home.config):
            if os.path.islink(path) and not os.path.exists(path):
                raise Refusal(f"{path} is a link to {os.readlink(path)}, which does not exist.")
    return config or Config()


def open_database(path: Path, migrations: Sequence[str]) -> "sqlite3.Connection":
    """Opens and migrates a database. Its schema version is the number of migrations applied."""
    import sqlite3

    make_private_folder(path.parent)
    path.touch(mode=0o600)
    # Actors call it from worker threads, one at a time.
    database = sqlite3.connect(path, check_same_thread=False)
    try:
        (found,) = database.execute("PRAGMA user_version").fetchone()
        _require_known(found, len(migrations))
        for version, script in enumerate(migrations[found:], start=found + 1):
            database.executescript(f"BEGIN; {script}; PRAGMA user_version = {version}; COMMIT;")
    except (Refusal, sqlite3.Error) as error:
        database.close()
        raise Refusal(f"{path}: {error}") from error
    return database


def _require_known(found: object, newest: int) -> None:
    if not str(found).isdecimal() or int(str(found)) > newest:
        raise Refusal(f"its format version is {quoted(found)}, and this release reads up to {newest}.")
