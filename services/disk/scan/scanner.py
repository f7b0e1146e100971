"""Defines the actor that runs walks."""

import os
from contextlib import suppress
from functools import partial

import anyio
from attrs import evolve

from elbowroom.native.btrfs import is_subvolume_of
from elbowroom.native.mounts import mount_points, read_mounts
from elbowroom.native.plan import BACKGROUND
from elbowroom.native.walker import describe_walker
from elbowroom.protocol.config import Config
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import CountScan, PeekScan, Reading, RunScan, Scan, ScanFolder, Sweep
from elbowroom.protocol.messages.settings import GetSettings
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.tree.terms import EntryKind, Progress
from elbowroom.protocol.wire import Json
from elbowroom.services.cleanup.catalogue.loading import load_catalogue
from elbowroom.services.cleanup.finding.inspection import Inspection, inspected, with_catalogue
from elbowroom.services.cleanup.finding.tracking import NO_ANSWERS, merge_answers
from elbowroom.services.disk.scan.graft import graft
from elbowroom.services.disk.scan.job import ScanJob, with_fresh_volumes
from elbowroom.services.host.exclusions import client_exclusions
from elbowroom.services.runtime.actor import Actor, concurrent_handler, handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.home import Home

# How long a cancelled scan can keep a worker thread waiting.
_WAIT_SLICE = 0.25


class Scanner(Actor):
    """Walks folders on request. It keeps no tree: a scan is the reply to `RunScan`."""

    def __init__(self, home: Home, mesh: Mesh) -> None:
        self._home = home
        self._git_answers = NO_ANSWERS
        self._mesh = mesh
        self._running: dict[str, tuple[str, ScanJob]] = {}  # By root: the folder being walked.

    def report(self) -> Json:
        return describe_walker() | {"scans": len(self._running)}

    @concurrent_handler
    async def _run_scan(self, request: RunScan) -> Scan:
        if request.earlier:  # A restored snapshot has just asked git about the same repositories.
            self._remember_git_answers(request.earlier)
        return await self._inspect(await self._measure(request))

    @concurrent_handler
    async def _sweep(self, request: Sweep) -> Scan:
        config = await self._settings(request.cross_mounts, request.exclude)
        return await self._walk(None, request.root, config, niceness=BACKGROUND)

    @concurrent_handler
    async def _scan_folder(self, request: ScanFolder) -> Scan:
        config = await self._settings(cross_mounts=False)
        return await self._inspect(await self._walk(None, request.path, config))

    @concurrent_handler
    async def _peek(self, request: PeekScan) -> Scan | None:
        path, scanning = self._running.get(request.root, (None, None))
        if scanning is None or path != request.root:
            return None
        return await anyio.to_thread.run_sync(scanning.so_far)

    @handler
    async def _count(self, request: CountScan) -> Progress:
        _, scanning = self._running.get(request.root, (None, None))
        return scanning.walker.progress() if scanning else Progress()

    async def _inspect(self, scan: Scan) -> Scan:
        """Attaches the findings to a finished scan, so that no reply has to compute them."""
        scan = with_catalogue(scan, Inspection.of(scan).catalogue, self._git_answers)
        scan = await anyio.to_thread.run_sync(inspected, scan, abandon_on_cancel=True)
        self._remember_git_answers(scan)
        return scan

    def _remember_git_answers(self, scan: Scan) -> None:
        self._git_answers = merge_answers(self._git_answers, Inspection.of(scan).git_answers)

    async def _measure(self, request: RunScan) -> Scan:
        root, earlier = request.root, request.earlier
        config = await self._settings(request.cross_mounts, request.exclude)
        if earlier and request.path and _can_be_patched(earlier, config):
            folder = await anyio.to_thread.run_sync(_nearest_surviving, earlier, request.path)
            with suppress(Refusal):  # It cannot be opened any more, which a full scan will record.
                if folder and (refreshed := await self._refresh(earlier, folder, config)):
                    return refreshed
        # Meanwhile tools answer from the earlier scan, and those answers come first.
        return await self._walk(root, root, config, niceness=BACKGROUND if earlier else 0)

    async def _settings(self, cross_mounts: bool, exclude: tuple[str, ...] | None = None) -> Config:
        config = (await self._mesh.ask(GetSettings())).config
        exclude = client_exclusions(config.exclude) if exclude is None else exclude
        return evolve(config, cross_mounts=cross_mounts, exclude=exclude)

    async def _refresh(self, earlier: Scan, folder: int, config: Config) -> Scan | None:
        fresh = await self._walk(earlier.root, earlier.tree.path(folder), config)
        # What a scan enters depends on all that it has seen, so a part can only confirm the earlier choices.
        if _boundaries(fresh, 0) != _boundaries(earlier, folder):
            return None
        tree = await anyio.to_thread.run_sync(graft, earlier.tree, folder, fresh.tree.walk)
        if tree is None:
            return None
        others = (reading for reading in earlier.readings if not contains_path(fresh.root, reading.path))
        readings = (*others, Reading(fresh.root, fresh.started))
        refreshed = evolve(
            earlier,
            tree=tree,
            revised=fresh.started,
            readings=readings,
            updated=0,
            scanned=None,
            watched=None,
        )
        return await anyio.to_thread.run_sync(with_fresh_volumes, refreshed)

    async def _walk(self, root: str | None, path: str, config: Config, niceness: int = 0) -> Scan:
        """Walks a path. With a `root`, the walk's progress is reported as that root's."""
        catalogue = await anyio.to_thread.run_sync(load_catalogue, self._home)
        start = partial(ScanJob, path, config, catalogue, niceness=niceness)
        scanning = await anyio.to_thread.run_sync(start, abandon_on_cancel=True)
        if root:
            self._running[root] = (path, scanning)
        try:
            while not await anyio.to_thread.run_sync(
                scanning.walker.wait, _WAIT_SLICE, abandon_on_cancel=True
            ):
                pass
            return await anyio.to_thread.run_sync(scanning.so_far)
        finally:
            scanning.walker.cancel()
            if root and self._running.get(root) == (path, scanning):
                del self._running[root]


def is_still_skipped(scan: Scan, place: Place) -> bool:
    """Says whether a place is a mount or a snapshot that the scan skipped, and is still there. Blocking."""
    if place.file is None or not scan.local or scan.from_snapshot:
        return False
    kind, path = scan.tree.entry(place.file)["kind"], scan.tree.path(*place)
    if kind not in (EntryKind.MOUNT, EntryKind.SNAPSHOT, EntryKind.REPEAT):
        return False
    return path in mount_points() or is_subvolume_of(path, path, read_mounts())


def _can_be_patched(scan: Scan, config: Config) -> bool:
    is_current = scan.status == "done" and scan.local and not scan.from_snapshot
    return is_current and scan.cross_mounts == config.cross_mounts


def _boundaries(scan: Scan, folder: int) -> dict[str, EntryKind | None]:
    """Returns, by path, why each subvolume or mount below a folder was skipped, or None if it was entered."""
    tree, top = scan.tree, scan.tree.path(folder)
    entered = (each.path for each in scan.crossings if each.path != top and contains_path(top, each.path))
    return dict.fromkeys(entered) | {
        tree.path(*tree.place_of_entry(entry)): kind
        for kind in (EntryKind.SNAPSHOT, EntryKind.REPEAT)
        for entry in tree.skipped(kind, folder)
    }


def _nearest_surviving(scan: Scan, path: str) -> int:
    """Finds the tree's deepest folder, at or above `path`, that is still a real folder on the same volume."""
    tree, entered = scan.tree, {crossing.path for crossing in scan.crossings}
    while path.startswith(tree.root) and path != tree.root:
        place = tree.find(path)
        real = os.path.realpath(path) == path and os.path.isdir(path)
        if real and os.path.ismount(path) == (path in entered) and place and place.file is None:
            return place.folder
        path = os.path.dirname(path)
    return 0
