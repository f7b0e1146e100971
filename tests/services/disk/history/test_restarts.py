"""Snapshots as the tree state and a real daemon use them."""

import re
import resource
import shutil
import signal
import sys
import time
from contextlib import suppress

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
from elbowroom.protocol.messages.history import SaveSnapshot
from elbowroom.protocol.tree.terms import Progress
from elbowroom.protocol.units import HOUR
from elbowroom.protocol.wire import Hello
from elbowroom.services.disk.history.actor import Snapshots
from elbowroom.services.disk.scan.state import TreeState
from elbowroom.services.disk.tools import TOOLS
from elbowroom.services.runtime.actor import Actor, concurrent_handler
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.toolbox import Toolbox
from tests.support.agent import agent
from tests.support.daemon import GIVE_UP, Daemon, eventually
from tests.support.forest import GIB, MIB, made_up, plant
from tests.support.mesh import running

# The command, but killed with half of its second snapshot on disk.
KILLED_WHILE_SAVING = """
import glob, os, signal
from elbowroom.services.cli.main import main
def replace(draft, path, replace=os.replace):
    if glob.glob("*.snapshot", root_dir=os.path.dirname(path)):
        os.truncate(draft, os.path.getsize(draft) // 2)
        os.kill(os.getpid(), signal.SIGKILL)
    replace(draft, path)
os.replace = replace
main()
"""


class HeldScanner(Actor):
    """Its scans end when the test lets them."""

    def __init__(self):
        self.released = anyio.Event()
        self.scans = 0

    @concurrent_handler
    async def _run(self, request: RunScan):
        self.scans += 1
        await self.released.wait()
        return evolve(made_up({"a/f": 2 * GIB}).scan, started=time.time())

    @concurrent_handler
    async def _count(self, request: CountScan):
        return Progress()

    @concurrent_handler
    async def _peek(self, request: PeekScan):
        return None


@pytest.fixture
async def restarted(home):
    scanner = HeldScanner()
    actors = {
        "snapshots": lambda mesh: Snapshots(home, mesh),
        "scanner": lambda _: scanner,
        "tree": TreeState,
    }
    async with running(**actors) as mesh:
        await mesh.ask(SaveSnapshot(evolve(made_up({"a/f": GIB}).scan, started=time.time() - 3 * HOUR)))
        yield mesh, scanner, Toolbox(TOOLS, Call(mesh, Hello("control", "/", "/data")))


@pytest.fixture
def root(tmp_path):
    return plant(tmp_path / "tree", {"logs/a.log": MIB})


def wait_until_saved(daemon, count):
    eventually(lambda: daemon.actor("snapshots")["snapshots"] == count)


@pytest.mark.anyio
async def test_every_tool_answers_from_the_snapshot_with_its_age_until_the_refresh_ends(restarted):
    mesh, scanner, tools = restarted
    for tool in ("overview", "tree", "top", "types", "aged", "explain"):
        assert "From a snapshot that is 3h old. A fresh scan is running" in (await tools.call(tool, {})).text
    assert (await mesh.ask(GetScan("/data"))).from_snapshot
    scanner.released.set()
    await mesh.ask(WaitForScan("/data", GIVE_UP, ticket=1))
    reply = (await tools.call("overview", {})).text
    assert reply.startswith("2.00 GiB")
    assert "snapshot" not in reply


@pytest.mark.anyio
async def test_a_stopped_refresh_is_not_said_to_be_running(restarted):
    mesh, _, tools = restarted
    await mesh.ask(GetScan("/data"))
    await mesh.ask(StopScan("/data"))
    with pytest.raises(Refusal):
        await mesh.ask(WaitForScan("/data", GIVE_UP, ticket=1))
    assert "Refreshing it failed: The user stopped the scan." in (await tools.call("tree", {})).text


@pytest.mark.anyio
async def test_a_refresh_serves_as_a_rescan_only_if_it_began_after_that_was_asked(restarted):
    mesh, scanner, _ = restarted
    asked = time.time()
    await mesh.ask(GetScan("/data"))
    assert await mesh.ask(Rescan("/data", asked=asked)) == 1
    assert await mesh.ask(Rescan("/data", asked=time.time())) == 2
    scanner.released.set()
    await mesh.ask(WaitForScan("/data", GIVE_UP, ticket=2))
    assert scanner.scans == 2


def test_growth_spans_a_kill_and_then_a_rescan_of_one_folder(daemon, root):
    assert "No earlier scan" in daemon.call("growth", root=root)
    wait_until_saved(daemon, 1)
    plant(root, {"logs/b.log": 2 * MIB})
    daemon.restart(signal.SIGKILL)
    assert "+2.00 MiB  grown  logs/" in daemon.call("growth", root=root)
    plant(root, {"logs/c.log": 4 * MIB})
    daemon.call("rescan", root=root, path="logs")
    assert "+4.00 MiB  grown  logs/" in daemon.call("growth", root=root)
    reply = daemon.call("growth", root=root, since="1y")
    assert "+6.00 MiB  grown  logs/" in reply
    assert 'No scan is as old as "1y"' in reply

    wait_until_saved(daemon, 3)
    daemon.restart()
    assert "+4.00 MiB  grown  logs/" in daemon.call("growth", root=root)
    daemon.call("rescan", root=root)
    assert "+4.00 MiB  grown  logs/" in daemon.call("growth", root=root)


@pytest.mark.anyio
async def test_a_kill_during_a_snapshot_s_write_costs_only_that_snapshot(home, root):
    with Daemon(home, command=[sys.executable, "-P", "-c", KILLED_WHILE_SAVING]) as doomed:
        async with agent(root) as client:
            await client.call("overview")
            plant(root, {"logs/b.log": 2 * MIB})
            with suppress(ConnectionError):  # The reply races with the kill.
                doomed.outcome("rescan", root=root)
            assert doomed.process.wait(GIVE_UP) == -signal.SIGKILL
            (draft,) = home.state.glob("snapshots/*/.*.draft")
            reply = await client.call("growth")
    assert "+2.00 MiB  grown  logs/" in reply
    assert "damaged" not in reply
    assert not draft.exists()


def test_a_damaged_snapshot_is_set_aside_and_named_and_the_one_before_it_answers(daemon, root, home):
    daemon.call("overview", root=root)
    plant(root, {"later/f": MIB})
    daemon.call("rescan", root=root)
    wait_until_saved(daemon, 2)
    newest = max(home.state.glob("snapshots/*/*"))
    newest.write_bytes(newest.read_bytes()[:-100])
    shutil.rmtree(root)
    daemon.restart()
    aside = str(newest.with_suffix(".damaged"))
    assert aside in daemon.call("growth", root=root)
    assert daemon.actor("snapshots")["damaged"] == [aside]
    reply = daemon.call("tree", root=root)
    assert "logs" in reply
    assert "later" not in reply
    assert re.search(r"From a snapshot that is \w+ old. Refreshing it failed: .*No such file", reply)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
def test_a_full_disk_costs_only_the_snapshot(daemon, root, home):
    daemon.call("overview", root=root)
    wait_until_saved(daemon, 1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (100, limits[1]))
    plant(root, {"logs/b.log": 2 * MIB})
    assert "2.00 MiB more" in daemon.call("rescan", root=root)
    assert list(eventually(lambda: daemon.actor("snapshots").get("not_saved"))) == [str(root)]
    reply = daemon.call("growth", root=root)
    assert "+2.00 MiB" in reply
    assert "The latest scan was not saved: File too large." in reply
    assert (daemon.health()["status"], len(list(home.state.glob("snapshots/*/*")))) == ("ok", 1)

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
    daemon.call("rescan", root=root)
    eventually(lambda: "not_saved" not in daemon.actor("snapshots"))


@pytest.mark.anyio
async def test_a_standalone_server_stores_nothing_and_says_so(root, home):
    async with agent(root, "--standalone") as client:
        await client.call("rescan")
        assert "a standalone server keeps none" in await client.call("growth")
    assert not home.state.exists()
