"""Asks the prover about the targets of one scan, and decides how long a reply waits for it."""

import math
import time
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import lineage
from elbowroom.protocol.tree.measured import Place
from elbowroom.services.cleanup.finding.findings import Findings, Target
from elbowroom.services.cleanup.finding.inspection import catalogue_of
from elbowroom.services.cleanup.finding.variables import Variables
from elbowroom.services.cleanup.judging.facts import Proof
from elbowroom.services.cleanup.judging.proof.prover import Claim, Prover
from elbowroom.services.cleanup.judging.reach import why_incomplete

# Checking a file against its record takes about this long, and hashing a byte that long.
_SECONDS_A_FILE, _SECONDS_A_BYTE = 100e-6, 1 / 300e6

_ARCHIVE_CACHES = ("npm", "yarn")


class Patience(NamedTuple):
    """How long a reply waits for files to be checked. The rest is checked in the background."""

    expected: float
    """If the work is expected to take more seconds than this, the reply waits for none of it."""
    at_most: float
    """No further target is begun after this many seconds."""


# A reply that only mentions stars, one that is about them, the user's list, and the last check.
IN_PASSING, BRIEF, PATIENT = Patience(0.5, 3), Patience(8, 15), Patience(math.inf, 60)
ENDLESS = Patience(math.inf, math.inf)


class Proofs:
    """The proofs of one scan's targets.

    With `confirmed`, an account made since that time stands, and only the recipes are read again.
    """

    def __init__(
        self, scan: Scan, findings: Findings, prover: Prover, patience: Patience, confirmed: float | None
    ) -> None:
        self._scan, self._prover, self._patience, self._confirmed = scan, prover, patience, confirmed
        self._findings = findings
        self._claims: dict[str, Claim | Proof | None] = {}

    def gather(self, targets: Iterable[Target], patience: Patience | None = None) -> None:
        """Checks those of these targets that were not asked about before, largest first. Blocking."""
        new = {path: each for each in targets if (path := each.whole or each.path) not in self._claims}
        self._claims |= {path: self._claim(path, target) for path, target in new.items()}
        claims = (claim for path in new if isinstance(claim := self._claims[path], Claim))
        waiting = sorted(
            (each for each in claims if not self._prover.knows(each)), key=lambda each: -each.seconds
        )
        expected, at_most = patience or self._patience
        deadline = time.monotonic() + at_most
        for claim in waiting if sum(map(self._prover.seconds_for, waiting)) <= expected else ():
            if time.monotonic() < deadline:
                self._prover.prove(claim)
        self._prover.prove_later(claim for claim in waiting if not self._prover.knows(claim))

    def of(self, target: Target, path: str) -> Proof | None:
        """Returns the proof for a path that is or lies in a target, or None if no proof would star it."""
        whole = target.whole or target.path
        if whole not in self._claims:
            self.gather([target])
        claim = self._claims[whole]
        return self._prover.proof(claim, path[len(whole) + 1 :]) if isinstance(claim, Claim) else claim

    def _claim(self, path: str, target: Target) -> Claim | Proof | None:
        """Returns what to ask the prover, or the answer if the disk need not or may not be read."""
        scan, rule, tree = self._scan, target.rule, self._scan.tree
        if not rule.knows_contents:
            unknown = Proof(gaps=("Nothing tells its tool's files from others in it.",))
            return unknown if target.regenerates and not rule.caution else None
        if not scan.local:
            return Proof(gaps=("Its files are not on this machine, so they were not checked.",))
        place = self._findings.target_places.get(path)
        # A target around the root may hold excluded files that this tree does not show.
        if why_incomplete(tree, place) if place else (scan.exclude and self._confirmed is None):
            return Proof(gaps=("Part of it was not scanned, so its files were not checked.",))
        folder = (place or Place(0)).folder
        files, size = tree.files.item(folder), tree.apparent.item(folder)
        seconds = files * _SECONDS_A_FILE + size * _SECONDS_A_BYTE
        if self._confirmed is not None:
            return Claim(path, rule, self._caches, self._confirmed, None, object(), seconds)
        beside = tree.walk.folders[max(tree.parent.item(folder), 0)]
        contents = (files, size, tree.newest.item(folder), tree.end.item(folder) - folder)
        project = (int(beside["files"]), int(beside["apparent"]), target.project_written)
        return Claim(
            path, rule, self._caches, self._last_read(path), contents, target.project and project, seconds
        )

    def _last_read(self, path: str) -> float:
        at, below = self._readings
        return max(self._scan.started, below.get(path, 0), *(at.get(step, 0) for step in lineage(path)))

    @cached_property
    def _readings(self) -> tuple[Mapping[str, float], Mapping[str, float]]:
        """When each folder was last read again as a whole, and when any part of it was."""
        readings = sorted(self._scan.readings, key=lambda reading: reading.time)
        at = {reading.path: reading.time for reading in readings}
        return at, {step: reading.time for reading in readings for step in lineage(reading.path)}

    @cached_property
    def _caches(self) -> Mapping[str, list[str]]:
        catalogue = catalogue_of(self._scan)
        variables = Variables(catalogue.variables)
        locations = {rule.id: rule.locations for rule in catalogue.caches}
        return {name: list(variables.on_disk(*locations.get(name, ()))) for name in _ARCHIVE_CACHES}
