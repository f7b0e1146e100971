"""Answers from a running daemon that holds a million files, and what it costs when nobody asks."""

import time

import psutil

from tests.benchmarks.live import settle
from tests.benchmarks.measure import (
    ELBOWROOM,
    median_seconds,
    megabytes,
    milliseconds,
    print_table,
    resident_bytes,
    seconds_for,
    side_by_side,
)
from tests.benchmarks.trees import million_files
from tests.support.daemon import Daemon, eventually
from tests.support.home import private_home
from tests.support.pipe import Pipe

QUERIES = [
    ("overview", {}),
    ("tree", {}),
    ("tree", {"max_nodes": 1000}),
    ("top", {}),
    ("top", {"by": "count"}),
    ("types", {}),
    ("find", {"pattern": "d1a2"}),
    ("find", {"pattern": "*a*"}),
    ("aged", {"older_than": "1s", "min_size": "1MB"}),
    ("explain", {"path": "d0"}),
    ("cleanup_targets", {}),
]
IDLE_SECONDS = 30


def scanned(pipe):
    eventually(lambda: "PARTIAL" not in pipe.call("tree", max_nodes=2))


def time_queries(pipe):
    rows = []
    for tool, arguments in QUERIES:

        def call(tool=tool, arguments=arguments):
            pipe.call(tool, **arguments)

        label = " ".join([tool, *(f"{key}={value}" for key, value in arguments.items())])
        rows.append([f"`{label}`", milliseconds(seconds_for(call)), milliseconds(median_seconds(call))])
    print_table("Queries on a million files, through the relay", ["Call", "First", "Median"], rows)


def handshake_seconds():
    started = time.perf_counter()
    with Pipe():
        return time.perf_counter() - started


def idle_cpu_seconds(pid):
    before = psutil.Process(pid).cpu_times()
    time.sleep(IDLE_SECONDS)
    after = psutil.Process(pid).cpu_times()
    return after.user + after.system - before.user - before.system


def main():
    tree = million_files()
    with private_home() as home, Daemon(home) as daemon, Pipe(tree) as pipe:
        scanned(pipe)
        pipe.call("growth")  # Waits until the snapshot is written.
        time_queries(pipe)
        settle(daemon)  # Watches are still being added.
        starts = side_by_side({"health": [ELBOWROOM, "health"]}, rounds=9)
        handshakes = sorted(handshake_seconds() for _ in range(9))
        rows = [
            ["`elbowroom health`, whole process", milliseconds(starts["health"].seconds)],
            ["A new `elbowroom mcp`, to its handshake", milliseconds(handshakes[4])],
            ["Resident memory", megabytes(resident_bytes(daemon.process.pid))],
            [f"CPU time in {IDLE_SECONDS} idle seconds", milliseconds(idle_cpu_seconds(daemon.process.pid))],
        ]
        print_table("The daemon, holding that tree", ["", "Measured"], rows)


if __name__ == "__main__":
    main()
