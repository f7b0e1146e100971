"""Finds leftovers: files that their name and age show to be past their use, such as old installers.

No leftover is known to come back, so none is ever starred, and each can only go to the Trash.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import counted
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import LARGE_FILE
from elbowroom.protocol.units import DAY, MONTH
from elbowroom.services.cleanup.catalogue.rules import Leftover
from elbowroom.services.cleanup.finding.findings import Findings, ProtectedPath, Target
from elbowroom.services.cleanup.finding.index import within
from elbowroom.services.cleanup.finding.kinds import CRASH_DUMPS, KINDS, NamePattern

_DOWNLOADS = re.compile(r"/downloads?/", re.IGNORECASE)

# LevelDB and Kafka keep their data in files named like `000123.log`, and systemd looks after its journal.
_NOT_A_PLAIN_LOG = re.compile(r"(/[\d_-]+\.log|\.journal~?)$")


class _FileRule(NamedTuple):
    rule: Leftover
    idle: int
    """For how long a file must not have been written."""
    names: NamePattern
    fits_path: Callable[[str], object] = bool
    of_services: bool = False
    """Whether it holds in a service's home too, where a file such as `wal.partial` may well be data."""


def _leftover(name: str, what: str, cost: str) -> Leftover:
    return Leftover(id=name, what=what, cost=cost, returns="never")


_ROTATED = _leftover(
    "rotated-logs", "a series of rotated logs", "Past log lines are lost. The current log stays."
)

# A week outlasts a paused download or a look at a crash, and a month an installation or an incident.
# An archive may be all that there is of something, so it is given a season.
_FILE_RULES = (
    _FileRule(
        _leftover("partial-download", "an unfinished download", "The download starts again from nothing."),
        7 * DAY,
        KINDS["partial_downloads"],
    ),
    _FileRule(
        _leftover("crash-dump", "a crash or heap dump", "That failure can no longer be debugged."),
        7 * DAY,
        CRASH_DUMPS,
        of_services=True,
    ),
    _FileRule(
        _leftover("installer", "an old installer", "Download it again, if its maker still offers it."),
        MONTH,
        KINDS["installers"],
    ),
    _FileRule(
        _leftover("old-log", "a log that is no longer written", "Past log lines are lost."),
        MONTH,
        KINDS["logs"],
        lambda path: not _NOT_A_PLAIN_LOG.search(path),
    ),
    _FileRule(
        _leftover("old-download", "an old archive in Downloads", "It may be the only copy of its contents."),
        3 * MONTH,
        KINDS["archives"],
        _DOWNLOADS.search,
    ),
)


def find_leftovers(scan: Scan, findings: Findings) -> dict[Place, Target]:
    """Returns the leftovers from 1 MiB, less those in a target or in a protected place."""
    tree = scan.tree
    if findings.above_root.target:
        return {}
    entries = tree.walk.entries
    users_own = _unclaimed(tree, findings, ())
    free = users_own.copy()
    if homes := findings.service_homes:
        free |= _unclaimed(tree, findings, homes) & within(tree, homes)[entries["folder"]]

    everywhere = tree.subtree(0)
    series = tree.series_in(everywhere)
    series = series[free[series] & (entries["bytes"][series] >= LARGE_FILE)]
    places = map(tree.place_of_entry, series.tolist())
    found = {place: _series_target(tree, place) for place in places if not findings.contained(tree, place)}

    files = tree.apart_from_series(tree.large_files[free[tree.large_files]], series)
    written = entries["written"][files]
    for rule, idle, names, fits_path, of_services in _FILE_RULES:
        proof = f"it is named like one, and has not been written for over {idle // DAY} days"
        old = files[(written > 0) & (written <= scan.started - idle) & (of_services | users_own[files])]
        for place in map(tree.place_of_entry, names.select(tree, old).tolist()):
            if place not in found and fits_path(path := tree.path(*place)):
                found[place] = Target(rule, path, proof)
    return found


def _unclaimed(tree: Tree, findings: Findings, homes: Sequence[int]) -> Column:
    """Says of each entry whether no target or protection has it, system folders around `homes` aside."""
    paths = [tree.path(home) for home in homes]

    def binds(found: ProtectedPath) -> bool:
        return found.rule.id != "system" or not any(contains_path(found.path, path) for path in paths)

    protected = [place for place, found in findings.protected.items() if binds(found)]
    taken = [*findings.targets, *(place.folder for place in protected if place.file is None)]
    if any(map(binds, findings.above_root.protected)):
        taken.append(0)
    free: Column = ~within(tree, taken)[tree.walk.entries["folder"]]
    free[[place.file for place in protected if place.file is not None]] = False
    return free


def _series_target(tree: Tree, place: Place) -> Target:
    files = counted(tree.series_length(place), "log file")
    return Target(_ROTATED, tree.path(*place), f"its {files} differ in name only by a number or a date")
