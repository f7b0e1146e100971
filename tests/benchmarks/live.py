"""A daemon that knows every file and follows the disk: its scan, its searches, and what changes cost it.

It makes a folder in the tree, and removes it. RELEASED names another `elbowroom` to scan beside this one.

Usage: python -m tests.benchmarks.live [FILES]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil

from elbowroom.protocol.config import Config
from elbowroom.services.disk.scan.job import ScanJob
from tests.benchmarks.measure import (
    ELBOWROOM,
    megabytes,
    milliseconds,
    print_table,
    resident_bytes,
    seconds_for,
)
from tests.benchmarks.trees import like_a_home, million_files
from tests.support.clutter import catalogue
from tests.support.daemon import Daemon, eventually
from tests.support.home import private_home
from tests.support.pipe import Pipe
from tests.support.view import View

GLOBS = ["pyvenv.cfg", "*.PY", "file_a*", "*1?2*[a-c].j*", "*"]
CHANGES = 10
WATCHED_SECONDS = 15


def cpu_seconds(daemon):
    return sum(psutil.Process(daemon.process.pid).cpu_times()[:2])


def cpu_for(daemon, action):
    before = cpu_seconds(daemon)
    action()
    return cpu_seconds(daemon) - before


def settle(daemon):
    eventually(lambda: cpu_for(daemon, lambda: time.sleep(1)) < 0.02)


def first_scan(command, tree):
    """The time to a new daemon's first whole answer, its CPU time until then and in all, and its memory."""
    with private_home() as home, Daemon(home, command=[command]) as daemon:

        def scan():
            call = [command, "call", "tree", "max_nodes=2", "--root", tree]
            eventually(lambda: b"PARTIAL" not in subprocess.check_output(call))

        idle = cpu_seconds(daemon)
        seconds, answered = seconds_for(scan), cpu_seconds(daemon) - idle
        settle(daemon)
        return seconds, answered, cpu_seconds(daemon) - idle, resident_bytes(daemon.process.pid)


def compare_scans(tree):
    commands = {"This build": ELBOWROOM} | ({"RELEASED": other} if (other := os.getenv("RELEASED")) else {})
    rounds = [[first_scan(command, tree) for command in commands.values()] for _ in range(3)]
    medians = [list(map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
    rows = [
        [name, *(f"{each:.2f} s" for each in times), megabytes(memory), f"{medians[0][0] / times[0]:.2f}×"]
        for name, (*times, memory) in zip(commands, medians, strict=True)
    ]
    header = [
        "",
        "To the first answer",
        "CPU until then",
        "CPU until idle",
        "Memory",
        "This build's time over it",
    ]
    print_table("The daemon's scan", header, rows)


def memory_for_names(trees):
    rows = []
    for tree in trees:
        job = ScanJob(str(tree), Config(), catalogue())
        job.walker.wait(3600)
        small = job.so_far().tree.small
        plain = sum(map(len, small.names.between(0, len(small.rows)))) / len(small.rows)
        rows.append(
            [tree.name, f"{len(small.rows):,}", f"{plain:.1f}", f"{small.nbytes / len(small.rows):.1f}"]
        )
    header = ["Tree", "Files under 1 MiB", "Bytes in a name", "Bytes held for a file, with its size and time"]
    print_table("Memory for every name", header, rows)


def compare_searches(pipe, tree):
    def quietly(*command):
        return seconds_for(lambda: subprocess.run(command, stdout=subprocess.DEVNULL))

    def ours(glob):  # Each spelling differs, so that no answer is remembered.
        return [seconds_for(lambda at=at: pipe.call("find", pattern=glob + " " * at)) for at in range(5)]

    index = Path.home() / "plocate.db"
    if has_plocate := shutil.which("plocate"):
        pruning = ["--prunepaths", "", "--prunefs", "", "--prune-bind-mounts", "no"]
        subprocess.run(["updatedb", "-l", "no", *pruning, "-U", tree, "-o", index], check=True)
    rows = []
    for glob in GLOBS:
        seconds, walked = statistics.median(ours(glob)), quietly("find", tree, "-iname", glob)
        located = has_plocate and min(quietly("plocate", "-d", index, "-ibc", glob) for _ in range(3))
        times = [milliseconds(seconds), milliseconds(walked), f"1/{walked / seconds:.0f}"]
        rows.append([f"`{glob}`", *times, milliseconds(located) if located else "not on PATH"])
    print_table("Finding by name", ["Glob", "`find` tool", "`find -iname`", "Ratio", "`plocate -ibc`"], rows)


def time_changes(daemon, pipe, scratch):
    rescan = cpu_for(daemon, lambda: (pipe.call("rescan"), settle(daemon)))

    def new_file(number):
        (scratch / f"new-{number}.txt").write_text("text")
        assert f"new-{number}.txt" in pipe.call("top", kind="files", path=scratch.name, limit=100)

    def new_folder(number):
        (scratch / f"made-{number}").mkdir()
        (scratch / f"made-{number}/file").write_text("text")
        assert f"made-{number}" in pipe.call("tree", path=scratch.name)

    def deletion(number):
        before = pipe.call("overview") if not number else None
        shutil.rmtree(scratch / f"made-{number}")
        assert pipe.call("overview") != before

    rows = []
    for label, change in [
        ("A new file, to `top`", new_file),
        ("A new folder, to `tree`", new_folder),
        ("A deleted folder, to `overview`", deletion),
    ]:
        before = cpu_seconds(daemon)
        seconds = statistics.median(seconds_for(lambda n=n, change=change: change(n)) for n in range(CHANGES))
        cpu = (cpu_seconds(daemon) - before) / CHANGES
        rows.append([label, milliseconds(seconds), milliseconds(cpu), f"1/{rescan / cpu:.0f}"])
    header = ["Change", "Time", "CPU", f"Of a rescan's {rescan:.1f} s of CPU"]
    print_table("A change in a watched folder, to a reply that shows it", header, rows)


@contextmanager
def repeating(action):
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            action()

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(repeat)
        try:
            yield
        finally:
            stop.set()
        outcome.result()


def share_of_a_core(daemon, seconds=WATCHED_SECONDS):
    return f"{cpu_for(daemon, lambda: time.sleep(seconds)) / seconds:.1%}"


def watch_load(daemon, tree, scratch):
    steps = iter(range(10**9))

    def log_and_build():
        """About 100 lines of log a second, 100 object files and 5 folders."""
        step = next(steps)
        with open(scratch / "build.log", "a") as log:
            log.write(f"compiling {step}\n")
        folder = scratch / f"target/{step // 20}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{step}.tmp").write_bytes(bytes(5000))
        (folder / f"{step}.tmp").rename(folder / f"{step}.o")
        time.sleep(0.01)

    def redraw():
        for request in ("scan", "chart", "outline", "file_types"):
            view.ask(request)
        view.event("disk-changed")

    settle(daemon)
    rows = [["Idle", share_of_a_core(daemon)]]
    with View(daemon.home, tree) as view, repeating(log_and_build):
        rows.append(["A log grows and a build runs", share_of_a_core(daemon)])
        with repeating(redraw):
            # So large a map is redrawn only every 15 seconds.
            rows.append(["The same, with a map that redraws", share_of_a_core(daemon, seconds=60)])
    print_table("The daemon's CPU time", ["", "Share of a core"], rows)


def main():
    tree = like_a_home(int(sys.argv[1])) if sys.argv[1:] else million_files()
    compare_scans(tree)
    with private_home() as home, Daemon(home) as daemon:
        memory_for_names([tree, Path("/usr")])
        with tempfile.TemporaryDirectory(dir=tree) as scratch, Pipe(tree) as pipe:
            eventually(lambda: "PARTIAL" not in pipe.call("tree", max_nodes=2))
            settle(daemon)
            print(f"\nWatches held: {daemon.actor('tree')['watches']:,}.")
            compare_searches(pipe, tree)
            time_changes(daemon, pipe, Path(scratch))
            watch_load(daemon, tree, Path(scratch))


if __name__ == "__main__":
    main()
