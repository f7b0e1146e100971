"""The daemon end to end, on both backends."""

import json
import shutil
import signal
import socket
import stat

import pytest

from elbowroom.protocol import wire
from elbowroom.services.client.link import NoDaemon, connect
from tests.support.daemon import GIVE_UP, Daemon, elbowroom, eventually
from tests.support.forest import MIB, plant
from tests.support.pipe import Pipe


@pytest.fixture
def root(tmp_path):
    return plant(tmp_path, {"films/a.mkv": 2 * MIB})


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_it_serves_privately_and_stops_without_a_trace(home, root, backend):
    with Daemon(home, backend) as daemon:
        assert stat.S_IMODE(home.socket.stat().st_mode) == 0o600
        assert stat.S_IMODE(home.socket.parent.stat().st_mode) == 0o700
        health = elbowroom("health", "--json")
        report = json.loads(health.stdout)
        assert (health.returncode, report["status"], report["pid"]) == (0, "ok", daemon.process.pid)
        assert report["socket"] == str(home.socket)
        assert {(actor["state"], actor["restarts"]) for actor in report["actors"]} == {("running", 0)}
        assert daemon.actor("scanner")["walker"] == "native"

        with Pipe(root) as pipe:
            assert pipe.call("tree") + "\n" == elbowroom("scan", root).stdout.replace(
                "scanned just now", "live"
            )
            called = elbowroom("call", "top", "limit=1", "--root", root)
            assert pipe.call("top", limit=1) + "\n" == called.stdout
            assert f"already running (pid {daemon.process.pid})" in elbowroom("serve").stderr
            assert elbowroom("stop").stdout == "Stopped.\n"
        assert daemon.process.wait(GIVE_UP) == 0
    assert not home.socket.exists()
    assert "ERROR" not in home.log_file.read_text()
    assert "Stopped" in home.log_file.read_text()
    health = elbowroom("health")
    assert (health.returncode, health.stdout.split(":")[0]) == (1, "not-running")


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_a_socket_that_was_unlinked_or_replaced_is_bound_again_after_a_scan(home, root, backend):
    with Daemon(home, backend) as daemon, Pipe(root) as pipe:
        home.socket.unlink()
        assert daemon.health()["status"] == "stale-socket"
        pipe.call("overview")
        eventually(lambda: daemon.health()["status"] == "ok")

        home.socket.unlink()
        with socket.create_server(str(home.socket), family=socket.AF_UNIX):
            pipe.call("rescan")
            eventually(lambda: home.log_file.read_text().count("binding it again") == 2)
            eventually(lambda: daemon.health()["status"] == "ok")
        assert daemon.health()["pid"] == daemon.process.pid


def test_a_new_client_has_a_lost_socket_bound_again(home, daemon, root):
    home.socket.unlink()
    assert "a.mkv" in elbowroom("call", "overview", "--root", root).stdout
    assert daemon.health()["pid"] == daemon.process.pid


def test_a_daemon_whose_state_folder_is_deleted_leaves_the_socket_to_the_next(home, root):
    with Daemon(home) as first, Pipe(root) as pipe:
        pipe.call("annotate", path="films", verdict="keep", reason="Loved.")
        first.process.send_signal(signal.SIGSTOP)  # So that the second is there before the first notices.
        shutil.rmtree(home.state)
        with Daemon(home) as second:
            first.process.send_signal(signal.SIGCONT)
            assert first.process.wait(GIVE_UP) == 0
            assert "Loved." not in pipe.call("explain", path="films")
            assert (second.health()["status"], second.health()["pid"]) == ("ok", second.process.pid)


def test_a_frozen_daemon_is_unresponsive(home, daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        report = daemon.health()
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    assert (report["status"], report["pid"]) == ("unresponsive", daemon.process.pid)


def test_a_client_of_another_version_is_refused_but_may_stop_it(home, daemon):
    with pytest.raises(NoDaemon, match="protocol version 1"):
        connect(home, wire.Hello("mcp", version=2), GIVE_UP)
    with connect(home, wire.Hello("control", version=2), GIVE_UP) as link:
        assert link.request({"command": "stop"}) == {"stopping": True}
    assert daemon.process.wait(GIVE_UP) == 0


def test_the_plain_walker_is_said_and_exclusions_apply(home, root, monkeypatch):
    monkeypatch.setenv("ELBOWROOM_WALKER", "python")
    home.config_file.write_text('exclude = ["films"]')
    with Daemon(home) as daemon:
        assert daemon.actor("scanner")["walker"] == "python"
        assert "Not counted (excluded): films" in daemon.call("overview", root=root)


def test_a_bad_config_stops_the_start_and_is_named(home):
    home.config_file.write_text("exclude = true")
    failed = elbowroom("serve")
    assert failed.returncode == 1
    assert str(home.config_file) in failed.stderr
    assert "exclude" in failed.stderr
    assert "Traceback" not in failed.stderr


def test_a_full_log_is_rotated(home):
    home.logs.mkdir()
    old = "An old line.\n" * 80_000
    home.log_file.write_text(old)
    with Daemon(home):
        assert "is listening" in home.log_file.read_text()
    assert "An old line." not in home.log_file.read_text()
    assert home.log_file.with_suffix(".log.1").read_text() == old
