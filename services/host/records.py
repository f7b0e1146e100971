"""Reads the files in which other programs keep their settings and records. Blocking."""

import csv
import json
import os
import stat
from collections.abc import Mapping
from typing import Any

from elbowroom.services.host.placeholders import is_placeholder

# No manifest, alias or list of users comes near this length.
_LONGEST = 1024 * 1024

# The lock file of a very large project has a tenth of this.
LONGEST_RECORD = 128 * 1024 * 1024

JsonObject = Mapping[str, Any]


def read_text(path: str, longest: int = _LONGEST, *, follow_link: bool = False) -> str | None:
    """Returns a regular file's text, cut off at `longest` bytes, or None. It opens no cloud placeholder."""
    try:
        status = os.stat(path, follow_symlinks=follow_link)
        if not stat.S_ISREG(status.st_mode) or is_placeholder(status):
            return None
        with open(path, "rb") as file:
            return os.fsdecode(file.read(longest if status.st_size > longest else -1))
    except (OSError, ValueError):
        return None


def json_object(text: str | None) -> JsonObject:
    """Returns the JSON object in a text, or an empty one."""
    try:
        value = json.loads((text or "").removeprefix("\N{BYTE ORDER MARK}"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def table(record: JsonObject, key: str) -> JsonObject:
    """Returns the object under a key, or an empty one."""
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def wheel_rows(text: str) -> list[list[str]]:
    """Returns the rows of a wheel's `RECORD`, each a path, a hash and a size. A damaged one has none."""
    try:
        return list(filter(None, csv.reader(text.splitlines())))
    except csv.Error:
        return []


def read_link(path: str) -> str | None:
    """Returns the last name in a symbolic link's destination, or None if there is no such link."""
    try:
        return os.path.basename(os.readlink(path).rstrip("/"))
    except OSError:
        return None
