"""Picks out a project's source files, and records why each of the others is left out."""

import io
import os
import stat
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from elbowroom.native.mounts import mount_of, read_mounts
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import escape
from elbowroom.services.code.files.hints import ATTRIBUTES, READMES, AttributesFile, Hints, folders_above
from elbowroom.services.code.files.manifests import is_manifest, read_workspace
from elbowroom.services.code.parse.documents import syntax_of
from elbowroom.services.code.parse.languages import (
    DOCUMENT,
    UNSUPPORTED_EXTENSIONS,
    Language,
    by_extension,
    extension_of,
    language_of_script,
)
from elbowroom.services.host.placeholders import is_placeholder

# All but a few hand-written files are far smaller, and a syntax tree takes 50 times its source.
MAX_FILE_BYTES = 2 * 2**20

# Most of a large notebook is pictures, which are not parsed.
MAX_NOTEBOOK_BYTES = 16 * 2**20

# Linux has about 65,000 source files.
MAX_SOURCE_FILES = 100_000
MAX_LISTED_FILES = 1_000_000

# Beyond these, documents are data. Those nearest to the top of the project are searched.
MAX_DOCUMENTS = 20_000
MAX_DOCUMENT_BYTES = 64 * 2**20

# Room for the longest READMEs.
_HINT_BYTES = 2**18

# Enough for any `#!` line.
_FIRST_LINE_BYTES = 256

_IN_CLOUD = "in the cloud, not downloaded"

# NTFS keeps a tiny file inside its record, where it has no blocks and so looks like a placeholder.
_NTFS_RECORD_BYTES = 1024
_MAY_BE_NTFS = ("9p", "drvfs", "fuseblk", "ntfs", "ntfs3")


class SourceFile(NamedTuple):
    language: Language
    size: int


@frozen
class SourceListing:
    """A project's files, divided into those to parse, those skipped and those in unsupported languages."""

    root: str
    sources: dict[str, SourceFile] = Factory(dict)
    skipped: dict[str, str] = Factory(dict)  # The reason, by path.
    unsupported: Counter[str] = Factory(Counter)  # Files, by extension.
    hints: Hints = Hints()
    private: int = 0  # How many files and outermost folders the user's settings exclude.


def within_limit(root: str, paths: Iterable[str]) -> list[str]:
    """Collects a project's paths, and refuses it as soon as they are too many."""
    collected = list(islice(paths, MAX_LISTED_FILES + 1))
    if len(collected) > MAX_LISTED_FILES:
        raise _too_large(root)
    return collected


def list_sources(
    root: str, paths: Iterable[str], unchanged: Mapping[str, SourceFile] | None = None
) -> SourceListing:
    """Classifies `paths`, which are relative to `root`. A project with too many sources is refused."""
    unchanged = unchanged or {}
    found = SourceListing(root)
    supported = by_extension()
    hint_paths, documents = [], []

    @cache
    def leads_out(folder: str) -> bool:
        """Says whether `folder` may lie outside the root. Git still lists a folder that became a link."""
        parent, _, name = folder.rpartition("/")
        return bool(folder) and (name == ".." or leads_out(parent) or os.path.islink(f"{root}/{folder}"))

    for path in paths:
        folder, _, name = path.rpartition("/")
        if (known := unchanged.get(path)) and known.language != DOCUMENT and not leads_out(folder):
            found.sources[path] = known
        elif not name:
            readable = os.access(f"{root}/{path}", os.R_OK | os.X_OK)
            found.skipped[path or "./"] = "separate repository" if readable else "unreadable"
        elif ((name == ATTRIBUTES or is_manifest(name)) and not leads_out(folder)) or path.lower() in READMES:
            hint_paths.append(path)
            documents += [path] if syntax_of(path) else []
        elif (extension := extension_of(name)) in supported:
            if leads_out(folder):
                found.skipped[path] = "symlink"
            else:
                _add_file(found, path, supported[extension])
        elif (known or syntax_of(path)) and not leads_out(folder):
            documents.append(path)
        elif extension in UNSUPPORTED_EXTENSIONS:
            found.unsupported[extension] += 1
        elif not extension and os.access(f"{root}/{path}", os.X_OK) and not leads_out(folder):
            _add_if_script(found, path)
        if len(found.sources) > MAX_SOURCE_FILES:
            raise _too_large(root)
    _add_documents(found, documents, unchanged)
    return evolve(found, hints=_read_hints(root, hint_paths))


def after_edits(last: SourceListing, edited: Iterable[str]) -> SourceListing | None:
    """Returns a listing in which only these files have changed, or None if the rest may depend on them."""
    found = evolve(last, sources=last.sources.copy(), skipped=last.skipped.copy())
    for path in edited:
        known = found.sources.pop(path, None)
        # A document may be a manifest, and a script's language is in its first line.
        if known is None or known.language != by_extension().get(extension_of(path)):
            return None
        _add_file(found, path, known.language)
    return found


def _too_large(root: str) -> Refusal:
    return Refusal(
        f"{escape(root)} is too large to map: the limits are {MAX_SOURCE_FILES:,} source files and "
        f"{MAX_LISTED_FILES:,} files in all. Pass one of its folders as project."
    )


def read_source(root: str, path: str, size: int) -> bytes | None:
    """Returns a file's first `size` bytes, or None if unreadable. It follows no link and waits on no pipe."""
    try:
        with open(f"{root}/{path}", "rb", buffering=0, opener=_open_plain_file) as file:
            content = b""
            while len(content) < size and (more := file.read(size - len(content))):
                content += more
            return content
    except OSError:
        return None


def read_text(root: str, path: str) -> str:
    """Returns a listed file's text, with its lines as the parser counts them, or "" if it cannot be read."""
    with suppress(OSError):
        size = min(os.lstat(f"{root}/{path}").st_size, MAX_NOTEBOOK_BYTES)
        content = io.BytesIO(read_source(root, path, size) or b"")
        return io.TextIOWrapper(content, encoding="utf-8-sig", errors="replace").read()
    return ""


def _add_documents(found: SourceListing, paths: list[str], unchanged: Mapping[str, SourceFile]) -> None:
    size = 0
    for count, path in enumerate(sorted(paths, key=lambda path: (path.count("/"), path))):
        if count >= MAX_DOCUMENTS or size > MAX_DOCUMENT_BYTES:
            found.skipped[path] = "too many documents"
        elif path in unchanged:
            found.sources[path] = unchanged[path]
        else:
            _add_file(found, path, DOCUMENT)
        size += found.sources[path].size if path in found.sources else 0


def _read_hints(root: str, paths: list[str]) -> Hints:
    def text_of(folder: str, path: str) -> str:
        with suppress(OSError):
            if is_in_cloud(f"{folder}/{path}", os.lstat(f"{folder}/{path}")):
                return ""
        return (read_source(folder, path, _HINT_BYTES) or b"").decode("utf-8-sig", "surrogateescape")

    above = [
        AttributesFile(text_of(str(folder), ATTRIBUTES), to_project=f"{os.path.relpath(root, folder)}/")
        for folder in folders_above(root)
    ]
    inside = [
        AttributesFile(text_of(root, path), folder=path.removesuffix(ATTRIBUTES))
        for path in sorted(paths, key=lambda path: (path.count("/"), path))
        if path.endswith(ATTRIBUTES)
    ]
    readme = min((path for path in paths if path.lower() in READMES), default=None)
    manifests = {path: text_of(root, path) for path in paths if is_manifest(path.rpartition("/")[2])}
    return Hints(text_of(root, readme) if readme else "", (*above, *inside), read_workspace(manifests))


def _open_plain_file(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def _add_if_script(found: SourceListing, path: str) -> None:
    with suppress(OSError):
        if is_in_cloud(f"{found.root}/{path}", os.lstat(f"{found.root}/{path}")):
            found.skipped[path] = _IN_CLOUD
        elif language := language_of_script(read_source(found.root, path, _FIRST_LINE_BYTES) or b""):
            _add_file(found, path, language)


def is_in_cloud(path: str, status: os.stat_result) -> bool:
    """Says whether reading a file would download it."""
    if not is_placeholder(status):
        return False
    mount = mount_of(path, read_mounts()) if status.st_size < _NTFS_RECORD_BYTES else None
    return not (mount and mount.file_system in _MAY_BE_NTFS)


def _add_file(found: SourceListing, path: str, language: Language) -> None:
    """Adds a file to the listing as a source or as skipped. A file that has vanished is left out."""
    try:
        status = os.lstat(f"{found.root}/{path}")
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        found.skipped[path] = "unreadable"
        return
    if not stat.S_ISREG(status.st_mode):
        found.skipped[path] = "symlink" if stat.S_ISLNK(status.st_mode) else "not a file"
    elif is_in_cloud(f"{found.root}/{path}", status):
        found.skipped[path] = _IN_CLOUD
    elif status.st_size > (limit := MAX_NOTEBOOK_BYTES if language.notebook else MAX_FILE_BYTES):
        found.skipped[path] = f"over {limit // 2**20} MiB"
    else:
        found.sources[path] = SourceFile(language, status.st_size)
