"""Reads and compares absolute paths, by their spelling alone."""

import re
from collections.abc import Iterable, Iterator

# macOS shows this volume's folders under "/" as well, through firmlinks.
MACOS_DATA_VOLUME = "/System/Volumes/Data"

STANDARD_INPUT = "/dev/stdin"


def path_of_url(given: str) -> str:
    """Decodes a `file://` address, as a file manager or a browser copies it. Other text is unchanged."""
    if not (scheme := re.match(r"file://(localhost(?=/))?|file:(?=/)", given, re.IGNORECASE)):
        return given
    from urllib.parse import unquote  # Late, since every command loads this module.

    return unquote(given[scheme.end() :], errors="surrogateescape")


def contains_path(outer: str, inner: str) -> bool:
    """Says whether `inner` is the path `outer`, or lies below it."""
    return (inner + "/").startswith(outer.rstrip("/") + "/")


def relative_path(top: str, path: str) -> str:
    """Writes a path from `top` if it lies below that, and otherwise in full."""
    return (contains_path(top, path) and top != "/" and path[len(top) :].lstrip("/")) or path


def lineage(path: str) -> Iterator[str]:
    """Yields a path, and then each folder above it, nearest first."""
    yield path
    while path.strip("/"):
        path = path.rpartition("/")[0]
        yield path or "/"


def in_tree_order(paths: Iterable[str]) -> list[str]:
    """Sorts paths so that a folder comes directly before its contents, and drops repeats."""
    return sorted(set(paths), key=lambda path: path.split("/"))


def outermost_paths(paths: Iterable[str]) -> list[str]:
    """Returns the paths that lie inside none of the others."""
    kept: list[str] = []
    for path in in_tree_order(paths):
        if not (kept and contains_path(kept[-1], path)):
            kept.append(path)
    return kept


def spelled_under(root: str, path: str) -> str:
    """Spells an absolute path as a scan of `root` does. That differs only inside the data volume of macOS."""
    if contains_path(MACOS_DATA_VOLUME, root) and not contains_path(MACOS_DATA_VOLUME, path):
        return MACOS_DATA_VOLUME + path
    return path
