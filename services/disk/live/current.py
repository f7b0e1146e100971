"""Holds a root's finished local scan, and keeps it current for as long as it is in use.

Changes are applied when somebody asks for the scan, so a busy disk that nobody looks at costs little.
"""

import math
import time
from collections.abc import Sequence

import anyio
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import DiskChanged, GetScan, Reading, Scan, Sweep
from elbowroom.protocol.places import nearest_folder
from elbowroom.protocol.requester import OLDEST_SHARED_READING, asked_at
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.splicing import is_unchanged
from elbowroom.protocol.tree.tables import Column
from elbowroom.services.cleanup.finding.inspection import without_findings
from elbowroom.services.disk.live.follower import Follower
from elbowroom.services.disk.scan.client_findings import ClientFindings
from elbowroom.services.disk.scan.job import with_fresh_volumes
from elbowroom.services.runtime.condition import Condition
from elbowroom.services.runtime.memory import trim_heap
from elbowroom.services.runtime.mesh import Mesh

# Watches that are added before the first reply, and then in each step in the background, which begins
# once that reply has had time to go.
_FIRST_WATCHES = 1_000
_HEAD_START = 0.5
_FURTHER_WATCHES = 2_500

# Adding watches holds up every request. If one had to wait, the next batch waits this many times as long.
_GIVE_WAY = 10

# The kernel queues 16,384 events, so taking them this often keeps up with 160,000 a second.
_GATHER_EVERY = 0.1

# The shares of a core that go to redrawing maps, to routine sweeps, and to sweeps for missed changes.
_DRAWING_SHARE, _SWEEPING_SHARE, _MENDING_SHARE = 0.025, 0.01, 0.25
_SOONEST_REDRAW, _LATEST_REDRAW = 1.0, 15.0
_SOONEST_SWEEP, _LATEST_MENDING = 2.0, 60.0

# A redraw is charged with all that the daemon does meanwhile, so a small tree's wait is capped lower.
_LATEST_SMALL_REDRAW, _FOLDERS_PER_FURTHER_SECOND = 2.0, 5_000

# A tree whose watches report nothing is swept when it is asked about this long after it was last read.
_QUIET_SWEEP_AFTER = 5 * 60.0

# How long a reply waits for a sweep that mends missed changes, before it gives the tree's age instead.
_MENDING_WAIT = 2.0


_Question = tuple[tuple[str | None, ...], bool]
"""The paths that a request is about, and whether they must be read again."""


class CurrentScan:
    """A current scan has a `Follower`, the findings for its latest tree, and the tasks that serve them."""

    def __init__(
        self, mesh: Mesh, scan: Scan, watch: bool, own_folders: Sequence[str], *, is_old: bool = False
    ) -> None:
        """A scan that `is_old` has not been followed since it was made, so it is swept first."""
        self._missed = time.time() if is_old else None
        self.scan = scan
        self.watch = watch
        self._mesh, self._own_folders = mesh, own_folders
        self._findings = ClientFindings(scan)
        self._follower: Follower | None = None
        self._turn = anyio.Lock()  # Whoever holds it may call the follower, and replace `scan`.
        self._stirred = Condition()
        self._watching = anyio.CancelScope()
        self._running = anyio.CancelScope()
        self._announced = False  # Whether maps were told of a change, and have not asked since.
        self._unannounced = False
        self._asked: float | None = None  # When a path was last asked about, if since the last sweep began.
        self._swept = -math.inf if is_old else anyio.current_time()
        self._sweep_cost = scan.seconds
        self._caught_up: dict[_Question, float] = {}  # When the latest catching up for each began.

    @property
    def watches(self) -> int:
        return self._follower.watches if self._follower else 0

    async def get(self, request: GetScan) -> Scan:
        """Returns the scan with every change that was reported before this call."""
        await self._catch_up(request, asked_at())
        if self._needs_sweep() and self._sweep_cost < _MENDING_WAIT:
            with anyio.move_on_after(_MENDING_WAIT):
                await self._stirred.wait_for(lambda: not self._needs_sweep())
            await self._catch_up(request, time.monotonic())
        return await self._findings.attached_to(self.scan, exact=request.judged)

    async def replace(self, scan: Scan, began: float) -> None:
        """Moves on to a rescan of the root, or of a part of it, that `began` then."""
        async with self._turn:
            with anyio.CancelScope(shield=True):
                await self._adopt(scan, began, whole=scan.started >= began)
                self.scan, self._findings = scan, ClientFindings(scan)
        self._stirred.notify_all()

    def stop(self) -> None:
        self._running.cancel()

    async def run(self) -> None:
        """Watches and sweeps until `stop`."""
        try:
            with self._running:
                async with anyio.create_task_group() as tasks:
                    if self.watch:
                        tasks.start_soon(self._sweep_when_due)
                    while self.watch:
                        async with self._turn:
                            follower, self._watching = await self._started(), anyio.CancelScope()
                        try:
                            with self._watching:
                                await self._attend(follower)
                        finally:
                            with anyio.CancelScope(shield=True):
                                await anyio.to_thread.run_sync(follower.close)
                    await anyio.sleep_forever()
        finally:
            self.watch = False
            with anyio.CancelScope(shield=True):
                async with self._turn:
                    if self._follower:
                        await anyio.to_thread.run_sync(self._follower.close)

    async def _started(self) -> Follower:
        def start() -> None:
            self._follower = Follower(self.scan, self.watch, self._own_folders)
            self._follower.missed, self._missed = self._missed, None
            self._follower.watch_more(_FIRST_WATCHES)

        if self._follower is None:
            await anyio.to_thread.run_sync(start)
        assert self._follower
        return self._follower

    async def _catch_up(self, request: GetScan, asked: float) -> None:
        """Applies the changes so far, unless that was done for the same paths after this was `asked`."""

        def catch_up(follower: Follower) -> tuple[Scan, ClientFindings]:
            about = {nearest_folder(self.scan, path) for path in request.about}
            return self._followed(follower, follower.catch_up(sorted(about), request.reread))

        question = request.about, request.reread
        # An asker that leaves must not part the follower's tree from the scan.
        async with self._turn:
            if self._caught_up.get(question, -math.inf) > asked:
                return
            with anyio.CancelScope(shield=True):
                follower, began = await self._started(), time.monotonic()
                scan, self._findings = await anyio.to_thread.run_sync(catch_up, follower)
                self.scan = evolve(scan, refresh_failure=self.scan.refresh_failure)
            oldest = began - OLDEST_SHARED_READING
            self._caught_up = {each: at for each, at in self._caught_up.items() if at > oldest}
            self._caught_up[question] = began
        self._unannounced |= follower.brought_news and not self._announced
        self._announced = False
        if request.about:
            self._asked = anyio.current_time()
        self._stirred.notify_all()

    def _followed(self, follower: Follower, numbers: Column | None) -> tuple[Scan, ClientFindings]:
        """Returns the scan as the follower has it, in which the earlier tree's folders have these numbers."""
        scan = evolve(
            self.scan,
            readings=follower.readings,
            watched=follower.watched(),
            unwatched_because=follower.unwatched_because,
        )
        if numbers is None:
            return scan, self._findings
        scan = evolve(
            scan, tree=follower.tree, updated=time.time(), scanned=scan.scanned or _sizes(scan.tree)
        )
        return without_findings(with_fresh_volumes(scan)), self._findings.moved_to(scan.tree, numbers)

    async def _attend(self, follower: Follower) -> None:
        """Adds the remaining watches, then takes their events and tells maps that there is news."""
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._announce)
            tasks.start_soon(self._watch_the_rest, follower)
            while follower.watcher:
                await follower.watcher.wait()
                async with self._turn:
                    news = await anyio.to_thread.run_sync(follower.gather, not self._announced)
                    self._unannounced |= news
                self._stirred.notify_all()
                await anyio.sleep(_GATHER_EVERY)

    async def _watch_the_rest(self, follower: Follower) -> None:
        """Adds watches while there is room, and again for each scan or sweep, which may find new folders."""
        await anyio.sleep(_HEAD_START)
        while True:
            swept = self._swept
            async with self._turn:
                began = anyio.current_time()
                more = await anyio.to_thread.run_sync(follower.watch_more, _FURTHER_WATCHES)
                held_up = anyio.current_time() - began if self._turn.statistics().tasks_waiting else 0
            if more:
                follower.saw_changes = True  # A file may have grown between the walk and its folder's watch.
                await anyio.sleep(held_up * _GIVE_WAY)
            while not more and swept == self._swept:
                await self._stirred.wait()

    async def _announce(self) -> None:
        """Publishes each change for the maps, then pauses so that redrawing keeps to its share of CPU."""
        while True:
            await self._stirred.wait_for(lambda: self._unannounced)
            self._unannounced, self._announced = False, True
            self._mesh.publish(DiskChanged(self.scan.root))
            spent = time.process_time()
            await anyio.sleep(_SOONEST_REDRAW)
            due = (time.process_time() - spent) / _DRAWING_SHARE
            latest = _LATEST_SMALL_REDRAW + len(self.scan.tree) / _FOLDERS_PER_FURTHER_SECOND
            await anyio.sleep(max(0, min(due, latest, _LATEST_REDRAW) - _SOONEST_REDRAW))

    def _needs_sweep(self) -> bool:
        return self.watch and bool(self._follower and self._follower.missed) and not self.scan.refresh_failure

    async def _sweep_when_due(self) -> None:
        """Sweeps for what no watch reports: unwatched folders, and writes that raise no event.

        Only a request sets a sweep off, so a tree that nobody looks at costs nothing.
        """
        while True:
            await self._stirred.wait_for(lambda: self._needs_sweep() or self._may_be_behind())
            if self._needs_sweep():
                due = self._swept + min(self._sweep_cost / _MENDING_SHARE, _LATEST_MENDING)
            else:
                due = self._swept + max(self._sweep_cost / _SWEEPING_SHARE, _SOONEST_SWEEP)
            if anyio.current_time() >= due:
                await self._sweep()
            else:
                with anyio.CancelScope(deadline=due):
                    await self._stirred.wait()

    def _may_be_behind(self) -> bool:
        follower, watched = self._follower, self.scan.watched
        if follower is None or follower.unwatched_because or self._asked is None:
            return False
        is_quiet = watched is not None and watched.all() and not follower.saw_changes
        return not is_quiet or self._asked > self._swept + _QUIET_SWEEP_AFTER

    async def _sweep(self) -> None:
        earlier, began, spent = self.scan, time.time(), time.process_time()
        self._asked = None
        if self._follower:
            self._follower.saw_changes = False
        try:
            swept = await self._mesh.ask(Sweep(earlier.root, earlier.cross_mounts, earlier.exclude))
        except Refusal as refusal:
            self.scan = evolve(self.scan, refresh_failure=str(refusal))
        else:
            async with self._turn:
                if self.scan.dated == earlier.dated:  # Otherwise a rescan has overtaken it.
                    await self._take(swept, began)
        self._swept, self._sweep_cost = anyio.current_time(), time.process_time() - spent
        self._stirred.notify_all()
        await trim_heap()

    async def _take(self, swept: Scan, began: float) -> None:
        """Takes a sweep's tree, which is no new scan: its date and the baseline of `growth` stay."""
        tree = self.scan.tree
        same = await anyio.to_thread.run_sync(is_unchanged, tree, tree.subtree(0), swept.tree.walk)
        scan = evolve(
            self.scan,
            tree=tree if same else swept.tree,
            crossings=swept.crossings,
            readings=(Reading(tree.root, began),),
            refresh_failure=None,
            watched=None,
        )
        numbers = await self._adopt(scan, began, whole=True)
        if same:
            self.scan = scan
            return
        findings = await anyio.to_thread.run_sync(self._findings.moved_to, scan.tree, numbers)
        scan = evolve(scan, volume=swept.volume, updated=time.time(), scanned=scan.scanned or _sizes(tree))
        self.scan, self._findings, self._unannounced = without_findings(scan), findings, True

    async def _adopt(self, scan: Scan, began: float, *, whole: bool) -> Column:
        follower = await self._started()
        numbers = await anyio.to_thread.run_sync(follower.adopt, scan, began)
        self._swept = anyio.current_time()
        self._caught_up.clear()
        if whole and follower.missed and follower.missed < began:
            self._follower = None  # Its watches may be on the wrong folders.
            self._watching.cancel()
        return numbers


def _sizes(tree: Tree) -> Tree:
    """Returns a tree without its small files and file types, which comparing sizes does not need."""
    return Tree(tree.root, evolve(tree.walk, small=None, types=tree.walk.types[:0].copy()))
