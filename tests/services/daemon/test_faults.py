"""Whatever breaks, no call hangs, the relay works on its next call, and `health` tells the truth."""

import json
import resource
import sys
from collections import Counter

import pytest

from elbowroom.protocol import wire
from elbowroom.services.client.link import connect
from tests.support import rigged
from tests.support.daemon import GIVE_UP, eventually
from tests.support.fake_browser import FakeBrowser, linked
from tests.support.fixtures import daemon_fixture, home_fixture
from tests.support.forest import MIB, plant
from tests.support.pipe import Pipe
from tests.support.view import View

home = home_fixture("module")
daemon = daemon_fixture("module", command=rigged.COMMAND)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "shop.py").write_text("def price(): ...\ndef total(): return price()\n")
    return plant(tmp_path, {"films/a.mkv": 2 * MIB, "music/b.ogg": MIB})


@pytest.fixture
def pipe(daemon, root):
    with Pipe(root, cwd=root) as pipe:
        pipe.call("overview")
        yield pipe


def restarts(daemon):
    report = eventually(lambda: (report := daemon.health())["status"] == "ok" and report)
    return Counter({actor["name"]: actor["restarts"] for actor in report["actors"]})


def restarts_since(before, daemon):
    return eventually(lambda: restarts(daemon) - before)


def assert_every_area_answers(home, pipe):
    assert "a.mkv" in pipe.call("overview")
    assert "def price" in pipe.call("repo_map")
    with linked(home, FakeBrowser("https://example.com/open")):
        eventually(lambda: "example.com/open" in pipe.call("tabs_list"))


TOOL_OF = {
    "scanner": "rescan",
    "tree": "tree",
    "snapshots": "growth",
    "duplicates": "duplicates",
    "code": "repo_map",
    "tabs": "tabs_list",
}
VIEW_REQUEST_OF = {"reclaim": "removals", "screen": "screen", "verdicts": "marks", "web": "address"}


def test_every_actor_is_crashed_below(daemon):
    """All but `http`, which takes no request to crash in."""
    assert restarts(daemon).keys() == {*TOOL_OF, *VIEW_REQUEST_OF, "socket", "settings", "http"}


@pytest.mark.parametrize("actor", [*TOOL_OF, *VIEW_REQUEST_OF])
def test_an_actor_that_crashes_in_a_request_fails_that_request_alone(home, daemon, root, pipe, actor):
    pipe.call("annotate", path="films", verdict="review", reason="Seen already.")
    pipe.call("growth")  # Waits for the snapshot, which would otherwise spring the trap.
    before = restarts(daemon)

    with linked(home, FakeBrowser()), View(home, root) as view:
        eventually(lambda: daemon.actor("tabs")["browsers"])
        rigged.crash_once(actor)
        failure = pipe.refusal(TOOL_OF[actor]) if actor in TOOL_OF else view.refusal(VIEW_REQUEST_OF[actor])
        assert f"The {actor} actor stopped during this request" in failure
        assert restarts_since(before, daemon) == {actor: 1}
        assert daemon.actor(actor)["last_error"] == "RuntimeError: a rigged crash"
        if actor in VIEW_REQUEST_OF:
            view.ask(VIEW_REQUEST_OF[actor])

    assert_every_area_answers(home, pipe)
    assert "Seen already." in pipe.call("explain", path="films")


def test_every_area_answers_again_after_a_crash_of_the_settings_actor(home, daemon, pipe):
    before = restarts(daemon)
    rigged.crash_once("settings")
    pipe.request("tools/call", name="overview")
    assert restarts_since(before, daemon) == {"settings": 1}
    assert_every_area_answers(home, pipe)


def test_the_relay_outlives_a_crash_of_the_socket_actor(home, daemon, pipe):
    before = restarts(daemon)
    rigged.crash_once("socket")
    home.socket.unlink()
    pipe.request("tools/call", name="rescan")  # The probe that follows it asks the actor to bind again.
    assert restarts_since(before, daemon) == {"socket": 1}
    assert_every_area_answers(home, pipe)


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit stands in for a full disk")
def test_a_full_disk_refuses_what_it_cannot_keep_and_the_rest_goes_on(home, daemon, pipe):
    pipe.call("annotate", path="films", verdict="review", reason="Seen already.")
    before = restarts(daemon)
    roomy = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (0, roomy[1]))
    try:
        assert "cannot be written" in pipe.refusal("annotate", path="music", verdict="keep", reason="Loved.")
        assert "Loved." not in pipe.call("explain", path="music")
        assert "Seen already." in pipe.call("explain", path="films")
        pipe.call("rescan")
        assert "a.mkv" in pipe.call("overview")
        assert "def price" in pipe.call("repo_map")
    finally:
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, roomy)
    pipe.call("annotate", path="music", verdict="keep", reason="Loved.")
    assert restarts(daemon) == before


@pytest.mark.parametrize(
    ("role", "message"),
    [
        ("mcp", {"jsonrpc": "2.0", "id": 1, "method": "ping"}),
        ("view", {"id": 1, "request": "screen"}),
        ("control", {"command": "health"}),
    ],
)
def test_a_client_that_never_reads_is_held_back_and_delays_no_other(home, daemon, pipe, role, message):
    lines = (json.dumps(message) + "\n").encode() * 1000
    with connect(home, wire.Hello(role), GIVE_UP) as stalled:
        stalled.socket.settimeout(1)
        with pytest.raises(TimeoutError):  # noqa: PT012
            for _ in range(200):
                stalled.socket.sendall(lines)
        assert_every_area_answers(home, pipe)
        assert daemon.health()["status"] == "ok"
