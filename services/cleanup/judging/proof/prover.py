"""Keeps what was read of each target, and reads in the background what a reply cannot wait for.

An account is reused as it is while no newer scan has read its target. After that, every file's status is
compared before it is reused, so the last check before a removal never rests on an old one.
"""

import threading
import time
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from elbowroom.services.cleanup.catalogue.rules import Disposable
from elbowroom.services.cleanup.judging.facts import Proof
from elbowroom.services.cleanup.judging.proof.accounting import Account, account_for, stamp_of

# More targets than a disk has. An account takes a few hundred bytes, and a hundred for each package.
_MOST_KEPT = 50_000

_UNREADABLE = Account((), (("", "Some of its files could not be read, or changed meanwhile."),), ())


class Claim(NamedTuple):
    """The claim that a target holds only its tool's files, as one scan puts it."""

    path: str
    rule: Disposable
    caches: Mapping[str, Sequence[str]]
    since: float
    """When the scan last read any of the target. An account from before then must be confirmed."""
    contents: object
    """A value that differs between two trees in which the target differs, or None to go by `since` alone."""
    project: object
    """The same for the files beside the target, among which its recipe is."""
    seconds: float
    """An estimate of how long reading the target takes."""


class _Entry(NamedTuple):
    claim: Claim
    began: float
    stamp: int | None
    account: Account
    gaps: tuple[tuple[str, str], ...]
    """The account's gaps, and those in its recipes."""

    def covers_contents(self, claim: Claim) -> bool:
        same = claim.rule == self.claim.rule and claim.contents in (None, self.claim.contents)
        return same and self.began >= claim.since


class Prover:
    """A cache of accounts, by path. Any thread may call it."""

    def __init__(self, entries: Mapping[str, _Entry] | None = None) -> None:
        self._entries = dict(entries or {})
        self._waiting: dict[str, Claim] = {}
        self._reading: set[str] = set()
        self._state = threading.Condition()
        self._working = False

    def copy(self) -> "Prover":
        """Returns a prover that starts with the same accounts, and keeps its own from then on."""
        with self._state:
            return Prover(self._entries)

    def seconds_for(self, claim: Claim) -> float:
        """Estimates how long `prove` takes. Confirming an account is ten times quicker than making it."""
        return claim.seconds / 10 if claim.path in self._entries else claim.seconds

    def knows(self, claim: Claim) -> bool:
        """Says whether `proof` can answer for a claim."""
        return self._current(claim) is not None

    def proof(self, claim: Claim, part: str = "") -> Proof:
        """Returns what is known of a target, or of the path `part` in it. It reads nothing."""
        entry = self._current(claim)
        if entry is None:
            return Proof(pending=True)
        inside = part and f"{part}/"
        strangers = entry.account.strangers
        if part:
            itself = strangers[bisect_left(strangers, part) : bisect_right(strangers, part)]
            # In order of code points, "0" follows "/".
            below = strangers[bisect_left(strangers, inside) : bisect_left(strangers, f"{part}0")]
            strangers = (*itself, *(name.removeprefix(inside) for name in below))
        gaps = (gap for folder, gap in entry.gaps if folder.startswith(inside) or inside.startswith(folder))
        return Proof(strangers, tuple(dict.fromkeys(gaps)))

    def prove(self, claim: Claim) -> None:
        """Reads a target now, as far as is needed. It waits for another thread that is reading the same."""
        with self._state:
            self._state.wait_for(lambda: claim.path not in self._reading)
            self._reading.add(claim.path)
        try:
            entry = self._current(claim) or _read(claim, self._entries.get(claim.path))
            with self._state:
                self._entries.pop(claim.path, None)
                self._entries[claim.path] = entry
                if len(self._entries) > _MOST_KEPT:
                    del self._entries[next(iter(self._entries))]
        finally:
            with self._state:
                self._reading.remove(claim.path)
                self._state.notify_all()

    def prove_later(self, claims: Iterable[Claim]) -> None:
        """Has one background thread read these targets in turn. It ends when none is left."""
        with self._state:
            self._waiting |= {claim.path: claim for claim in claims}
            if self._waiting and not self._working:
                self._working = True
                threading.Thread(target=self._work, name="prover", daemon=True).start()

    def _work(self) -> None:
        try:
            while claim := self._next():
                self.prove(claim)
        except BaseException:
            self._working = False
            raise

    def _next(self) -> Claim | None:
        with self._state:
            self._working = bool(self._waiting)
            return self._waiting.pop(next(iter(self._waiting))) if self._waiting else None

    def _current(self, claim: Claim) -> _Entry | None:
        entry = self._entries.get(claim.path)
        return (
            entry if entry and entry.covers_contents(claim) and entry.claim.project == claim.project else None
        )


def _read(claim: Claim, earlier: _Entry | None) -> _Entry:
    if earlier and earlier.covers_contents(claim):
        entry = earlier._replace(claim=earlier.claim._replace(project=claim.project))
    else:
        began = time.time()
        try:
            stamp = stamp_of(claim.path)
            unchanged = earlier and (earlier.stamp, earlier.claim.rule) == (stamp, claim.rule)
            account = (
                earlier.account
                if earlier and unchanged
                else account_for(claim.path, claim.rule, claim.caches)
            )
            entry = _Entry(claim, began, stamp, account, ())
        except OSError:
            entry = _Entry(claim, began, None, _UNREADABLE, ())
    uncovered = ((folder, gap) for folder, check in entry.account.recipes if (gap := check()))
    return entry._replace(gaps=(*entry.account.gaps, *uncovered))


PROVER = Prover()
"""All requests share one, as they share any cache of a pure function."""
