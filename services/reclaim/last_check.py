"""The last check of an item: its contents, and all the evidence for removing it, are read again from disk."""

import math
import os
import posixpath
import time

import anyio
from attrs import evolve

from elbowroom.native.real_paths import real_home
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan, ScanFolder
from elbowroom.protocol.paths import contains_path
from elbowroom.services.cleanup.candidates import Appraisal
from elbowroom.services.cleanup.files.naming import with_files
from elbowroom.services.cleanup.judging.needs.usage import Usage
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.filesystem.contents import Totals
from elbowroom.services.reclaim.planning.freshness import require_trusted
from elbowroom.services.reclaim.planning.offers import Offers
from elbowroom.services.reclaim.planning.plan import PlanItem
from elbowroom.services.reclaim.planning.review import appraise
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
        if item.assessment.obstacle:
            raise Refusal(item.assessment.obstacle)
        self._whole = self._whole or await self._read_again(self._root, self._latest)
        await anyio.to_thread.run_sync(removal.check_unchanged, self._root, item.path, item.contents)
        scope = await anyio.to_thread.run_sync(self._scope, item)
        self._nearby = await self._read_again(scope, self._nearby)
        # Marks and processes come last, since the steps above can take a minute.
        whole = await appraise(self._whole, self._mesh)
        whole = evolve(whole, known_usage=await anyio.to_thread.run_sync(self._fresh_usage))
        await anyio.to_thread.run_sync(
            self._require_no_objection, item, evolve(whole, scan=self._nearby), whole
        )

    def _scope(self, item: PlanItem) -> str:
        """Returns the folder that holds all the evidence about an item: its project, if it has one."""
        root = self._root
        if item.project_of is None:
            return item.path if item.contents.totals.folders else posixpath.dirname(item.path)
        folder = parent = posixpath.dirname(item.project_of)
        while contains_path(root, folder) and folder not in (real_home(), "/"):
            if os.path.lexists(posixpath.join(folder, ".git")):
                return folder
            folder = posixpath.dirname(folder)
        return parent if contains_path(root, parent) else root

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

    def _require_no_objection(self, item: PlanItem, nearby: Appraisal, whole: Appraisal) -> None:
        """Assesses the item again in the scan of its project, and then in that of the whole root."""
        nearby = evolve(nearby, scan=with_files(nearby.scan, [item.path]))
        place = nearby.scan.tree.find(item.path)
        if place is None or Totals.of(nearby.scan.tree, place) != item.contents.totals:
            raise removal.Changed(removal.OTHER_FILES)
        for part in item.parts:
            if in_use := nearby.usage.of(part.path):  # Even if the list said so: the process must end first.
                raise Refusal(in_use)
        fresh = Offers(nearby, self._unfinished).assessment(
            nearby.candidate(place), copy=item.assessment.copy
        )
        accepted = item.assessment
        if accepted.link and fresh.link:  # Of several links, a smaller tree may name another.
            accepted = evolve(accepted, cautions=(*accepted.cautions, fresh.link))
        if why := fresh.objection(accepted):
            raise Refusal(why)
        # Only the whole tree knows of links into the item from outside its project.
        if place := whole.scan.tree.find(item.path):
            latest = Offers(whole, self._unfinished).assessment(whole.candidate(place), copy=accepted.copy)
            if why := latest.objection(item.assessment):
                raise Refusal(why)
