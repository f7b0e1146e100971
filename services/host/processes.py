"""Reads which paths the running processes rely on. Blocking."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

import psutil

from elbowroom.services.host.symlinks import LinkResolver

# These read their code and close it, so only their command line and working directory tell of it.
# Each has the folders that it loads from unasked, in the project where it runs.
_INTERPRETERS = {
    "node|nodejs|bun|deno|electron": ("node_modules", ".next", ".nuxt", ".output", ".svelte-kit", ".yarn"),
    "ruby|php|php-fpm": ("vendor", "vendor/bundle"),
    "java": ("target", "build", ".gradle"),
    "beam.smp": ("_build", "deps"),
    "cargo": ("target",),
    "python|pypy|perl|dotnet": (),
}

# A class path can list thousands of files, nearly all in the same few places.
_MAX_WORDS = 200

_MAPPED_FILE = re.compile(rb" (/.*)")

T = TypeVar("T")


class Use(NamedTuple):
    """One path that a process relies on, and how."""

    path: str
    how: str
    """A phrase that completes "which ...", with `{}` for the path."""
    program: str
    pid: int


class ProcessReader:
    """Examines every process once, and remembers which ones refused."""

    def __init__(self) -> None:
        self.unseen: set[int] = set()
        """The ids of the processes that refused to show something."""
        self._resolver = LinkResolver()

    def uses(self) -> Iterator[Use]:
        for pid in filter(_may_run_a_program, psutil.pids()):
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                # A kernel thread has no command line, and neither has a process that has ended.
                if words := self._ask(process, psutil.Process.cmdline):
                    name = process.name()
                    yield from (Use(path, how, name, pid) for path, how in self._paths(process, words))

    def _paths(self, process: psutil.Process, words: list[str]) -> Iterator[tuple[str, str]]:
        program = self._ask(process, psutil.Process.exe) or ""
        folder = self._ask(process, psutil.Process.cwd) or ""
        yield program, "runs {}"
        yield from ((path, "runs {}") for path in self._resolved(folder, self._command(process, words[0])))
        yield folder, "works in {}"
        # This process opens what it scans and what it is about to remove.
        if process.pid != os.getpid():
            yield from ((path, "has {} open") for path in self._ask(process, _open_files) or ())
        yield from ((path, "has loaded {}") for path in self._ask(process, _mapped_files) or ())

        loads_from = _loads_from(os.path.basename(program or words[0]))
        if loads_from is None:
            return
        named = [path for word in _arguments(words) for path in self._resolved(folder, word)]
        yield from ((path, "was started with {}") for path in named)
        for project in _folders_at_or_above([folder, *named]) if loads_from else ():
            for name in loads_from:
                for path in self._resolver.trail(os.path.join(project, name)):
                    yield path, "runs in its project"

    def _command(self, process: psutil.Process, word: str) -> str:
        """Finds the program as it was called. A virtual environment's `python` is a link to another."""
        if "/" in word:
            return word
        variables = self._ask(process, psutil.Process.environ) or {}
        return shutil.which(word, path=variables.get("PATH", "")) or ""

    def _resolved(self, folder: str, word: str) -> list[str]:
        path = os.path.join(folder, word)
        return self._resolver.trail(path) if word and os.path.isabs(path) else []

    def _ask(self, process: psutil.Process, question: Callable[[psutil.Process], T]) -> T | None:
        try:
            return question(process)
        except (psutil.AccessDenied, PermissionError):
            self.unseen.add(process.pid)
            return None


def _may_run_a_program(pid: int) -> bool:
    """Rules out Linux's kernel threads, which are most of the processes, far sooner than psutil does."""
    if sys.platform != "linux":
        return True
    try:
        with open(f"/proc/{pid}/cmdline", "rb", buffering=0) as words:
            return bool(words.read(1))
    except OSError:
        return True


def hides_processes() -> bool:
    """Says whether the system hides other users' processes, as Linux does with `hidepid`."""
    return 1 not in psutil.pids()


def _loads_from(program: str) -> tuple[str, ...] | None:
    """Returns the project folders that an interpreter loads from, or None for any other program."""
    for names, folders in _INTERPRETERS.items():
        if re.fullmatch(rf"({names})[-\d.]*t?", program, re.IGNORECASE):
            return folders
    return None


def _arguments(words: list[str]) -> list[str]:
    """Lists the words of a command line that may be paths, with `--flag=a:b` taken apart."""
    paths: list[str] = []
    for word in words[1:]:
        paths += {word, *re.split("[=:]", word)}
        # Elbowroom's own arguments name what is to be removed.
        if os.path.basename(word) in ("elbowroom", "elbowroom.services.cli"):
            break
    return paths[:_MAX_WORDS]


def _folders_at_or_above(paths: list[str]) -> list[str]:
    found: set[str] = set()
    for path in filter(None, paths):
        while path not in found:
            found.add(path)
            path = os.path.dirname(path)
    return sorted(found)


def _open_files(process: psutil.Process) -> list[str]:
    if sys.platform != "linux":
        return [file.path for file in process.open_files()]
    # psutil would examine each file, which is slow, and can hang on a dead mount.
    paths = []
    for descriptor in os.listdir(f"/proc/{process.pid}/fd"):
        with suppress(FileNotFoundError):
            paths.append(os.readlink(f"/proc/{process.pid}/fd/{descriptor}"))
    return paths


def _mapped_files(process: psutil.Process) -> list[str]:
    if sys.platform != "linux":
        return []
    # psutil reads `smaps`, for which the kernel visits every page.
    with open(f"/proc/{process.pid}/maps", "rb") as table:
        paths = dict.fromkeys(_MAPPED_FILE.findall(table.read()))
    return os.fsdecode(b"\n".join(paths)).split("\n")  # The kernel escapes a line break in a path.
