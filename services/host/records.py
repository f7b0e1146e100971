"""Reads the small files in which other programs keep their settings and indexes. Blocking."""

import json
import os
import stat
from typing import Any

from elbowroom.services.host.placeholders import is_placeholder

# No manifest, alias or list of users comes near this length.
_LONGEST = 1024 * 1024


def read_text(path: str, longest: int = _LONGEST) -> str | None:
    """Returns a file's text, or None. It opens no link or FIFO, nor a cloud placeholder."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or is_placeholder(status):
            return None
        with open(path, "rb") as file:
            return os.fsdecode(file.read(longest))
    except OSError:
        return None


def read_json(path: str) -> dict[str, Any] | None:
    """Returns the JSON object in a file, or None if there is none."""
    try:
        value = json.loads(read_text(path) or "")
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def read_link(path: str) -> str | None:
    """Returns the last name in a symbolic link's destination, or None if there is no such link."""
    try:
        return os.path.basename(os.readlink(path).rstrip("/"))
    except OSError:
        return None
