"""Sharing, stopping and evicting scans, on a virtual clock."""

from contextlib import asynccontextmanager

import anyio
import pytest
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import (
    CountScan,
    GetScan,
    PeekScan,
    Rescan,
    RunScan,
    StopScan,
    WaitForScan,
)
from elbowroom.protocol.tree.terms import Progress
from elbowroom.protocol.wire import Hello
from elbowroom.services.cleanup.finding.inspection import inspected
from elbowroom.services.disk.scan.state import EVICT_AFTER, TreeState
from elbowroom.services.runtime.actor import Actor, concurrent_handler, handler
from elbowroom.services.toolkit.scans import scan_of
from elbowroom.services.toolkit.tool import Call
from tests.support.forest import made_up
from tests.support.mesh import running

pytestmark = pytest.mark.trio

SCAN = inspected(made_up({"a/b": 1}).scan)
SCAN_SECONDS = 120


@pytest.fixture(autouse=True)
def no_threads(monkeypatch):
    """The virtual clock would leap ahead while a real thread worked."""
    monkeypatch.setattr("elbowroom.services.disk.scan.state.trim_heap", anyio.lowlevel.checkpoint)


class SlowScanner(Actor):
    def __init__(self, walks):
        self.walks = walks

    @concurrent_handler
    async def _run(self, request: RunScan):
        self.walks.append(request.path or request.root)
        if request.root == "/absent":
            raise Refusal("No such folder.")
        await anyio.sleep(SCAN_SECONDS)
        return SCAN

    @handler
    async def _peek(self, request: PeekScan):
        return evolve(SCAN, status="scanning")

    @handler
    async def _count(self, request: CountScan):
        return Progress()


@asynccontextmanager
async def tree_state():
    walks = []
    async with running(scanner=lambda _: SlowScanner(walks), tree=TreeState) as mesh:
        yield mesh, walks


async def finish(mesh, ticket=0):
    while await mesh.ask(WaitForScan("/data", 5, ticket)):
        pass


async def test_a_two_minute_scan_gives_rising_progress_and_a_partial_tree_in_time(autojump_clock):
    reports = []

    async def report(done, message):
        reports.append(done)

    async with tree_state() as (mesh, walks):
        call = Call(mesh, Hello("mcp", root="/data"), report)
        with anyio.fail_after(20):
            assert (await scan_of(call)).status == "scanning"
        assert len(reports) > 10
        assert reports == sorted(set(reports))
        await anyio.sleep(SCAN_SECONDS)
        assert (await scan_of(call)).status == "done"
        assert walks == ["/data"]


async def test_rescans_that_arrive_together_share_one_walk_and_the_old_tree_serves_meanwhile(autojump_clock):
    async with tree_state() as (mesh, walks):
        await finish(mesh)
        await mesh.ask(Rescan("/data"))
        await anyio.sleep(1)
        tickets = [await mesh.ask(Rescan("/data", path)) for path in ("/data/a/x", "/data/a/y")]
        assert (await mesh.ask(GetScan("/data"))).status == "done"
        await finish(mesh, max(tickets))
        assert walks == ["/data", "/data", "/data/a"]


async def test_a_stopped_first_scan_keeps_what_it_found_and_stays_stopped(autojump_clock):
    async with tree_state() as (mesh, walks):
        await mesh.ask(WaitForScan("/data", 1))
        await mesh.ask(StopScan("/data"))
        await anyio.sleep(2 * SCAN_SECONDS)
        assert (await mesh.ask(GetScan("/data"))).status == "stopped"
        assert walks == ["/data"]


async def test_a_failed_scan_is_tried_again_for_an_agent_but_not_for_a_view(autojump_clock):
    async with tree_state() as (mesh, walks):
        for role in ("view", "view", "mcp", "view"):
            with pytest.raises(Refusal, match="No such folder"):
                await scan_of(Call(mesh, Hello(role, root="/absent")))
        assert walks == ["/absent"] * 2


async def test_trees_that_do_not_fit_in_memory_leave_it_least_recently_used_first(
    autojump_clock, monkeypatch
):
    monkeypatch.setattr("elbowroom.services.runtime.memory.MEMORY_LIMIT", 7 * SCAN.tree.walk.nbytes)
    async with tree_state() as (mesh, walks):
        for root in ("/a", "/b", "/a", "/c", "/a", "/c", "/b"):
            while await mesh.ask(WaitForScan(root, 5)):
                pass
            await anyio.sleep(30)
        assert walks == ["/a", "/b", "/c", "/b"]


async def test_a_tree_is_kept_while_it_is_used_and_evicted_when_it_is_not(autojump_clock):
    async with tree_state() as (mesh, walks):
        for pause in (0, EVICT_AFTER - 1, EVICT_AFTER - 1):
            await anyio.sleep(pause)
            await finish(mesh)
        assert len(walks) == 1
        await anyio.sleep(EVICT_AFTER + 1)
        await finish(mesh)
        assert len(walks) == 2
