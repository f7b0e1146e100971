"""Reads which project an editor's `workspaceStorage` entry belongs to, and whether that is gone. Blocking."""

import os
import re
from urllib.parse import unquote

from elbowroom.native.real_paths import real_home
from elbowroom.protocol.paths import contains_path
from elbowroom.services.host.records import json_object, read_text

# Drives appear directly in these folders, and their mount points may vanish with them.
_MOUNT_AREA = re.compile(r"/(?:(?:run/)?media(?:/[^/]+)?|mnt|Volumes|net|run/user/\d+/gvfs)(?=/|$)")

_UNPLUGGED = "is missing, but may be on a drive that is not mounted"


def project_of(entry: str) -> str | None:
    """Returns the path of an entry's folder or workspace file, or None if it is remote or not recorded."""
    record = json_object(read_text(f"{entry}/workspace.json"))
    address = record.get("folder") or record.get("workspace")
    if not isinstance(address, str) or not address.startswith("file:///"):
        return None
    path = unquote(address.removeprefix("file://"), errors="surrogateescape")
    return None if "\0" in path else os.path.normpath(path)


def why_not_gone(project: str) -> str | None:
    """Says in a phrase why a project cannot be called gone, or returns None if it is."""
    try:
        nearest = _nearest_present(project)
        if nearest == project:
            return "is still there"
        # An empty folder may be a mount point, and a dangling link may lead to one.
        if not os.path.isdir(nearest) or not os.listdir(nearest):
            return _UNPLUGGED
        nearest = os.path.realpath(nearest)
        if contains_path(real_home(), nearest):
            return None
        area = _MOUNT_AREA.match(nearest)
        if nearest == "/" or (area and os.stat(area[0]).st_dev == os.stat(nearest).st_dev):
            return _UNPLUGGED
        return None if os.path.isdir(os.path.dirname(project)) else _UNPLUGGED
    except (OSError, UnicodeError):
        return "could not be looked for"


def _nearest_present(path: str) -> str:
    while True:
        try:
            os.lstat(path)
        except FileNotFoundError:
            path = os.path.dirname(path)
        else:
            return path
