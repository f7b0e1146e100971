"""Reads source files as they were at a commit. Blocking."""

import os
from collections.abc import Container

from elbowroom.services.code.files.sources import MAX_FILE_BYTES
from elbowroom.services.code.parse.languages import by_extension, extension_of
from elbowroom.services.host.git import ask_git

# About two seconds of parsing. A larger change is a merge or a reformat.
_MOST_BYTES = 8 * 2**20


def read_versions(root: str, commit: str, paths: Container[str]) -> tuple[dict[str, bytes], list[str]]:
    """Returns the content of each source among `paths` that the commit has, and the paths left unread."""
    blobs, unread = {}, []
    room = _MOST_BYTES
    for entry in ask_git(root, "ls-tree", "-r", "-l", "-z", commit).split("\0")[:-1]:
        details, _, path = entry.partition("\t")
        if path in paths and details.startswith("100") and extension_of(path) in by_extension():
            *_, blob, size = details.split()
            if size.isdigit() and int(size) <= min(room, MAX_FILE_BYTES):
                blobs[path] = blob
                room -= int(size)
            else:
                unread.append(path)
    if not blobs:
        return {}, unread
    output = os.fsencode(ask_git(root, "cat-file", "--batch", given="\n".join([*blobs.values(), ""])))
    contents = {}
    end = -1
    for path in blobs:
        start = output.index(b"\n", end + 1) + 1
        end = start + int(output[end + 1 : start].split()[-1])
        contents[path] = output[start:end]
    return contents, unread
