"""A Trash's `directorysizes`, which spares file managers from measuring each folder in it. Blocking.

It is only a cache, so a failure to write it is no failure to trash.
"""

import os
import posixpath
import secrets
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes


def record_size(location: str, size: int, record: str) -> None:
    """Notes the bytes that a trashed folder takes, as `du -B1` counts them. `record` is its `.trashinfo`."""
    with suppress(OSError):
        name = quote(os.fsencode(posixpath.basename(location)))
        _replace_line(location, f"{size} {int(os.stat(record).st_mtime)} {name}\n".encode())


def forget_size(location: str) -> None:
    with suppress(OSError):
        _replace_line(location, b"")


def _replace_line(location: str, line: bytes) -> None:
    """Other programs write the file too, so the specification demands a draft and a rename."""
    item = Path(location)
    cache, name = item.parents[1] / "directorysizes", os.fsencode(item.name)
    old = cache.read_bytes() if cache.exists() else b""
    others = old
    if b" %b\n" % name in unquote_to_bytes(old + b"\n"):  # Splitting thousands of lines is far slower.
        lines = old.split(b"\n")
        others = b"\n".join(each for each in lines if unquote_to_bytes(each.split(b" ", 2)[-1]) != name)
    new = line + others
    if new == old:
        return
    draft = cache.with_name(f"directorysizes.{secrets.token_hex(4)}")
    try:
        with open(draft, "xb") as file:
            file.write(new)
        os.replace(draft, cache)
    finally:
        draft.unlink(missing_ok=True)
