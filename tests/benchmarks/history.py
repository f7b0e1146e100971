"""Snapshots of a million files, and imports of one and ten million.

Usage: python -m tests.benchmarks.history [REAL_FOLDER]
"""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from elbowroom.protocol.config import Config
from elbowroom.services.disk.history.store import SnapshotStore
from tests.benchmarks.measure import (
    ELBOWROOM,
    median_seconds,
    megabytes,
    milliseconds,
    print_table,
    seconds_for,
    side_by_side,
)
from tests.benchmarks.trees import million_files
from tests.support.daemon import Daemon, eventually
from tests.support.home import private_home

RESTARTS = 3

# Without a terminal, ncdu loads the whole tree, and then says that it cannot show it.
LOAD_IN_NCDU = 'ncdu -0 -f "$0" 2>&1 | grep -q "not a TTY"'


def snapshot_figures(home, tree):
    with Daemon(home) as daemon:
        before = daemon.actor("snapshots")["snapshots"]
        daemon.call("overview", root=tree)
        eventually(lambda: daemon.actor("snapshots")["snapshots"] > before)
        first_answer = statistics.median(answer_after_restart(daemon, tree) for _ in range(RESTARTS))
        daemon.call("rescan", root=tree)
        growth = seconds_for(lambda: daemon.call("growth", root=tree))

    shelf = SnapshotStore(home.state / "snapshots")
    stored = shelf.history(str(tree))[0]
    snapshot = shelf.load(stored)
    files = snapshot.scan.tree.files[0]
    return [
        f"{files:,} files in {len(snapshot.scan.tree):,} folders",
        megabytes(stored.size),
        megabytes(stored.size * 1e6 / files),
        milliseconds(median_seconds(lambda: shelf.load(stored))),
        milliseconds(median_seconds(lambda: shelf.save(snapshot, Config().snapshots.max_size), rounds=3)),
        milliseconds(first_answer),
        milliseconds(growth),
    ]


def answer_after_restart(daemon, tree):
    daemon.restart()
    started = time.perf_counter()
    assert "From a snapshot" in daemon.call("overview", root=tree)
    return time.perf_counter() - started


def repeated(export, times, destination):
    """An export whose root holds this one's several times over."""
    folder = export.read_bytes().split(b"\n", 1)[1].rstrip().removesuffix(b"]")
    contents = folder[folder.index(b"}") :]
    with destination.open("wb") as file:
        file.write(b'[1,2,{},\n[{"name":"/srv"}')
        for copy in range(times):
            file.writelines((b',\n[{"name":"copy%d"' % copy, contents))
        file.write(b"]]\n")
    return destination


def imports(tree):
    once = Path.home() / "once.json"
    subprocess.run([ELBOWROOM, "scan", tree, "--export", once], stdout=subprocess.DEVNULL, check=True)
    tenfold = repeated(once, 10, Path.home() / "tenfold.json")
    rows = []
    for title, export, rounds in (("The million", once, 5), ("Ten copies of it", tenfold, 1)):
        commands = {"Elbowroom": [ELBOWROOM, "scan", export]}
        if shutil.which("ncdu"):
            commands["ncdu"] = ["sh", "-c", LOAD_IN_NCDU, export]
        runs = side_by_side(commands, rounds)
        cells = [f"{taken.seconds:.2f} s, {megabytes(taken.peak_bytes)}" for taken in runs.values()]
        if "ncdu" in runs:
            cells.append(f"{runs['Elbowroom'].seconds / runs['ncdu'].seconds:.2f}×")
        rows.append([f"{title}, {megabytes(export.stat().st_size)}", *cells])
    print_table("Imports", ["An ncdu export", "`elbowroom scan`", "`ncdu -f`", "Ratio"][: len(rows[0])], rows)


def main(real_folder="/usr"):
    """The million files are empty, which flatters a snapshot's size. A real folder's do not."""
    tree = million_files()
    with private_home() as home:
        print_table(
            "Snapshots",
            ["Tree", "Size", "Per million files", "Load", "Save", "`overview` after a restart", "`growth`"],
            [snapshot_figures(home, folder) for folder in (tree, Path(real_folder).resolve())],
        )
        imports(tree)


if __name__ == "__main__":
    main(*sys.argv[1:])
