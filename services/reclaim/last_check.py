"""The last check of an item: its contents, and all the evidence for removing it, are read again from disk."""

import math
import posixpath
import time

import anyio
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan, ScanFolder
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.tree.measured import Place
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.facts import Facts
from elbowroom.services.cleanup.judging.judge import judge
from elbowroom.services.cleanup.judging.needs.usage import Usage
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.filesystem.contents import Totals
from elbowroom.services.reclaim.planning.freshness import require_trusted
from elbowroom.services.reclaim.planning.listing import Listing
from elbowroom.services.reclaim.planning.plan import PlanItem
from elbowroom.services.reclaim.planning.review import examine
from elbowroom.services.reclaim.remnants import UnfinishedDeletions
from elbowroom.services.runtime.mesh import Mesh

# A scan, or a look at the processes, counts as fresh for this many times as long as it took. Otherwise a
# project with a thousand `__pycache__` folders would be scanned for each, and a large root twice in a row.
_REUSE = 4


class LastCheck:
    """Checks the items of one batch: the root is read again once, and each item's project in its turn."""

    def __init__(self, mesh: Mesh, latest: Scan, unfinished: UnfinishedDeletions) -> None:
        self._mesh, self._latest, self._unfinished = mesh, latest, unfinished
        self._root = latest.root
        self._whole: Scan | None = None
        self._nearby: Scan | None = None
        self._usage, self._usage_expires = Usage(), -math.inf

    async def require_as_shown(self, item: PlanItem) -> None:
        """Refuses unless the item is the one that was shown, and nothing new speaks against removing it."""
        await anyio.to_thread.run_sync(require_trusted, self._latest)
        if item.judgement.obstacle:
            raise Refusal(item.judgement.obstacle)
        self._whole = self._whole or await self._read_again(self._root, self._latest)
        await anyio.to_thread.run_sync(removal.check_unchanged, self._root, item.path, item.contents)
        scope = await anyio.to_thread.run_sync(self._scope, item)
        self._nearby = await self._read_again(scope, self._nearby)
        # Marks and processes come last, since the steps above can take a minute.
        whole = await examine(self._whole, self._mesh)
        whole = evolve(whole, known_usage=await anyio.to_thread.run_sync(self._fresh_usage))
        await anyio.to_thread.run_sync(
            self._require_no_objection, item, evolve(whole, scan=self._nearby), whole
        )

    def _scope(self, item: PlanItem) -> str:
        """Returns the folder that holds all the evidence about an item: its project, if it has one."""
        if item.project is None:
            return item.path if item.contents.totals.folders else posixpath.dirname(item.path)
        return item.project if contains_path(self._root, item.project) else self._root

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

    def _require_no_objection(self, item: PlanItem, nearby: Examiner, whole: Examiner) -> None:
        """Assesses the item again in the scan of its project, and then in that of the whole root."""
        place = nearby.scan.tree.find(item.path)
        if place is None or Totals.of(nearby.scan.tree, place) != item.contents.totals:
            raise removal.Changed(removal.OTHER_FILES)
        for part in item.parts:
            if in_use := nearby.usage.of(part.path):  # Even if the list said so: the process must end first.
                raise Refusal(in_use)
        # Only the whole tree knows of links into the item from outside its project.
        in_whole = whole.scan.tree.find(item.path)
        latest = self._facts(item, whole, in_whole) if in_whole else None
        fresh = self._facts(item, nearby, place)
        if latest and latest.link:  # Of several links, a smaller tree may name another.
            fresh = evolve(fresh, link=latest.link)
        for facts in filter(None, (fresh, latest)):
            if why := judge(facts).objection(item.judgement):
                raise Refusal(why)

    def _facts(self, item: PlanItem, examiner: Examiner, place: Place) -> Facts:
        return evolve(Listing(examiner, self._unfinished).item(place).facts, spare=item.judgement.spare)
