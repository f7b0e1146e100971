"""Compares unpacked files with the archive that they came from, which package managers keep."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from elbowroom.services.cleanup.judging.proof.folder import Folder, open_file

_CHUNK = 1024 * 1024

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
