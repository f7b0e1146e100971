"""Defines the actor that runs searches for duplicates, and remembers what they found."""

import math
import time
from contextlib import suppress
from typing import NamedTuple

import anyio
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.duplicates import (
    DuplicatesChanged,
    DuplicateSet,
    FindDuplicates,
    GetDuplicates,
    SearchResult,
    StopDuplicates,
)
from elbowroom.protocol.messages.verdicts import GetMarks
from elbowroom.protocol.wire import Json
from elbowroom.services.duplicates.fingerprint import Fingerprint
from elbowroom.services.duplicates.register import Register
from elbowroom.services.duplicates.search import DuplicateSearch
from elbowroom.services.runtime.actor import Actor, concurrent_handler, handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.home import Home
from elbowroom.services.toolkit.tool import MAX_WAIT_SECONDS

# A search that nobody has asked about for this long stops reading. The cache keeps its work for the next.
ABANDONED_AFTER = 30 * 60.0

# More searches at once would only fight over the disk. The one least recently asked about gives way.
_MOST_SEARCHES = 4


class _Query(NamedTuple):
    """What makes two requests the same search."""

    root: str
    path: str
    min_size: int


class _SearchRun:
    """One search, running or ended, with the times that tell its scan and its tree from the root's others."""

    def __init__(self, scan: Scan) -> None:
        self.dated, self.changed = scan.dated, scan.changed
        self.search: DuplicateSearch | None = None
        self.outcome: SearchResult | Refusal = SearchResult(time.time())
        self.fingerprint: Fingerprint | None = None
        """While this matches the disk, a search of the same tree would have the same outcome."""
        self.ended_at = math.inf
        self.ended = anyio.Event()
        self.wanted = anyio.CancelScope()

    def result(self) -> SearchResult:
        if isinstance(self.outcome, Refusal):
            raise self.outcome
        return self.search.result() if self.search else self.outcome

    def answers(self, request: FindDuplicates) -> bool:
        """Says whether the run will do. A short one is repeated for each call, to notice changed files.

        A long one stands until the next scan, or else no call could ever get its whole answer.
        """
        if self.dated != request.scan.dated:
            return self.dated > request.scan.dated
        if self.ended_at >= request.asked:
            return True
        outcome = self.outcome
        return (
            isinstance(outcome, SearchResult)
            and outcome.status == "done"
            and self.ended_at - outcome.started > MAX_WAIT_SECONDS
        )

    async def take_over(self, earlier: "_SearchRun") -> bool:
        """Adopts the outcome of an earlier run if none of its files has changed, and says whether it did."""
        fingerprint = earlier.fingerprint if earlier.changed == self.changed else None
        if not fingerprint or not await anyio.to_thread.run_sync(fingerprint.matches_disk):
            return False
        self.outcome = evolve(earlier.result(), started=self.result().started, bytes_read=0)
        self.fingerprint = fingerprint
        return True


class DuplicateFinder(Actor):
    """Runs searches in the background, so that a call can leave with a partial answer and come back."""

    def __init__(self, home: Home, mesh: Mesh) -> None:
        self._mesh = mesh
        self._cache_path = home.state / "duplicates-cache.sqlite"
        self._register_path = home.state / "duplicates.json"
        self._runs: dict[_Query, _SearchRun] = {}  # The one that was last asked about comes last.
        self._register: Register | None = None
        self._registering = anyio.Lock()

    def report(self) -> Json:
        return {"searches": sum(not run.ended.is_set() for run in self._runs.values())}

    @concurrent_handler
    async def _find(self, request: FindDuplicates) -> SearchResult:
        query = _Query(request.scan.root, request.path, request.min_size)
        run = self._run_for(query, request)
        run.wanted.deadline = anyio.current_time() + ABANDONED_AFTER
        with anyio.move_on_after(request.seconds):
            await run.ended.wait()
            return run.result()
        result = run.result()
        await self._record(query, result)  # An agent may mark what a partial answer shows.
        return result

    @handler
    async def _stop(self, request: StopDuplicates) -> None:
        for query, run in self._runs.items():
            if query.root == request.root:
                run.wanted.cancel()

    @concurrent_handler
    async def _get(self, request: GetDuplicates) -> tuple[DuplicateSet, ...]:
        async with self._registering:
            return (await self._loaded_register()).under(request.root)

    def _run_for(self, query: _Query, request: FindDuplicates) -> _SearchRun:
        run = earlier = self._runs.pop(query, None)
        if run is None or not run.answers(request):
            if earlier:
                earlier.wanted.cancel()
            run = _SearchRun(request.scan)
            self.tasks.start_soon(self._carry_out, query, run, request.scan, earlier)
        self._runs[query] = run
        if len(self._runs) > _MOST_SEARCHES:
            oldest = min(list(self._runs)[:-1], key=lambda each: not self._runs[each].ended.is_set())
            self._runs.pop(oldest).wanted.cancel()
        return run

    async def _carry_out(
        self, query: _Query, run: _SearchRun, scan: Scan, earlier: _SearchRun | None
    ) -> None:
        try:
            with run.wanted:
                if not (earlier and await run.take_over(earlier)):
                    await self._search(query, run, scan)
            result = run.result()
            run.outcome = result if result.status == "done" else evolve(result, status="stopped")
            await self._record(query, run.outcome)
        except Refusal as refusal:
            run.outcome = refusal
        run.search = None  # It holds the tree.
        run.ended_at = time.time()
        run.ended.set()
        self._mesh.publish(DuplicatesChanged(query.root))

    async def _search(self, query: _Query, run: _SearchRun, scan: Scan) -> None:
        run.search = DuplicateSearch(scan, query.path, query.min_size, self._cache_path, run.result().started)
        try:
            await anyio.to_thread.run_sync(run.search.run, abandon_on_cancel=True)
        finally:
            run.search.stop()
        run.fingerprint = run.search.fingerprint()

    async def _record(self, query: _Query, result: SearchResult) -> None:
        if not self._mesh.serves(GetMarks):
            return  # A standalone server leads to no removal, and must not overwrite the daemon's register.
        async with self._registering:
            before = await self._loaded_register()
            safe = {path for found in before.sets for path in found.paths}
            with suppress(Refusal):  # While the marks are unknown, every known copy counts as marked.
                marks = await self._mesh.ask(GetMarks(query.root))
                safe = {mark.path for mark in marks if mark.verdict == "safe"}
            after = await anyio.to_thread.run_sync(before.updated, result, query.path, query.min_size, safe)
            if after != before:
                self._register = after
                await anyio.to_thread.run_sync(after.save, self._register_path)

    async def _loaded_register(self) -> Register:
        if self._register is None:
            self._register = await anyio.to_thread.run_sync(Register.load, self._register_path)
        return self._register
