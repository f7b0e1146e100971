"""`cleanup_targets` on a million files, through the daemon's socket, and the discovery behind it.

Usage: python -m tests.benchmarks.cleanup
"""

import os
import statistics
from unittest import mock

from attrs import evolve

from elbowroom.protocol.config import Config
from elbowroom.services.cleanup.finding.inspection import findings_of, inspected
from elbowroom.services.disk.scan.job import ScanJob
from tests.benchmarks.cluttered import cluttered_home
from tests.benchmarks.measure import median_seconds, milliseconds, print_table, seconds_for
from tests.benchmarks.trees import million_files
from tests.support.daemon import Daemon, eventually
from tests.support.home import catalogue, private_home

_FRESH_SCANS = 3


def discovery_row(tree):
    """It is done once for each scan, before the scan counts as finished."""
    scanning = ScanJob(str(tree), Config(), catalogue())
    eventually(lambda: scanning.walker.wait(1))
    scan = inspected(scanning.so_far())
    seconds = median_seconds(lambda: findings_of(evolve(scan, tree=evolve(scan.tree))))
    counts = (scan.tree.files[0], len(scan.tree), len(findings_of(scan).targets))
    return [*(f"{count:,}" for count in counts), milliseconds(seconds)]


def reply_row(home, tree):
    def ask():
        assert daemon.call("cleanup_targets", root=tree).startswith("matched: ")

    with Daemon(home) as daemon:
        firsts = []
        for _ in range(_FRESH_SCANS):
            assert daemon.call("rescan", root=tree).startswith("Rescanned")
            firsts.append(seconds_for(ask))
        return [milliseconds(statistics.median(firsts)), milliseconds(median_seconds(ask))]


def main():
    rows = []
    for name, tree in (("Nothing to find", million_files()), ("A developer's home", cluttered_home())):
        with private_home() as home, mock.patch.dict(os.environ, HOME=str(tree)):
            rows.append([name, *discovery_row(tree), *reply_row(home, tree)])
    header = ["Tree", "Files", "Folders", "Targets", "Discovery", "First call after a scan", "Later calls"]
    print_table("cleanup_targets", header, rows)


if __name__ == "__main__":
    main()
