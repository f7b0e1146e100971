"""Accounts for the files that a rule knows by name, and looks in each for signs of somebody's edit."""

import gzip
import json
import zlib
from array import array
from collections.abc import Iterable, Iterator
from io import BufferedReader

from elbowroom.services.cleanup.catalogue.patterns import path_matcher
from elbowroom.services.cleanup.catalogue.rules import Disposable
from elbowroom.services.cleanup.judging.proof.archives import ends_as_zip
from elbowroom.services.cleanup.judging.proof.folder import File, born, count_near, open_file, text_of

# The Finder leaves these wherever it has looked, and Python wherever it has imported.
_ANYWHERE = ("**/.DS_Store",)
_ONCE_ANYWHERE = ("**/__pycache__/*.pyc",)

# A command that redates a whole tree, or changes its owner, reaches the next file within this many seconds.
_NEXT_IN_PASS = 0.5

_CHUNK = 1024 * 1024


class NamedFiles:
    """The files of one target that fit its rule's `layout` or `written_once`."""

    def __init__(self, target: str, rule: Disposable) -> None:
        self._target = target
        self._in_layout = path_matcher((*rule.layout, *_ANYWHERE))
        self._written_once = path_matcher((*rule.written_once, *_ONCE_ANYWHERE))
        self._trusts_all = "**" in rule.layout
        self._changes = array("d")
        self._redated: list[tuple[str, float]] = []

    def note(self, files: Iterable[File]) -> None:
        """Records when some of the target's files last changed, whatever accounts for them."""
        self._changes.extend(file.changed for file in files)

    def accepts(self, name: str, file: File) -> bool:
        """Says whether a file may be the tool's. Once all files are noted, `backdated` may still name it."""
        in_layout = self._in_layout(name)
        if not (in_layout or self._written_once(name)):
            return False
        if self._trusts_all or file.is_link:
            return True
        path = f"{self._target}/{name}"
        finished = file.finished_by(born(path))
        if file.written > finished and not in_layout:
            return False
        if file.changed <= finished:
            return True
        if file.links == 1 and not file.undisturbed:
            self._redated.append((name, file.changed))
        return not _runs_past_its_end(path, file.size)

    def backdated(self) -> Iterator[str]:
        """Yields the accepted files whose time was set back alone, and not along with their whole tree."""
        changes = sorted(self._changes) if self._redated and len(self._changes) > 1 else ()
        return (name for name, time in self._redated if count_near(changes, time, _NEXT_IN_PASS) == 1)


def _runs_past_its_end(path: str, size: int) -> bool:
    """Says whether a file is in a format that marks its own end, and does not end there."""
    with open_file(path) as file:
        head = file.read(18)
        if head.startswith(b"SQLite format 3\0"):
            page_size = int.from_bytes(head[16:])
            return bool(size % max(page_size, 512))
        if head.startswith(b"PK\3\4"):
            return not ends_as_zip(file)
        if head.startswith(b"\x1f\x8b"):
            return not _is_gzip(file)
    return head.startswith((b'{"', b"{\n")) and not _is_json(text_of(path))


def _is_gzip(file: BufferedReader) -> bool:
    file.seek(0)
    try:
        with gzip.open(file) as unpacked:
            while unpacked.read(_CHUNK):
                pass
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False
    return True


def _is_json(text: str) -> bool:
    """Says whether a text is one JSON value, or has one on each line."""
    try:
        for value in text.removesuffix("\n").split("\n") if text.startswith('{"') else [text]:
            json.loads(value)
    except (ValueError, RecursionError):
        return False
    return True
