"""Says whether a place lies in a backup or a synchronised folder, where even build output is wanted."""

import re

from elbowroom.native.real_paths import real_home
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.services.cleanup.finding.findings import Findings

# These are the ids of the protections that know such folders for certain.
_PROTECTIONS = ("backups", "named-backups", "restic", "borg", "cloud-sync")

# People and backup tools name folders so, as in `backup-2024`, `site.bak` and `daily.0`. So do some projects.
_NAMED_LIKE_A_BACKUP = re.compile(
    r"(?:(?<![a-z])(?:back-?ups?|bak|bkp|r?snapshots?)(?![a-z])"
    r"|(?<=/)(?:hourly|daily|weekly|monthly|yearly|alpha|beta|gamma|delta)\.\d+(?=/))[^/]*(?=/)",
    re.IGNORECASE,
)


def backup_or_sync_around(findings: Findings, tree: Tree, place: Place) -> str | None:
    """Returns a phrase such as "a backup or a snapshot" if a place lies in such a folder."""
    known = (each.rule for each in findings.surroundings(tree, place).protected)
    if rule := next((rule for rule in known if rule.id in _PROTECTIONS), None):
        return rule.what
    return "what may be a backup" if named_like_a_backup(tree.path(*place), real_home()) else None


def named_like_a_backup(path: str, home: str) -> str | None:
    """Returns the outermost folder above a path that has a backup's name. The home in use is no backup."""
    named = _NAMED_LIKE_A_BACKUP.search(path, len(home) if contains_path(home, path) else 0)
    return path[: named.end()] if named else None
