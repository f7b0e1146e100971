"""Keeps snapshots on disk, with a folder for each root and a file for each scan, named for its time."""

import hashlib
import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.units import format_size
from elbowroom.services.disk.history.archive import Damaged, FromLaterRelease, Snapshot, decode, encode
from elbowroom.services.disk.history.retention import Stored, surplus
from elbowroom.services.storage.files import replacing
from elbowroom.services.storage.home import make_private_folder

log = logging.getLogger(__name__)

_FILE_NAME = re.compile(r"(\d+)\.(snapshot|damaged)")


def as_filed(dated: float) -> float:
    """Rounds a scan's time as the name of its file does."""
    return _microseconds(dated) / 1e6


class SnapshotStore:
    """The store reads and writes snapshot files, and blocks.

    One thread may `save` or `tidy` while others read.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, snapshot: Snapshot, max_size: int) -> None:
        """Writes a snapshot. Older ones are deleted only afterwards, so a full disk loses none of them."""
        if not max_size:
            raise Refusal("snapshots.max_size is 0")
        content = encode(snapshot)
        if len(content) > max_size:
            raise Refusal(f"it needs {format_size(len(content))}, which is over snapshots.max_size")
        make_private_folder(self._folder)
        folder = make_private_folder(self._folder_of(snapshot.scan.root))
        with replacing(folder / f"{_microseconds(snapshot.scan.dated)}.snapshot") as file:
            file.write(content)
        self.tidy(max_size)

    def tidy(self, max_size: int) -> None:
        """Deletes surplus snapshots, and any draft that a killed daemon left."""
        unwanted = [stored.path for stored in surplus(self.everything(), max_size, time.time())]
        for path in (*unwanted, *self._folder.glob("*/.*.draft")):
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()  # If that was its last.

    def everything(self) -> list[Stored]:
        return list(_stored(self._folder.glob("*/*")))

    def history(self, root: str) -> list[Stored]:
        """Lists the snapshots of a root, newest first."""
        return sorted(_stored(self._folder_of(root).glob("*")), reverse=True)

    def load(self, stored: Stored) -> Snapshot | None:
        """Reads a snapshot, or returns None if it is unusable.

        A damaged file is set aside, and a later release's file is left as it is.
        """
        try:
            return None if stored.damaged else decode(stored.path.read_bytes())
        except Damaged as damage:
            log.warning("The snapshot %s is damaged (%s), and is set aside", stored.path, damage)
            with suppress(OSError):
                stored.path.rename(stored.path.with_suffix(".damaged"))
        except FromLaterRelease:
            log.warning("The snapshot %s was written by a later release", stored.path)
        except OSError as error:
            log.warning("The snapshot %s cannot be read: %s", stored.path, error.strerror)
        return None

    def _folder_of(self, root: str) -> Path:
        return self._folder / hashlib.sha256(os.fsencode(root)).hexdigest()[:24]


def _microseconds(dated: float) -> int:
    return max(0, round(dated * 1e6))


def _stored(paths: Iterator[Path]) -> Iterator[Stored]:
    with suppress(OSError):  # A folder that cannot be listed is as good as an empty one.
        for path in paths:
            if name := _FILE_NAME.fullmatch(path.name):
                with suppress(FileNotFoundError):
                    yield Stored(int(name[1]) / 1e6, path, path.stat().st_size, name[2] == "damaged")
