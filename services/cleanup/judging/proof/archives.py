"""Compares unpacked files with the archive that they came from, which package managers keep."""

import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from elbowroom.services.cleanup.judging.proof.folder import Folder, open_file

_CHUNK = 1024 * 1024

# A zip archive ends with a record of this length, and then with a comment whose length the record gives.
_ZIP_END, _LONGEST_COMMENT = 22, 0xFFFF

# A damaged or missing archive vouches for nothing more.
_UNREADABLE = (OSError, EOFError, zlib.error, tarfile.TarError, zipfile.BadZipFile, NotImplementedError)


def from_tarball(folder: Folder, prefix: str, tarball: str) -> Iterator[str]:
    """Yields the files below `prefix` that equal a tarball's, whose own top folder is left out."""
    with suppress(*_UNREADABLE), open_file(tarball) as file, tarfile.open(fileobj=file) as archive:
        for member in archive:
            name = prefix + "/".join([part for part in member.name.split("/") if part not in ("", ".")][1:])
            if name not in folder.files and name.endswith(".gitignore"):  # npm renames it.
                name = name.removesuffix(".gitignore") + ".npmignore"
            if member.isfile() and (packed := archive.extractfile(member)) and _equals(folder, name, packed):
                yield name


def from_zip(folder: Folder, prefix: str, path: str, depth: int) -> Iterator[str]:
    """Yields the files below `prefix` that equal a zip archive's, which has them `depth` folders down."""
    with suppress(*_UNREADABLE), open_file(path) as file, zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            name = prefix + member.filename.split("/", depth)[-1]
            with archive.open(member) as packed:
                if _equals(folder, name, packed):
                    yield name


def ends_as_zip(file: IO[bytes]) -> bool:
    """Says whether a file ends where its zip archive does, so that nothing was appended or cut off."""
    file.seek(max(file.seek(0, os.SEEK_END) - _ZIP_END - _LONGEST_COMMENT, 0))
    _, signature, rest = file.read().rpartition(b"PK\5\6")
    end = signature + rest
    return bool(signature) and len(end) == _ZIP_END + int.from_bytes(end[_ZIP_END - 2 : _ZIP_END], "little")


def _equals(folder: Folder, name: str, packed: IO[bytes]) -> bool:
    if name not in folder.files or folder.files[name].is_link:
        return False
    with open_file(f"{folder.path}/{name}") as file:
        original, unpacked = packed.read(_CHUNK), file.read(_CHUNK)
        if original != unpacked and original.startswith(b"#!"):  # npm mends a script's first line.
            original = original.replace(b"\r\n", b"\n", 1)
        while original and original == unpacked:
            original, unpacked = packed.read(_CHUNK), file.read(_CHUNK)
        return original == unpacked
