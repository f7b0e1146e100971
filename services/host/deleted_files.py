"""Finds the files that have lost their last name but keep their space, because a process holds them.

It reads Linux's `/proc`, and examines only files on the device asked about, so no dead mount can hang it.
"""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from elbowroom.protocol.tree.terms import allocated_bytes

_SUFFIX = " (deleted)"
_IN_MEMORY = "/memfd:"  # A browser holds thousands of these, which are on no volume.
_MOUNT_ID = re.compile(rb"^mnt_id:\s*(\d+)", re.MULTILINE)
_MOUNT_DEVICE = re.compile(rb"^(\d+) \d+ (\S+)", re.MULTILINE)
_MAPPING = re.compile(rb"(\w+)-(\w+) \S+ \S+( \w+:\w+ )")
_LONGEST_NAME = 15


class DeletedFile(NamedTuple):
    """One deleted file, with the first of the processes that hold it."""

    path: str
    """The name that it had."""
    bytes: int
    program: str
    pid: int
    holders: int = 1
    """How many processes hold it. Its space returns when the last lets go."""


class DeletedFiles(NamedTuple):
    """What one look at every process found."""

    files: list[DeletedFile]
    """The files, largest first."""
    complete: bool
    """Whether every process could be examined."""


def deleted_files(device: str) -> DeletedFiles:
    """Finds the deleted files of one file system, given as the mount table's "major:minor". Blocking."""
    found: dict[tuple[int, int], DeletedFile] = {}
    pids = sorted(int(name) for name in os.listdir("/proc") if name.isdecimal())
    complete = 1 in pids  # With `hidepid`, other users' processes are not listed.
    for pid in pids:
        try:
            held = dict(_held_by(pid, device))
        except PermissionError:
            complete = False
        except OSError:
            continue  # The process has ended.
        else:
            for identity, file in held.items():
                known = found.get(identity)
                found[identity] = known._replace(holders=known.holders + 1) if known else file
    return DeletedFiles(sorted(found.values(), key=lambda file: (-file.bytes, file.path)), complete)


def _held_by(pid: int, device: str) -> Iterator[tuple[tuple[int, int], DeletedFile]]:
    for link in (*_open_links(pid, device), *_mapped_links(pid, device)):
        # Only root may follow the link of a mapping.
        with suppress(FileNotFoundError, PermissionError):
            status = os.stat(link)
            if stat.S_ISREG(status.st_mode) and not status.st_nlink and status.st_blocks:
                path, program = os.readlink(link).removesuffix(_SUFFIX), _program(pid)
                yield (
                    (status.st_dev, status.st_ino),
                    DeletedFile(path, allocated_bytes(status), program, pid),
                )


def _open_links(pid: int, device: str) -> Iterator[str]:
    devices: dict[bytes, bytes] = {}
    for descriptor in os.listdir(f"/proc/{pid}/fd"):
        link = f"/proc/{pid}/fd/{descriptor}"
        with suppress(FileNotFoundError):
            target = os.readlink(link)
            if target.endswith(_SUFFIX) and not target.startswith(_IN_MEMORY):
                # A service or a container has mount ids of its own.
                devices = devices or dict(_MOUNT_DEVICE.findall(_read(pid, "mountinfo")))
                mount = _MOUNT_ID.search(_read(pid, f"fdinfo/{descriptor}"))
                if mount and devices.get(mount[1]) == device.encode():
                    yield link


def _mapped_links(pid: int, device: str) -> Iterator[str]:
    major, minor = map(int, device.split(":"))
    on_device = b" %02x:%02x " % (major, minor)
    # A browser has thousands of mappings, so only the lines that a plain search finds are looked at.
    for before in _read(pid, "maps").split(f"{_SUFFIX}\n".encode())[:-1]:
        line = before[before.rfind(b"\n") + 1 :]
        if on_device in line and (mapping := _MAPPING.match(line)) and mapping[3] == on_device:
            yield f"/proc/{pid}/map_files/{int(mapping[1], 16):x}-{int(mapping[2], 16):x}"


def _read(pid: int, name: str) -> bytes:
    with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
        return file.readall()


def _program(pid: int) -> str:
    """Names a process. Where the kernel has cut the name short, its command may have the rest."""
    name = _read(pid, "comm").removesuffix(b"\n")
    command = os.path.basename(_read(pid, "cmdline").partition(b"\0")[0])
    return os.fsdecode(command if len(name) >= _LONGEST_NAME and command.startswith(name) else name)
