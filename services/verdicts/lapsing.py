"""Records what a path held when it was marked `safe`. The mark lapses when that changes. Blocking."""

import hashlib
import math
import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from attrs import evolve

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.tree.measured import Place
from elbowroom.services.host.identity import identity_of
from elbowroom.services.verdicts.skipped import skipped_paths
from elbowroom.services.verdicts.stamps import Stamp, stamp_of
from elbowroom.services.verdicts.store import Key, StoredMark

# Marks that cover no more files and folders than this, together, are checked anew for every request.
_ALWAYS_CHECKED = 2000

# Beyond that, a check stands for this many times as long as it took, and a request starts no check after so
# many seconds. A removal never relies on an old check.
_REUSE = 20
_MOST_SECONDS = 1.0


def with_record(stored: StoredMark, scan: Scan | None) -> StoredMark:
    """Returns a new mark with a record of what is at its path."""
    path = stored.mark.path
    if stored.local:
        stored = evolve(stored, identity=identity_of(path))
    if stored.mark.verdict != "safe":
        return stored
    if stored.local and (stamp := stamp_of(path, skipped_paths(scan))):
        return evolve(stored, stamp=stamp)
    place = scan and scan.tree.find(path)
    return evolve(stored, contents=_contents(scan, place)) if scan and place else stored


class _Check(NamedTuple):
    """The outcome of comparing one mark with the disk."""

    stamp: Stamp | None = None
    """The stamp that the mark had then."""
    lapsed: bool = False
    expires: float = -math.inf


class Lapses:
    """Says which `safe` marks are out of date. It remembers its checks, since each reads a whole folder."""

    def __init__(self) -> None:
        self._checks: dict[Key, _Check] = {}
        self.changed_roots: set[str] = set()
        """The roots in which a mark was found to have lapsed, since the owner last emptied this."""

    def standing(self, marks: Iterable[StoredMark], scan: Scan | None, afresh: str = "") -> list[StoredMark]:
        """Returns the marks that have not lapsed. One on the path `afresh` is read again at any cost."""
        marks = list(marks)
        safe = [each for each in marks if each.mark.verdict == "safe"]
        for each in safe:
            if not each.stamp and (scan or not self._latest(each).lapsed):
                self._note(each, _differs_from_scan(each, scan), math.inf)
        if scan:
            stamped = [each for each in safe if each.stamp and not self._latest(each).lapsed]
            self._read_again(stamped, scan, afresh)
        lapsed = {each.key for each in safe if self._latest(each).lapsed}
        return [each for each in marks if each.mark.verdict != "safe" or each.key not in lapsed]

    def forget(self, key: Key) -> None:
        self._checks.pop(key, None)

    def _read_again(self, marks: list[StoredMark], scan: Scan, afresh: str) -> None:
        began, skipped = time.monotonic(), skipped_paths(scan)
        is_cheap = sum(each.stamp.entries for each in marks if each.stamp) <= _ALWAYS_CHECKED
        for each in sorted(marks, key=lambda each: self._latest(each).expires):
            now = time.monotonic()
            is_due = self._latest(each).expires <= now < began + _MOST_SECONDS
            if each.stamp and (is_cheap or is_due or each.mark.path == afresh):
                present = stamp_of(each.mark.path, skipped)  # One that has gone is listed as missing.
                took = time.monotonic() - now
                lapsed = present is not None and not present.matches(each.stamp)
                self._note(each, lapsed, now + _REUSE * max(took, time.monotonic() - began))

    def _latest(self, stored: StoredMark) -> _Check:
        check = self._checks.get(stored.key)
        return check if check and check.stamp == stored.stamp else _Check()

    def _note(self, stored: StoredMark, lapsed: bool, expires: float) -> None:
        if lapsed and not self._latest(stored).lapsed:
            self.changed_roots.add(stored.root)
        self._checks[stored.key] = _Check(stored.stamp, lapsed, expires)


def _differs_from_scan(stored: StoredMark, scan: Scan | None) -> bool:
    """Checks a mark that has no stamp: one on a series, of another machine, or from an earlier release."""
    if stored.local and _changed_itself(stored):
        return True
    if not scan or not (place := scan.tree.find(stored.mark.path)):
        return False
    if stored.contents and (contents := _contents(scan, place)):
        return contents != stored.contents
    return stored.made < scan.tree.last_write(place) <= time.time()


def _changed_itself(stored: StoredMark) -> bool:
    try:
        modified = os.lstat(stored.mark.path).st_mtime_ns
    except OSError:
        return False
    identity = identity_of(stored.mark.path)
    if stored.modified is None:
        return stored.made < max(modified, identity.born if identity else 0) / 1e9 <= time.time()
    return (identity, modified) != (stored.identity, stored.modified)


def _contents(scan: Scan, place: Place) -> str | None:
    """Returns a digest of a place that hard links elsewhere do not affect, or None if it is half scanned."""
    walk = scan.tree.walk
    entries = scan.tree.entries_of(place)
    if place.file is not None:
        return f"{entries['apparent'][0]} {entries['written'][0]}"
    if scan.status != "done" and scan.tree.gaps[place.folder]:
        return None
    folders, linked = walk.folders[scan.tree.subtree(place.folder)], entries[entries["links"] > 1]
    files, length = folders["files"].sum() + len(linked), folders["apparent"].sum() + linked["apparent"].sum()
    return f"{int(files)} {int(length)} {hashlib.sha256(folders['newest'].tobytes()).hexdigest()[:32]}"
