"""Follows the folder that a map shows through a rename of it, or of a folder above it."""

import posixpath

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.places import nearest_folder
from elbowroom.protocol.text import escape
from elbowroom.protocol.views.disk import FoundFolder
from elbowroom.services.host.identity import identity_of


def identity_text(scan: Scan, path: str) -> str:
    """Returns what a client keeps in order to find a folder again, or "" if its disk cannot tell."""
    identity = identity_of(path) if scan.local else None
    return f"{identity.inode}-{identity.born}" if identity else ""


def find_folder(scan: Scan, path: str, identity: str) -> FoundFolder:
    """Returns the folder at a path, else that folder under its new name, else the nearest above the path."""
    tree = scan.tree
    folder = nearest_folder(scan, escape(path))
    _, *below = posixpath.relpath(path, tree.path(folder)).split("/")
    if identity and tree.path(folder) != path:
        candidates = (posixpath.join(tree.path(child), *below) for child in tree.children(folder).tolist())
        if renamed := next((one for one in candidates if identity_text(scan, one) == identity), None):
            folder = nearest_folder(scan, escape(renamed))
    found = tree.path(folder)
    # The disk can be a moment ahead of the tree.
    return FoundFolder(found, identity_text(scan, found) or (identity if found == path else ""))
