"""Knows which pages a vault holds, from the `source` of its notes, wherever the user has since moved them."""

import os
import re
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from elbowroom.services.tabs.addresses import page_key

# The largest vaults have tens of thousands of notes, but the user can choose any folder.
MAX_ENTRIES = 200_000
_HEAD_BYTES = 16_384
# A walk answers for this many times as long as it took, so a small vault is always seen as it is.
_REUSE = 20
_DATALESS = 0x40000000  # The flag of a macOS cloud placeholder, which reading would download.

_FRONT_MATTER = re.compile(r"---\r?\n(.*?)(\n---|\Z)", re.DOTALL)
_SOURCE = re.compile(r"""^source: *(["']?)(\w+:.*?)\1\s*$""", re.MULTILINE)


class SavedNote(NamedTuple):
    """A note that was made from a page. `page` is its source's `page_key`."""

    path: str
    page: str
    is_complete: bool


class VaultIndex:
    """Lists a vault's notes by page. It reads again only the notes that have changed. Its methods block."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[tuple[str, int, int], SavedNote | None] = {}
        self._by_page: Mapping[str, Sequence[SavedNote]] = {}
        self._vault: Path | None = None
        self._good_until = 0.0

    def notes_in(self, vault: Path) -> Mapping[str, Sequence[SavedNote]]:
        with self._lock:
            if vault != self._vault or time.monotonic() >= self._good_until:
                self._walk(vault)
            return self._by_page

    def expire(self) -> None:
        """Makes the next answer come from a new walk."""
        self._good_until = 0.0

    def _walk(self, vault: Path) -> None:
        started = time.monotonic()
        stamps = list(_stamps(vault))
        walked = time.monotonic() - started
        self._known = {one: self._known[one] if one in self._known else _read(one[0]) for one in stamps}
        by_page = defaultdict(list)
        for note in sorted(filter(None, self._known.values())):
            by_page[note.page].append(note)
        self._vault, self._by_page = vault, dict(by_page)
        self._good_until = time.monotonic() + _REUSE * walked


def _stamps(vault: Path) -> Iterator[tuple[str, int, int]]:
    """Yields the path, date and size of each Markdown file."""
    for entry in islice(_entries(vault), MAX_ENTRIES):
        with suppress(OSError):
            if entry.name.endswith(".md") and entry.is_file(follow_symlinks=False):
                status = entry.stat(follow_symlinks=False)
                if not getattr(status, "st_flags", 0) & _DATALESS:
                    yield entry.path, status.st_mtime_ns, status.st_size


def _entries(vault: Path) -> Iterator[os.DirEntry[str]]:
    """Yields the nearest entries first. Obsidian's `.trash` and other hidden folders are left out."""
    folders = deque([str(vault)])
    while folders:
        with suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                yield entry


def _read(path: str) -> SavedNote | None:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            front_matter = _FRONT_MATTER.match(file.read(_HEAD_BYTES))
    except OSError:
        return None
    if not front_matter or not (source := _SOURCE.search(front_matter[1])):
        return None
    url = source[2].replace("''", "'") if source[1] == "'" else source[2]
    return SavedNote(path, page_key(url), "\nincomplete:" not in front_matter[0])
