"""Caches outlines on disk, keyed by content. It only saves time, so no failure here reaches a caller."""

import hashlib
import marshal
from collections.abc import Mapping, Sequence
from pathlib import Path

from elbowroom.protocol.wire import RELEASE
from elbowroom.services.code.parse.languages import Language, fingerprint
from elbowroom.services.code.parse.outline import FORMAT, Outline
from elbowroom.services.storage.cache import CacheFile

# Room for about 60,000 files. Past it, the older half goes.
MAX_BYTES = 512 * 2**20


def key_of(language: Language, content: bytes) -> bytes:
    """Returns the cache key of a source. It changes with the release, the format and the language's rules."""
    return hashlib.sha256(f"{RELEASE} {FORMAT}".encode() + fingerprint(language.key) + content).digest()[:16]


class OutlineCache:
    """An SQLite cache whose methods block. Threads and processes can share it."""

    def __init__(self, path: Path, max_bytes: int = MAX_BYTES) -> None:
        self._file = CacheFile(path, max_bytes, FORMAT)

    @property
    def last_error(self) -> str | None:
        """Why the cache is not working, if it is not."""
        return self._file.last_error

    def erase_outdated(self) -> None:
        """Erases outlines of another format, which may hold what this one hides."""
        self._file.erase_outdated()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Outline]:
        """Returns the outlines that are cached under any of `keys`."""
        return {key: Outline(*marshal.loads(value)) for key, value in self._file.get(keys).items()}

    def put(self, outlines: Mapping[bytes, Outline]) -> None:
        """Stores outlines. If the cache is then over its size limit, drops its older half."""
        self._file.put({key: marshal.dumps(tuple(outline)) for key, outline in outlines.items()})
