"""The command, the MCP tool, and the parser processes behind them."""

import os
import signal
import subprocess
import sys

import anyio
import psutil
import pytest

from elbowroom.protocol.messages.code import DrawMap
from elbowroom.services.code import hosting
from elbowroom.services.code.parse import process
from elbowroom.services.code.parse.pool import ParserPool
from tests.support.agent import agent
from tests.support.daemon import elbowroom, eventually
from tests.support.mesh import running
from tests.support.processes import children_of, is_running
from tests.support.repository import paths_in, write_files

SHOP = {f"part{number}.py": f"def step_{number}(): step_{number * 7 % 90}()" for number in range(90)}

BUSY_PARENT = """
import anyio
from elbowroom.services.code.parse.pool import ParserPool

async def main():
    pool = ParserPool(size=1)
    async with pool.in_use():
        await pool.parse([("python", b"")])
        print("started", flush=True)
        while True:
            await pool.parse([("python", b"def work(): pass\\n" * 100_000)])

anyio.run(main)
"""


@pytest.mark.anyio
async def test_the_command_and_the_tool_give_the_same_bytes_in_any_process(tmp_path, daemon):
    write_files(tmp_path, SHOP)
    async with agent("--tools", "code", cwd=tmp_path) as client:
        reply = await client.call("repo_map", seed_anchors=["step_3", "part8.py"], token_budget=300)
    assert paths_in(reply)[:2] == ["part3.py", "part8.py"]
    words = ("map", tmp_path, "--seed", "step_3", "--seed", "part8.py", "--budget", 300)
    for hash_seed in "12":
        assert elbowroom(*words, env=os.environ | {"PYTHONHASHSEED": hash_seed}).stdout == reply + "\n"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_map_is_drawn_although_the_index_process_was_killed_or_frozen(tmp_path, daemon, how):
    first = daemon.call("repo_map", cwd=write_files(tmp_path, SHOP))
    lost = daemon.actor("code")["pid"]
    os.kill(lost, how)
    assert daemon.call("repo_map", cwd=tmp_path) == first
    assert not is_running(lost)
    assert daemon.actor("code")["restarts"] == 0


def test_neither_the_index_process_nor_its_parser_outlives_a_killed_daemon(tmp_path, daemon):
    for files in (SHOP, {"part0.py": "def edited(): pass"}):
        daemon.call("repo_map", cwd=write_files(tmp_path, files))
    index = daemon.actor("code")["pid"]
    (parser,) = children_of(index)
    daemon.restart(signal.SIGKILL)
    eventually(lambda: not is_running(index) and not is_running(parser))


@pytest.mark.anyio
async def test_an_idle_index_process_ends_and_the_next_map_starts_another(tmp_path, home, monkeypatch):
    monkeypatch.setattr(hosting, "_TIME_TO_SAVE", 0.1 - hosting.EVICT_AFTER)
    request = DrawMap(str(write_files(tmp_path, SHOP)), since=0, wait=25)
    async with running(code=lambda mesh: hosting.CodeHost(home, mesh)) as mesh:
        before = set(psutil.Process().children())
        first = await mesh.ask(request)
        await anyio.to_thread.run_sync(eventually, lambda: set(psutil.Process().children()) <= before)
        assert await mesh.ask(request) == first
        assert "step_3" in first


def test_the_command_fails_in_one_line_when_there_is_nothing_to_rank(tmp_path):
    result = elbowroom("map", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert result.stderr.startswith("Error: unscored: ")


@pytest.mark.anyio
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
async def test_no_file_is_blamed_for_parsers_that_were_killed_or_frozen_between_batches(monkeypatch, how):
    pool, sources = ParserPool(size=2), [("python", b"def work(): pass")]
    async with pool.in_use():
        async with anyio.create_task_group() as tasks:
            for _ in range(2):
                tasks.start_soon(pool.parse, sources)
        assert len(pool.running) == 2
        for parser in pool.running:
            os.kill(parser.pid, how)
        monkeypatch.setattr(process, "FROZEN_AFTER", 1.5)
        (outline,) = await pool.parse(sources)
    assert outline.signatures == "def work()"


@pytest.mark.anyio
async def test_a_dependency_that_prints_in_a_parser_changes_nothing(tmp_path, monkeypatch):
    write_files(tmp_path, {"sitecustomize.py": "print('A library prints.', flush=True)"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    pool = ParserPool(size=1)
    async with pool.in_use():
        (outline,) = await pool.parse([("python", b"def work(): pass")])
    assert outline.signatures == "def work()"


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("limit", "value", "outcome"),
    [("MAX_MEMORY", 200 * 2**20, process.TOO_LARGE), ("SECONDS_PER_FILE", 3, process.TOO_SLOW)],
)
async def test_a_file_that_exceeds_a_limit_is_tried_once_and_costs_only_itself(
    monkeypatch, limit, value, outcome
):
    small, endless = ("python", b"def work(): pass"), ("python", b"f(a)\n" * 5_000_000)
    pool = ParserPool(size=1)
    async with pool.in_use():
        await pool.parse([small])
        monkeypatch.setattr(process, "MAX_MEMORY", 2**40)
        with monkeypatch.context() as patch:
            patch.setattr(process, limit, value)
            before, failed = await pool.parse([small, endless])
        assert not pool.running
        (after,) = await pool.parse([small])
    assert (before.signatures, failed, after.signatures) == ("def work()", outcome, "def work()")


def test_no_parser_outlives_a_killed_parent():
    with subprocess.Popen([sys.executable, "-P", "-c", BUSY_PARENT], stdout=subprocess.PIPE) as parent:
        try:
            parent.stdout.readline()
            (parser,) = children_of(parent.pid)
        finally:
            parent.kill()
    eventually(lambda: not is_running(parser))
