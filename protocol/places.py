"""Reads paths as people and agents type them, and writes them for replies. It consults only the tree."""

import posixpath
import unicodedata
from contextlib import suppress

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import path_of_url, spelled_under
from elbowroom.protocol.text import clip, escape, quoted, unescape
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import fold
from elbowroom.protocol.tree.terms import EntryKind, State


def shown_path(tree: Tree, folder: int, file: int | None = None, *, within: int = 0) -> str:
    """Returns a place's path relative to the folder that it is `within`. `resolve` accepts the spelling."""
    path = tree.relative_path(folder, file)
    if within:
        path = path[len(tree.relative_path(within)) + 1 :] or "."
    return escape("./" + path if path.startswith("~") else path)


def strip_pasted(given: str) -> str:
    """Removes the spaces and quotes that pasting puts around a path, and decodes a `file://` address."""
    return path_of_url(given.strip().strip("\"'`"))


def resolve(scan: Scan, given: str | None) -> Place:
    """Finds the place that a path names. It may be absolute, relative to the root, or start with `~`."""
    if not given:
        return Place(0)
    refusals = []
    for spelling in _spellings(given):
        try:
            return _descend(scan.tree, _names_below_root(scan, spelling))
        except Refusal as refusal:
            refusals.append(refusal)
        except UnicodeEncodeError:
            refusals.append(Refusal(f"path: {quoted(given)} cannot be a file's name."))
    raise refusals[-1]


def resolve_folder(scan: Scan, given: str | None) -> int:
    folder, file = resolve(scan, given)
    if file is None:
        return folder
    reason = {
        EntryKind.FILE: "is a file, not a folder. Call explain on it",
        EntryKind.SERIES: "is a series of files, not a folder. Call explain on it",
        EntryKind.EXCLUDED: "is excluded by the user's configuration, so nothing in it was scanned",
        EntryKind.MOUNT: "is another file system, which a scan does not cross",
        EntryKind.SNAPSHOT: "is a Btrfs snapshot, which a scan does not count",
        EntryKind.REPEAT: "is counted at another path of this scan",
    }[EntryKind(scan.tree.entry(file)["kind"])]
    raise Refusal(f"path: {quoted(given)} {reason}.")


def nearest_folder(scan: Scan, given: str | None) -> int:
    """Finds the folder that a path names or, failing that, the nearest above it that the tree has."""
    folder = 0
    for spelling in _spellings(given or ""):
        with suppress(Refusal, UnicodeEncodeError):
            place: Place | None = Place(0)
            for name in _names_below_root(scan, spelling):
                place = place and _child(scan.tree, place.folder, name)
                if place is None or place.file is not None:
                    break
                folder = max(folder, place.folder)
    return folder


def _spellings(given: str) -> list[str]:
    return list(dict.fromkeys((unescape(given), given, unescape(strip_pasted(given)))))


def _names_below_root(scan: Scan, spelling: str) -> list[str]:
    root = scan.tree.root
    path = spelling
    if path == "~" or path.startswith("~/"):
        if not scan.local or scan.home is None:
            raise Refusal(
                f"path: this tree is not of this machine, so ~ is unknown. Start from {quoted(root)}."
            )
        path = scan.home + path[1:]
    path = spelled_under(root, posixpath.normpath(posixpath.join(root, path)))
    names = [name for name in path.split("/") if name]
    root_names = [name for name in posixpath.normpath(root).split("/") if name]
    start = names[: len(root_names)]
    if start != root_names and not _spells_root(scan, start, root_names):
        raise Refusal(
            f"path: {quoted(spelling)} is outside the scan of {quoted(root)}. "
            "Give a path inside it, absolute or relative to it."
        )
    return names[len(root_names) :]


def _spells_root(scan: Scan, typed_names: list[str], root_names: list[str]) -> bool:
    """Says whether these names lead to the root on a disk that ignores case, or how accents are encoded."""
    if not scan.local or not len(typed_names) == len(root_names) == len(scan.root_aliases):
        return False
    return all(
        typed == name or typed in aliases or (name.swapcase() in aliases and fold(typed) == fold(name))
        for typed, name, aliases in zip(typed_names, root_names, scan.root_aliases, strict=True)
    )


def _descend(tree: Tree, names: list[str]) -> Place:
    place = Place(0)
    for name in names:
        found = _child(tree, place.folder, name) if place.file is None else None
        if found is None:
            raise Refusal(f"path: {_why_missing(tree, place, name)}")
        place = found
    return place


def _child(tree: Tree, folder: int, name: str) -> Place | None:
    """Finds a child by its name in any Unicode form, but not in another case.

    macOS stores "é" as two characters, and nobody types it so.
    """
    spellings = dict.fromkeys((name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)))
    return next(filter(None, (tree.child(folder, spelling) for spelling in spellings)), None)


def _why_missing(tree: Tree, place: Place, name: str) -> str:
    where = f'"{clip(escape(tree.path(*place)), 300)}"'
    if place.file is not None:
        return f"{where} is not a scanned folder, so nothing is known inside it."
    state = tree.state(place.folder)
    if state != State.LISTED:
        cause = "could not be read" if state == State.UNREADABLE else "has not been scanned yet"
        return f"{where} {cause}, so {quoted(name)} is unknown."
    near = (tree.name(child) for child in tree.children(place.folder)[:10_000])
    if lookalike := next((other for other in near if fold(other) == fold(name)), None):
        return f"{where} has no {quoted(name)}. Did you mean {quoted(lookalike)}?"
    lacking = "" if tree.knows_every_file else "It has only totals of most files under 1 MiB. "
    return (
        f"the scan has no {quoted(name)} in {where}. {lacking}Links are not followed. "
        "Use find to look for a name."
    )
