"""Keeps finished indexes on disk, so that a new process maps one rather than link its outlines again.

They only save time, so no failure here reaches a caller. Blocking.
"""

import hashlib
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.wire import RELEASE
from elbowroom.services.code.files.stamps import Stamps
from elbowroom.services.code.parse.pool import FAILURES
from elbowroom.services.code.project import Indexed
from elbowroom.services.storage.home import make_private_folder
from elbowroom.services.storage.mapped import load_mapped, save_mapped

log = logging.getLogger(__name__)

# A project with fewer sources is linked from its cached outlines in a few hundredths of a second.
FEWEST_FILES = 200

# Room for a dozen projects of Django's size. Past it, those that were saved longest ago go.
MAX_BYTES = 512 * 2**20


class SavedIndex:
    """The file that holds one project's index."""

    def __init__(self, folder: Path, root: str, exclude: Sequence[str]) -> None:
        self._path = folder / hashlib.sha256(os.fsencode(root)).hexdigest()[:32]
        self._key = ascii((_build(), root, tuple(exclude))).encode()
        self._stamps: Stamps | None = None  # Those of the index in the file.

    def load(self) -> Indexed | None:
        indexed: Indexed | None = load_mapped(self._path, self._key)
        self._stamps = indexed.inventory.inside if indexed else None
        return indexed

    def save(self, indexed: Indexed | None) -> None:
        """Writes an index, unless it is small or already saved, or a parser failed on one of its files."""
        if indexed is None or indexed.inventory.inside is self._stamps:
            return
        outlines = indexed.outlines.values()
        if len(outlines) < FEWEST_FILES or any(map(FAILURES.__contains__, outlines)):
            return
        try:
            make_private_folder(self._path.parent)
            save_mapped(self._path, self._key, indexed)
        except (OSError, Refusal, RuntimeError) as error:  # The last, if a map adds to a memo meanwhile.
            log.info("An index was not saved: %s", error)
        else:
            self._stamps = indexed.inventory.inside
            self._make_room()

    def _make_room(self) -> None:
        with suppress(OSError):
            files = [(path.stat(), path) for path in self._path.parent.iterdir()]
            room = MAX_BYTES
            for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
                room -= status.st_size
                if room < 0 and path != self._path:
                    path.unlink()


@cache
def _build() -> str:
    """Identifies the code that made an index, by its files' stamps too, since edits keep the release."""
    files = [
        os.stat(os.path.join(folder, name))
        for folder, _, names in os.walk(os.path.dirname(__file__))
        for name in names
        if name.endswith((".py", ".toml"))
    ]
    return (
        f"{RELEASE} {sys.version} {np.__version__} {sum(each.st_size + each.st_mtime_ns for each in files)}"
    )
