"""The actor that saves scans and brings them back."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.history import (
    Baseline,
    BaselineLookup,
    GetBaseline,
    RestoreSnapshot,
    SaveSnapshot,
)
from elbowroom.protocol.messages.settings import GetSettings
from elbowroom.protocol.text import escape
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.wire import Json
from elbowroom.services.cleanup.catalogue.loading import load_catalogue
from elbowroom.services.cleanup.finding.inspection import inspected, with_catalogue
from elbowroom.services.disk.history.archive import Snapshot
from elbowroom.services.disk.history.changes import counterparts
from elbowroom.services.disk.history.retention import Stored
from elbowroom.services.disk.history.store import SnapshotStore, as_filed
from elbowroom.services.runtime.actor import Actor, concurrent_handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.home import Home

log = logging.getLogger(__name__)

T = TypeVar("T")


class Snapshots(Actor):
    """Saves each finished scan, restores the latest, and finds baselines to compare with."""

    def __init__(self, home: Home, mesh: Mesh) -> None:
        self._home = home
        self._store = SnapshotStore(home.state / "snapshots")
        self._mesh = mesh
        self._writing = anyio.Lock()
        self._stored: list[Stored] = []
        self._unsaved: dict[str, str] = {}  # By root: why its latest scan was not saved.
        # A page asks again at every zoom. Each tree's last baseline lives as long as the tree does.
        self._baselines: WeakKeyDictionary[Tree, tuple[Path, Baseline]] = WeakKeyDictionary()

    async def start(self) -> None:
        max_size = await self._max_size()
        await self._in_store(lambda: self._store.tidy(max_size))

    def report(self) -> Json:
        damaged = [str(stored.path) for stored in self._stored if stored.damaged]
        return {
            "snapshots": len(self._stored) - len(damaged),
            "bytes": sum(stored.size for stored in self._stored),
            **({"damaged": damaged} if damaged else {}),
            **(
                {"not_saved": {escape(root): why for root, why in self._unsaved.items()}}
                if self._unsaved
                else {}
            ),
        }

    @concurrent_handler
    async def _save(self, request: SaveSnapshot) -> None:
        root = request.scan.root
        if await anyio.to_thread.run_sync(self._repeats_a_snapshot, request.scan):
            return  # Restarts would otherwise push out the scans that tell of a change.
        try:
            async with self._writing:
                snapshot, max_size = Snapshot(request.scan, request.scan.exclude), await self._max_size()
                await self._in_store(lambda: self._store.save(snapshot, max_size))
        except (OSError, Refusal) as error:
            self._unsaved[root] = getattr(error, "strerror", None) or str(error).rstrip(".")
            log.warning("The scan of %s was not saved: %s", escape(root), self._unsaved[root])
        else:
            self._unsaved.pop(root, None)

    async def _max_size(self) -> int:
        return (await self._mesh.ask(GetSettings())).config.snapshots.max_size

    def _repeats_a_snapshot(self, scan: Scan) -> bool:
        kept = (stored.dated for stored in self._store.history(scan.root) if not stored.damaged)
        return scan.confirms is not None and as_filed(scan.confirms) in kept

    @concurrent_handler
    async def _restore(self, request: RestoreSnapshot) -> Scan | None:
        newest = await self._in_store(
            lambda: next(filter(None, map(self._store.load, self._store.history(request.root))), None)
        )
        if newest is None or set(newest.exclude) != set(request.exclude):
            return None
        # The first reply needs the findings, and would otherwise share the cores with the refresh.
        scan = with_catalogue(newest.scan, await anyio.to_thread.run_sync(load_catalogue, self._home))
        return await anyio.to_thread.run_sync(inspected, scan, abandon_on_cancel=True)

    @concurrent_handler
    async def _get_baseline(self, request: GetBaseline) -> BaselineLookup:
        scan = request.scan
        known = self._baselines.get(scan.tree)
        found = await self._in_store(lambda: self._find_baseline(request, known))
        if found:
            self._baselines[scan.tree] = found
        history = await anyio.to_thread.run_sync(self._store.history, scan.root)
        dates = tuple(stored.dated for stored in _earlier(history, scan) if not stored.damaged)
        troubles = [
            f"A damaged snapshot was set aside: {escape(str(stored.path))}"
            for stored in history
            if stored.damaged
        ]
        if why := self._unsaved.get(scan.root):
            troubles.append(f"The latest scan was not saved: {why}.")
        return BaselineLookup(found[1] if found else None, tuple(troubles), dates)

    def _find_baseline(
        self, request: GetBaseline, known: tuple[Path, Baseline] | None
    ) -> tuple[Path, Baseline] | None:
        scan = request.scan
        earlier = _earlier(self._store.history(scan.root), scan)
        too_new = [stored for stored in earlier if _is_too_new(stored, request)]
        for stored in (*earlier[len(too_new) :], *reversed(too_new)):
            if known and known[0] == stored.path:
                return known
            snapshot = self._store.load(stored)
            # An export's file may since have been written over with that of another folder.
            if snapshot and snapshot.scan.tree.root == scan.tree.root:
                return stored.path, Baseline(snapshot.scan, counterparts(snapshot.scan.tree, scan.tree))
        return None

    async def _in_store(self, work: Callable[[], T]) -> T:
        """Runs work on a thread, then lists the store again for `report`.

        Even a read can set a damaged file aside.
        """
        outcome = await anyio.to_thread.run_sync(work)
        self._stored = await anyio.to_thread.run_sync(self._store.everything)
        return outcome


def _earlier(history: list[Stored], scan: Scan) -> list[Stored]:
    """Returns the snapshots from before a scan and, if live changes have updated it, its own."""
    own = as_filed(scan.dated)
    return [stored for stored in history if stored.dated < own or (scan.updated and stored.dated == own)]


def _is_too_new(stored: Stored, request: GetBaseline) -> bool:
    if request.dated is not None:
        return stored.dated > request.dated
    if request.since is not None:
        # In whole seconds, so that a time copied from a reply finds its scan.
        return int(stored.dated) > request.since
    return stored.dated >= as_filed(request.scan.confirms or request.scan.dated)
