"""Defines the actor that holds the latest tree of each root."""

import math
import os
import time
from contextlib import suppress

import anyio
from attrs import evolve

from elbowroom.protocol.config import Config
from elbowroom.protocol.errors import Refusal, Unavailable
from elbowroom.protocol.messages.disk import (
    CountScan,
    CrossMounts,
    GetCrossMounts,
    GetProgress,
    GetScan,
    PeekScan,
    Rescan,
    RunScan,
    Scan,
    ScanFinished,
    StopScan,
    TreeChanged,
    WaitForScan,
)
from elbowroom.protocol.messages.history import RestoreSnapshot, SaveSnapshot
from elbowroom.protocol.messages.settings import GetSettings
from elbowroom.protocol.remote import is_remote
from elbowroom.protocol.requester import Requester, current_requester, on_behalf_of
from elbowroom.protocol.tree.terms import Progress
from elbowroom.protocol.wire import Json
from elbowroom.services.disk.history.changes import drift_within_noise
from elbowroom.services.disk.live.current import CurrentScan
from elbowroom.services.disk.scan.client_findings import ClientFindings
from elbowroom.services.host.exclusions import client_exclusions
from elbowroom.services.runtime.actor import Actor, concurrent_handler, handler
from elbowroom.services.runtime.condition import Condition
from elbowroom.services.runtime.memory import EvictionPolicy, trim_heap
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.serving.client_counter import ClientCounter
from elbowroom.services.storage.home import Home

# A tree that nobody has asked for in this long gives its memory back.
EVICT_AFTER = 30 * 60.0

# Watches go back to the user's other programs once no client has been attached for this long. A series of
# commands, each of which attaches for a moment, stays live.
UNWATCH_AFTER = 3 * 60.0

# A tree also holds the columns computed from its tables, and a baseline to compare with.
_TABLE_COPIES = 3

# Everyone who watches a scan shares one partial tree for this long.
_PEEK_LIFETIME = 0.4

_STOPPED = "The user stopped the scan."


class _Analysis:
    """An analysis is the state of one root.

    Scans are numbered by ticket, and requests that arrive during one scan share the next.
    """

    def __init__(self, root: str, cross_mounts: bool, exclude: tuple[str, ...]) -> None:
        self.root = root
        self.cross_mounts = cross_mounts
        self.chosen_cross_mounts: bool | None = None  # The user's choice for this root, over the setting.
        self.exclude = exclude
        self.requester = Requester()  # Whose environment the next scan runs with.
        self._scan: Scan | None = None
        self.findings: ClientFindings | None = None
        self.current: CurrentScan | None = None
        """A finished local scan is held here, with its findings, in place of the two above."""
        self.failure: Refusal | None = None
        self.wanted: list[str | None] = []  # Paths for the next scan. None is the whole root.
        self.begun = 0
        self.ended = 0
        self.whole_scan_began = -math.inf
        self.running = anyio.CancelScope()
        self.peeking = anyio.Lock()
        self.peeked: tuple[float, Scan | None] = (-math.inf, None)
        self.changed = Condition()

    @property
    def scan(self) -> Scan | None:
        return self.current.scan if self.current else self._scan

    def hold(self, scan: Scan | None, current: CurrentScan | None = None) -> None:
        if self.current:
            self.current.stop()
        self.current, self._scan = current, None if current else scan
        self.findings = ClientFindings(self._scan) if self._scan else None

    @property
    def busy(self) -> bool:
        return bool(self.wanted) or self.begun > self.ended

    def want(self, path: str | None) -> int:
        self.wanted.append(path)
        earlier, variables = self.requester.variables, current_requester().variables
        if (
            is_remote(self.root) and earlier
        ):  # An agent with no SSH_AUTH_SOCK can rescan what the user opened.
            variables = {**earlier, **(variables or {})}
        self.requester = Requester(variables)
        self.announce()
        return self.begun + 1

    def start_over(self) -> None:
        """Drops the tree, which was measured under other settings, and requests a new one."""
        self.hold(None)
        self.peeked = (-math.inf, None)
        self.running.cancel()
        self.want(None)

    def note_refresh(self, failure: str | None) -> None:
        if self.current:
            self.current.scan = evolve(self.current.scan, refresh_failure=failure)
        elif self._scan:
            self._scan = evolve(self._scan, refresh_failure=failure)

    def announce(self) -> None:
        self.changed.notify_all()


class TreeState(Actor):
    """Holds the latest tree of each root, so that all its clients share one scan."""

    def __init__(self, mesh: Mesh, home: Home | None = None, clients: ClientCounter | None = None) -> None:
        self._mesh, self._clients = mesh, clients
        self._own_folders = [os.path.realpath(folder) for folder in (home.state, home.logs)] if home else []
        self._config = Config()
        self._exclude: tuple[str, ...] = ()
        """Trees are shared, so they leave out what the entries have meant to any client so far."""
        self._analyses: dict[str, _Analysis] = {}
        self._eviction = EvictionPolicy(EVICT_AFTER)

    async def start(self) -> None:
        if self._clients:
            self.tasks.start_soon(self._unwatch_when_alone, self._clients)

    def report(self) -> Json:
        watches = sum(each.current.watches for each in self._analyses.values() if each.current)
        return {"analyses": len(self._analyses), "watches": watches}

    @concurrent_handler
    async def _wait_for_scan(self, request: WaitForScan) -> Progress | None:
        analysis = await self._use(request.root, retry=request.retry)

        def awaited() -> bool:
            return analysis.busy and (analysis.scan is None or analysis.ended < request.ticket)

        with anyio.move_on_after(request.seconds):
            while awaited():
                await analysis.changed.wait()
        if awaited():
            return await self._mesh.ask(CountScan(request.root))
        if analysis.failure and (request.ticket or analysis.scan is None):
            raise analysis.failure
        return None

    @concurrent_handler
    async def _get_scan(self, request: GetScan) -> Scan:
        analysis = await self._use(request.root)
        while analysis.scan is None:
            if not analysis.busy:
                raise analysis.failure or Unavailable("The scan was stopped before it began. Try again.")
            if partial := await self._peek(analysis):
                return analysis.scan or partial
            await anyio.sleep(0.01)  # The walk is only just starting, or just ending.
        if analysis.current:
            return await analysis.current.get(request)
        return await analysis.findings.attached_to(analysis.scan) if analysis.findings else analysis.scan

    @concurrent_handler
    async def _get_progress(self, request: GetProgress) -> Progress | None:
        analysis = self._analyses.get(request.root)
        return await self._mesh.ask(CountScan(request.root)) if analysis and analysis.busy else None

    @handler
    async def _rescan(self, request: Rescan) -> int:
        analysis = await self._use(request.root)
        if analysis.whole_scan_began > request.asked:
            return analysis.begun
        return analysis.want(request.path)

    @handler
    async def _set_cross_mounts(self, request: CrossMounts) -> None:
        analysis = await self._use(request.root)
        analysis.chosen_cross_mounts = request.enabled
        self._apply_settings(analysis)

    @handler
    async def _get_cross_mounts(self, request: GetCrossMounts) -> bool:
        await self._read_settings()
        return self._crosses_mounts(self._analyses.get(request.root))

    @concurrent_handler
    async def _stop_scan(self, request: StopScan) -> None:
        analysis = self._analyses.get(request.root)
        if analysis is None or not analysis.busy:
            return
        partial = await self._mesh.ask(PeekScan(request.root)) if analysis.scan is None else None
        if partial and analysis.scan is None:
            analysis.hold(evolve(partial, status="stopped") if partial.status == "scanning" else partial)
        analysis.wanted.clear()
        analysis.running.cancel()
        analysis.announce()

    async def _use(self, root: str, *, retry: bool = False) -> _Analysis:
        """Returns the analysis of a root, and requests a scan if it has none and none has failed."""
        await self._read_settings()
        if root not in self._analyses:
            self._analyses[root] = _Analysis(root, self._config.cross_mounts, self._exclude)
            self.tasks.start_soon(self._serve_root, self._analyses[root])
        analysis = self._analyses[root]
        self._eviction.use(root)
        self._apply_settings(analysis)
        if analysis.scan is None and not analysis.busy and (retry or not analysis.failure):
            analysis.want(None)
        return analysis

    async def _read_settings(self) -> None:
        config = (await self._mesh.ask(GetSettings())).config
        so_far = self._exclude if config.exclude == self._config.exclude else ()
        self._config = config
        self._exclude = tuple(dict.fromkeys((*so_far, *client_exclusions(config.exclude))))

    def _crosses_mounts(self, analysis: _Analysis | None) -> bool:
        chosen = analysis.chosen_cross_mounts if analysis else None
        return self._config.cross_mounts if chosen is None else chosen

    def _apply_settings(self, analysis: _Analysis) -> None:
        exclude = analysis.exclude if is_remote(analysis.root) else self._exclude
        settings = (self._crosses_mounts(analysis), exclude)
        if settings != (analysis.cross_mounts, analysis.exclude):
            analysis.cross_mounts, analysis.exclude = settings
            analysis.start_over()
        elif analysis.current and analysis.current.watch != self._config.watch:
            self._follow(analysis, analysis.current.scan, self._config.watch, is_old=True)

    async def _unwatch_when_alone(self, clients: ClientCounter) -> None:
        """Stops watching while no client is attached. A root's next use starts that again, with a sweep."""
        while True:
            await clients.wait_until_empty_for(UNWATCH_AFTER)
            for analysis in self._analyses.values():
                if analysis.current and analysis.current.watch and not analysis.busy:
                    self._follow(analysis, analysis.current.scan, watch=False)

    def _follow(self, analysis: _Analysis, scan: Scan, watch: bool, *, is_old: bool = False) -> None:
        current = CurrentScan(self._mesh, scan, watch, self._own_folders, is_old=is_old)
        analysis.hold(scan, current)
        self.tasks.start_soon(current.run)

    async def _hold(self, analysis: _Analysis, scan: Scan, began: float) -> None:
        if analysis.current and scan.tree.knows_every_file:
            await analysis.current.replace(scan, began)
        elif scan.tree.knows_every_file and scan.status == "done":
            self._follow(analysis, scan, self._config.watch)
        else:
            analysis.hold(scan)

    async def _serve_root(self, analysis: _Analysis) -> None:
        """Restores a root's snapshot, runs its scans in turn, and drops it once it is idle or crowded out."""
        with suppress(Unavailable):  # Snapshots are a bonus, and a standalone server has none.
            exclude = analysis.exclude
            saved = await self._mesh.ask(RestoreSnapshot(analysis.root, exclude))
            fits = saved and saved.cross_mounts == analysis.cross_mounts and exclude == analysis.exclude
            analysis.hold(saved if fits else None)
            analysis.note_refresh(None if analysis.wanted else _STOPPED)
            analysis.announce()
        while analysis.wanted or not self._eviction.should_drop(analysis.root):
            if analysis.wanted:
                await self._save(await self._scan(analysis))
                await trim_heap()
            else:
                with anyio.CancelScope(deadline=self._eviction.next_check(analysis.root)):
                    await analysis.changed.wait()
        del self._analyses[analysis.root]
        self._eviction.forget(analysis.root)
        analysis.hold(None)
        await trim_heap()

    async def _scan(self, analysis: _Analysis) -> Scan | None:
        """Runs the scan that is wanted, and returns it unless it fails."""
        wanted, analysis.wanted = analysis.wanted, []
        path = None if None in wanted else os.path.commonpath(list(filter(None, wanted)))
        analysis.begun += 1
        if path is None:
            analysis.whole_scan_began = time.time()
        analysis.failure = Refusal(_STOPPED)
        analysis.note_refresh(None)
        earlier, began, scan = analysis.scan, time.time(), None
        self._mesh.publish(TreeChanged(analysis.root))
        with anyio.CancelScope() as analysis.running, on_behalf_of(analysis.requester):
            try:
                scan = await self._mesh.ask(
                    RunScan(analysis.root, earlier, path, analysis.cross_mounts, analysis.exclude)
                )
                if earlier:
                    scan = await anyio.to_thread.run_sync(_compared_with, earlier, scan)
            except Refusal as refusal:
                analysis.failure = refusal
            else:
                await self._hold(analysis, scan, began)
                analysis.failure = None
                self._mesh.publish(ScanFinished(analysis.root))
        if earlier and analysis.failure:
            analysis.note_refresh(str(analysis.failure))
        analysis.ended += 1
        analysis.peeked = (-math.inf, None)
        self._eviction.use(
            analysis.root, _TABLE_COPIES * analysis.scan.tree.walk.nbytes if analysis.scan else 0
        )
        analysis.announce()
        self._mesh.publish(TreeChanged(analysis.root))
        return None if analysis.failure else scan

    async def _save(self, scan: Scan | None) -> None:
        """Saves a scan before the next begins, so that the next finds it in the history."""
        if scan:
            with suppress(Unavailable):
                await self._mesh.ask(SaveSnapshot(scan))

    async def _peek(self, analysis: _Analysis) -> Scan | None:
        async with analysis.peeking:
            taken, partial = analysis.peeked
            if partial is None or anyio.current_time() > taken + _PEEK_LIFETIME:
                partial = await self._mesh.ask(PeekScan(analysis.root))
                if analysis.scan is None:
                    analysis.peeked = (anyio.current_time(), partial)
            return partial


def _compared_with(earlier: Scan, scan: Scan) -> Scan:
    """Notes in a scan whether it only confirms an earlier one. Blocking."""
    drift = drift_within_noise(earlier.scanned or earlier.tree, scan.tree, earlier.drift)
    if drift is None:
        return evolve(scan, confirms=None, drift=0)
    return evolve(scan, confirms=earlier.confirms or earlier.dated, drift=drift)
