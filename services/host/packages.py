"""Reads which files the packages of dpkg, rpm and pacman installed. Blocking."""

import os
import re
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from elbowroom.services.host.environment import environment

# rpm lists every file of a system in a few seconds, unless an upgrade holds its database.
_TIMEOUT_SECONDS = 20

# A package may list a file under one of these, which have since become links into /usr.
_MERGED = ("bin", "sbin", "lib", "lib32", "lib64", "libx32")

# What `_start_of` gives for a line of a list.
_START = re.compile(rb"\n(/[^/\n]*(?:/[^/\n]*)?)")

# Callers that come together would otherwise each read every list.
_FIRST_READING = threading.Lock()

# A package's name, and its paths from the top of its system, each between newlines.
_Lists = Iterator[tuple[str, bytes]]


class Package(NamedTuple):
    """One installed package, with those of its absolute paths that were asked about."""

    manager: str
    name: str
    paths: list[str]


class _Database(NamedTuple):
    manager: str
    signs: tuple[str, ...]  # One of these exists where it is in use, and changes at each install.
    read: Callable[[Path], _Lists]


def system_packages(path: str) -> list[Package]:
    """Returns the packages that installed something at or below an absolute path.

    Any folder above it may be the top of a system, as that of a chroot or a mounted disk is.
    """
    found: list[Package] = []
    for top in (Path(path), *Path(path).parents):
        inside = os.fsencode(path.removeprefix(str(top).rstrip("/"))).rstrip(b"/")
        for database in _DATABASES:
            sign = next((top / each for each in database.signs if os.path.exists(top / each)), None)
            with suppress(OSError):
                if sign and _may_hold_packages(database, top, sign, inside):
                    found += _packages_within(database, top, sign, inside)
    return found


def _packages_within(database: _Database, top: Path, sign: Path, inside: bytes) -> Iterator[Package]:
    prefix = str(top).rstrip("/")
    for name, listed in _real_lists(database, top, sign):
        if b"\n%s/" % inside in listed or b"\n%s\n" % inside in listed:
            lines = (line for line in listed.split(b"\n") if line and (line + b"/").startswith(inside + b"/"))
            yield Package(database.manager, name, [prefix + os.fsdecode(line) for line in lines])


def _may_hold_packages(database: _Database, top: Path, sign: Path, inside: bytes) -> bool:
    with _FIRST_READING:
        return _start_of(inside) in _starts(database, top, sign, sign.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _starts(database: _Database, top: Path, sign: Path, _changed: int) -> set[bytes]:
    """Returns how the installed paths start, so that one in a home folder is answered without any reading."""
    return {b""}.union(*(_START.findall(listed) for _, listed in _real_lists(database, top, sign)))


def _start_of(path: bytes) -> bytes:
    return b"/".join(path.split(b"/", 3)[:3])


def _real_lists(database: _Database, top: Path, sign: Path) -> _Lists:
    links = [name for name in _MERGED if os.path.islink(top / name)]
    moves = [(f"\n/{name}/", f"\n/{os.readlink(top / name).strip('/')}/") for name in links]
    for name, listed in database.read(sign):
        for old, new in moves:
            listed = listed.replace(os.fsencode(old), os.fsencode(new))
        yield name, listed


def _dpkg_lists(status: Path) -> _Lists:
    for file in sorted((status.parent / "info").glob("*.list")):
        with suppress(OSError):
            yield file.stem.partition(":")[0], b"\n" + file.read_bytes()


def _pacman_lists(local: Path) -> _Lists:
    """Each package has a folder NAME-VERSION-RELEASE. In its `files`, a blank line ends each section."""
    for file in sorted(local.glob("*/files")):
        with suppress(OSError):
            paths = file.read_bytes().partition(b"%FILES%")[2].partition(b"\n\n")[0].rstrip(b"\n") + b"\n"
            listed = paths.replace(b"/\n", b"\n").replace(b"\n", b"\n/").removesuffix(b"/")
            yield file.parent.name.rsplit("-", 2)[0], listed


def _rpm_lists(database: Path) -> _Lists:
    query = ("--query", "--all", "--queryformat", r"//%{NAME}\n[%{FILENAMES}\n]")
    with suppress(subprocess.TimeoutExpired):
        answer = subprocess.run(
            ["rpm", "--dbpath", database.parent, *query],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment(),
            timeout=_TIMEOUT_SECONDS,
        )
        for package in (b"\n" + answer.stdout).split(b"\n//")[1:]:
            name, _, paths = package.partition(b"\n")
            yield os.fsdecode(name), b"\n%s\n" % paths


_RPM_FILES = ("rpmdb.sqlite", "Packages.db", "Packages")

_DATABASES = (
    _Database("dpkg", ("var/lib/dpkg/status",), _dpkg_lists),
    _Database("pacman", ("var/lib/pacman/local",), _pacman_lists),
    _Database(
        "rpm",
        tuple(
            f"{folder}/{name}" for folder in ("usr/lib/sysimage/rpm", "var/lib/rpm") for name in _RPM_FILES
        ),
        _rpm_lists,
    ),
)
