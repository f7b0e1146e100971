"""Which scan a review is made from."""

from pathlib import Path

import pytest
from attrs import evolve

from elbowroom.protocol.config import Config
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import CountScan, RunScan
from elbowroom.protocol.tree.terms import Progress
from elbowroom.protocol.units import HOUR
from elbowroom.protocol.views.removal import ReviewArguments
from elbowroom.protocol.wire import Hello
from elbowroom.services.disk.scan.state import TreeState
from elbowroom.services.reclaim.actor import Reclaimer
from elbowroom.services.reclaim.views import reclaimable
from elbowroom.services.runtime.actor import Actor, handler
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.verdicts.actor import Verdicts
from tests.support.clutter import node_project, plant, scan
from tests.support.mesh import running

pytestmark = pytest.mark.anyio


class Replay(Actor):
    """A scanner that hands out scans which the test has made."""

    def __init__(self, *scans):
        self.scans = iter(scans)

    @handler
    async def _run(self, request: RunScan):
        return next(self.scans)

    @handler
    async def _count(self, request: CountScan):
        return Progress()


async def stars(home, rescan, age=0, **state):
    """The project is idle in the first scan, and active in the next."""
    node_project("site")
    first = scan()
    plant("site/index.js", days=0)
    scanner = Replay(evolve(first, started=first.started - age, **state), scan())
    actors = {"scanner": lambda _: scanner, "tree": TreeState, "verdicts": lambda mesh: Verdicts(home, mesh)}
    async with running(Config(watch=False), **actors, reclaim=lambda mesh: Reclaimer(home, mesh)) as mesh:
        call = Call(mesh, Hello("view", "/", str(Path.home())))
        try:
            review = await reclaimable.run(ReviewArguments(rescan=rescan), call)
        except Refusal as refusal:
            return str(refusal)
    return [item.recommended for item in review.items]


async def test_a_recent_scan_will_do(home):
    assert await stars(home, rescan=True) == [True]


@pytest.mark.parametrize("state", [{"age": HOUR}, {"status": "stopped"}])
async def test_an_old_or_stopped_scan_is_replaced_on_request(home, state):
    assert await stars(home, rescan=True, **state) == [False]


async def test_nothing_is_offered_from_a_snapshot(home):
    assert "saved scan" in await stars(home, rescan=False, from_snapshot=True)
