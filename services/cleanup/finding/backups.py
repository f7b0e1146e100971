"""Says whether a place lies in a folder that is named like a backup, where even build output is wanted."""

import re

from elbowroom.protocol.paths import contains_path

# People and backup tools name folders so, as in `backup-2024`, `site.bak` and `daily.0`. So do some projects.
_NAMED_LIKE_A_BACKUP = re.compile(
    r"(?:(?<![a-z])(?:back-?ups?|bak|bkp|r?snapshots?)(?![a-z])"
    r"|(?<=/)(?:hourly|daily|weekly|monthly|yearly|alpha|beta|gamma|delta)\.\d+(?=/))[^/]*(?=/)",
    re.IGNORECASE,
)


def named_like_a_backup(path: str, home: str) -> str | None:
    """Returns the outermost folder above a path that has a backup's name. The home in use is no backup."""
    named = _NAMED_LIKE_A_BACKUP.search(path, len(home) if contains_path(home, path) else 0)
    return path[: named.end()] if named else None
