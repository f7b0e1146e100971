"""The last check of an item: its contents, and all the facts about it, are read again and judged again."""

import math
import os
import posixpath
import time
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice

import anyio
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan, ScanFolder
from elbowroom.protocol.paths import contains_path, lineage
from elbowroom.services.cleanup.finding.ancestry import notable_in
from elbowroom.services.cleanup.finding.inspection import catalogue_of
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.facts import Facts
from elbowroom.services.cleanup.judging.judge import judge
from elbowroom.services.cleanup.judging.needs.links import launching_folders
from elbowroom.services.cleanup.judging.needs.usage import Usage
from elbowroom.services.cleanup.judging.proof.claims import ENDLESS
from elbowroom.services.cleanup.judging.proof.prover import PROVER
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.filesystem.contents import Totals
from elbowroom.services.reclaim.planning.freshness import require_trusted
from elbowroom.services.reclaim.planning.listing import Listing
from elbowroom.services.reclaim.planning.plan import PlanItem
from elbowroom.services.reclaim.planning.review import current_marks, require_known_protections
from elbowroom.services.reclaim.remnants import UnfinishedDeletions
from elbowroom.services.runtime.mesh import Mesh

# A scan, or a look at the processes, counts as fresh for this many times as long as it took. Otherwise a
# project with a thousand `__pycache__` folders would be scanned for each, and a large root twice in a row.
_REUSE = 4

# A project with more entries than this is quicker to scan again than to look over for changes.
_MOST_LOOKED_OVER = 2000

# FAT dates a file up to this many seconds early.
_COARSEST_CLOCK = 2


class LastCheck:
    """Checks the items of one batch.

    The root is scanned again once, and the picked targets' files are checked against their records then,
    since removing one cache can take away another's record. Each item's project is read again in its turn.
    """

    def __init__(
        self, mesh: Mesh, latest: Scan, unfinished: UnfinishedDeletions, picked: Collection[str]
    ) -> None:
        self._mesh, self._latest, self._unfinished, self._picked = mesh, latest, unfinished, picked
        self._root = latest.root
        self._whole: Examiner | None = None
        self._nearby: Scan | None = None
        self._usage, self._usage_expires = Usage(), -math.inf
        self._launching: list[str] = []
        self._notable = frozenset[str]()
        self._seen_above: dict[str, list[str]] = {}
        """The notable names in each folder above a project, when a scan last found nothing wrong in it."""
        self._reading_above: dict[str, list[str]] = {}
        """The same, just before the scan that is under way."""

    async def require_as_shown(self, item: PlanItem) -> None:
        """Refuses unless the item is the one that was shown, and nothing new speaks against removing it."""
        if self._whole is None:
            await anyio.to_thread.run_sync(require_trusted, self._latest)
            scan = await self._read_again(self._root, self._latest)
            self._whole = await anyio.to_thread.run_sync(self._begin, scan)
        whole, nearby = self._whole, None
        if scope := await anyio.to_thread.run_sync(self._compare, item, whole.scan):
            earlier = None if self._reading_above else self._nearby
            nearby = self._nearby = await self._read_again(scope, earlier)
        # Marks and processes come last, since the steps above can take a minute.
        marks = await current_marks(whole.scan, self._mesh, about=item.path)
        if item.project:  # A link into the item counts unless it lies in a target that is starred too.
            around = await current_marks(whole.scan, self._mesh, about=item.project)
            marks += tuple(mark for mark in around if not contains_path(item.path, mark.path))
        await anyio.to_thread.run_sync(self._require_no_objection, item, evolve(whole, marks=marks), nearby)

    def _begin(self, scan: Scan) -> Examiner:
        """Returns the batch's examiner. It has a prover of its own, so that no other request disturbs it."""
        examiner = Examiner(scan, time.time(), (), patience=ENDLESS, prover=PROVER.copy())
        require_known_protections(examiner)
        places = filter(None, map(scan.tree.find, self._picked))
        examiner.proofs.gather(
            filter(None, (examiner.findings.at(scan.tree, place).target for place in places))
        )
        self._launching, self._notable = launching_folders(), catalogue_of(scan).notable
        return examiner

    def _compare(self, item: PlanItem, whole: Scan) -> str | None:
        """Refuses an item whose contents have changed. Returns the folder to scan again for it, if any."""
        require_trusted(self._latest)
        if item.judgement.obstacle:
            raise Refusal(item.judgement.obstacle)
        removal.check_unchanged(self._root, item.path, item.contents)
        self._reading_above = {}
        if item.project is None:
            return item.path if item.contents.totals.folders else posixpath.dirname(item.path)
        if not contains_path(self._root, item.project):
            return self._root
        return None if self._is_as_scanned(item.project, item.path, whole.started) else item.project

    def _is_as_scanned(self, project: str, item: str, scanned: float) -> bool:
        """Says whether nothing that bears on an item has changed, in or around its project, since a scan."""
        try:
            for folder in filter(partial(_has_changed, since=scanned), islice(lineage(project), 1, None)):
                # A home or a temporary folder changes all the time, but a scan sees only these names in it.
                names = notable_in(folder, self._notable)
                if ".git" in names or names != self._seen_above.get(folder):
                    self._reading_above[folder] = names
            if self._reading_above or any(
                _has_changed(each, scanned) for each in (project, *self._launching)
            ):
                return False
            for number, entry in enumerate(_entries_beside(project, item)):
                is_worktree = entry.name == ".git" and not entry.is_dir(follow_symlinks=False)
                changed = entry.stat(follow_symlinks=False).st_ctime
                if is_worktree or number > _MOST_LOOKED_OVER or changed >= scanned - _COARSEST_CLOCK:
                    return False
        except OSError:
            return False
        return True

    async def _read_again(self, folder: str, earlier: Scan | None) -> Scan:
        """Scans a folder, or returns the `earlier` scan if that is of the same folder and still fresh."""
        if (
            earlier
            and earlier.tree.root == folder
            and time.time() < earlier.started + _REUSE * earlier.seconds
        ):
            return earlier
        return evolve(await self._mesh.ask(ScanFolder(folder)), root=self._root)

    def _fresh_usage(self) -> Usage:
        if (began := time.monotonic()) >= self._usage_expires:
            self._usage = Usage.now()
            self._usage_expires = began + _REUSE * (time.monotonic() - began)
        return self._usage

    def _require_no_objection(self, item: PlanItem, whole: Examiner, nearby: Scan | None) -> None:
        """Judges the item again in the scan of its surroundings, if there is one, and in that of the root."""
        whole = evolve(whole, now=time.time(), known_usage=self._fresh_usage())
        for part in item.parts:
            if in_use := whole.usage.of(part.path):  # Even if the list said so: the process must end first.
                raise Refusal(in_use)
        # Only the whole tree knows of links into the item from outside its project.
        readings = [self._facts(item, whole)]
        if nearby:
            fresh = self._facts(item, evolve(whole, scan=nearby, confirmed=whole.scan.started))
            # Of several links, a smaller tree may name another.
            readings.insert(0, evolve(fresh, link=readings[0].link or fresh.link))
        for facts in readings:
            if why := judge(facts).objection(item.judgement):
                raise Refusal(why)
        self._seen_above |= self._reading_above

    def _facts(self, item: PlanItem, examiner: Examiner) -> Facts:
        place = examiner.scan.tree.find(item.path)
        if place is None or Totals.of(examiner.scan.tree, place) != item.contents.totals:
            raise removal.Changed(removal.OTHER_FILES)
        return evolve(Listing(examiner, self._unfinished).item(place).facts, spare=item.judgement.spare)


def _has_changed(folder: str, since: float) -> bool:
    return os.path.exists(folder) and os.stat(folder).st_ctime >= since - _COARSEST_CLOCK


def _entries_beside(project: str, item: str) -> Iterator[os.DirEntry[str]]:
    """Yields all that is in a project, apart from an item and the depths of `.git`, where no index is."""
    waiting = [project]
    while waiting:
        folder = waiting.pop()
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if entry.path != item]
        yield from entries
        if not folder.endswith("/.git"):
            waiting += (entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
