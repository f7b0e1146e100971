"""Setting marks, and trashing many projects' packages with and without them, through a real daemon.

Usage: python -m tests.benchmarks.marks [PROJECTS] [--beside OTHER-ELBOWROOM-COMMAND]
There are two marks for every three projects: 3,000 projects come with 2,000 marks.
"""

import argparse
import time
from pathlib import Path

import psutil

from tests.benchmarks.measure import median_seconds, milliseconds, print_table, seconds_for
from tests.support.clutter import node_project, plant
from tests.support.daemon import Daemon
from tests.support.home import private_home
from tests.support.view import View

_PATHS_IN_A_CALL = 200

# A project that was written just before a scan is scanned again in its turn. Idle ones are not.
_SETTLING = 2


def set_marks(daemon, count):
    """Marks a third of the folders with each verdict. Returns the time of all, and then of one more."""

    def annotate(paths, verdict):
        daemon.call("annotate", root=Path.home(), paths=paths, verdict=verdict, reason="Measured.")

    def mark_all():
        for offset, verdict in enumerate(("safe", "review", "keep")):
            paths = [f"papers/{number}" for number in range(offset, count, 3)]
            for start in range(0, len(paths), _PATHS_IN_A_CALL):
                annotate(paths[start : start + _PATHS_IN_A_CALL], verdict)

    return seconds_for(mark_all), median_seconds(lambda: annotate(["papers/1"], "review"))


def trash_packages(daemon, view, projects):
    """Returns the seconds, and the daemon's CPU seconds, for each item of one batch."""
    review = view.ask("reclaimable")
    paths = [item["path"] for item in review["items"] if item["path"].endswith("/node_modules")]
    process = psutil.Process(daemon.process.pid)
    began, worked = time.perf_counter(), sum(process.cpu_times()[:4])
    outcomes = view.ask("reclaim", plan=review["plan"], paths=paths)["outcomes"]
    took, worked = time.perf_counter() - began, sum(process.cpu_times()[:4]) - worked
    assert [each["outcome"] for each in outcomes] == ["trashed"] * projects, outcomes[:3]
    return took / projects, worked / projects


def measure(command, projects, marks):
    with private_home() as home:
        for number in range(projects):
            node_project(f"code/{number}")
        plant(*(f"papers/{number}/draft.txt" for number in range(projects * 2 // 3)))
        time.sleep(_SETTLING)
        with Daemon(home, command=command) as daemon, View(home, Path.home()) as view:
            view.link.socket.settimeout(None)
            view.ask("reclaimable")
            setting = map(milliseconds, set_marks(daemon, marks)) if marks else ("", "")
            return [f"{marks:,}", *setting, *map(milliseconds, trash_packages(daemon, view, projects))]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("projects", type=int, nargs="?", default=300)
    parser.add_argument("--beside")
    options = parser.parse_args()
    commands = {"This checkout": None} | ({options.beside: [options.beside]} if options.beside else {})
    rows = (
        [name, *measure(command, options.projects, marks)]
        for name, command in commands.items()
        for marks in (0, options.projects * 2 // 3)
    )
    header = ["Program", "Marks", "Setting them", "One more", "Trashing, an item", "Its CPU time"]
    print_table(f"Marks, and trashing the packages of {options.projects:,} projects", header, rows)


if __name__ == "__main__":
    main()
