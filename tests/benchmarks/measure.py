"""What the benchmarks share: timing side by side, and Markdown tables."""

import json
import statistics
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ELBOWROOM = str(Path(sys.executable).with_name("elbowroom"))
"""The installed command, as a user runs it."""

# A child starts with its parent's peak memory, so a small process stands between it and this one.
_LAUNCHER = """
import json, os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(json.dumps([time.perf_counter() - started, usage.ru_maxrss]))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    seconds: float
    peak_bytes: int


def run(command, **options):
    """A whole process: its time, and the peak resident memory of it or its largest child."""
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    seconds, peak = json.loads(subprocess.check_output(launcher, stdin=subprocess.DEVNULL, **options))
    return Run(seconds, peak * (1 if sys.platform == "darwin" else 1024))


def side_by_side(commands, rounds=5, around=nullcontext):
    """The median `Run` of each named command. They take turns, after one round that warms the cache.

    Each run takes place inside a new context from `around`.
    """
    runs = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            with around():
                runs[name].append(run(command))
    return {name: Run(*map(statistics.median, zip(*taken[1:], strict=True))) for name, taken in runs.items()}


def seconds_for(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_seconds(action, rounds=9):
    return statistics.median(seconds_for(action) for _ in range(rounds))


def resident_bytes(pid):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024


def resident_bytes_with_children(pid):
    """What a process and all its descendants hold, with shared pages counted in each."""
    total = 0
    for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def milliseconds(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.1f} ms"


def megabytes(size):
    return f"{size / 1e6:.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
