"""A model of a home folder and its Trash, which shares no code with the product, and random edits to it."""

import os
import shutil
import stat
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

TRASH = ".local/share/Trash"
GROUPS = ("work/left", "work/right")
PROJECTS = tuple(f"{group}/{name}" for group in GROUPS for name in ("a", "b", "c d%20é"))
CACHE = ".cache/pip"
_CACHED = f"{CACHE}/http-v2/0/1/2/3/a/0123abcd.body"

# Each write puts its serial number first, so a file's start and length tell it from every other.
_START = 32
# The page lists copies of this size and more.
_LARGE = 1 << 20
_LONG_AGO = 400 * 86400


class Entry(NamedTuple):
    mode: int
    inode: int
    data: bytes | str | None = None
    length: int = 0
    written: int = 0

    @property
    def is_folder(self):
        return stat.S_ISDIR(self.mode)


class Trashed(NamedTuple):
    origin: str
    contents: dict


def holds(folder, path):
    return not folder or path == folder or path.startswith(folder + "/")


def contents(entries, item):
    """The entries of an item, by their paths from it."""
    return {path.removeprefix(item): entry for path, entry in entries.items() if holds(item, path)}


def read_entries(folder, names):
    """All that lies at these names in a folder, by path from the folder. Links are not followed."""
    entries, waiting = {}, list(names)
    while waiting:
        path = waiting.pop()
        whole = f"{folder}/{path}"
        status = os.lstat(whole)
        entry = Entry(status.st_mode, status.st_ino)
        if entry.is_folder:
            waiting += (f"{path}/{name}" for name in os.listdir(whole))
        elif stat.S_ISLNK(entry.mode):
            entry = entry._replace(data=os.readlink(whole))
        else:
            with open(whole, "rb", buffering=0) as file:
                entry = Entry(entry.mode, entry.inode, file.read(_START), status.st_size, status.st_mtime_ns)
        entries[path] = entry
    return dict(sorted(entries.items()))


class Disk(NamedTuple):
    """The home folder at one moment."""

    entries: dict
    trash: dict
    """What lies in the Trash, by its name there."""

    @classmethod
    def read(cls):
        home = Path.home()
        trash = {}
        for name in sorted(os.listdir(home / TRASH / "files")):
            lines = (home / TRASH / "info" / f"{name}.trashinfo").read_text().splitlines()
            origin = unquote(next(line.removeprefix("Path=") for line in lines if line.startswith("Path=")))
            origin = os.path.relpath(home / ".local/share" / origin, home)
            trash[name] = Trashed(origin, contents(read_entries(home / TRASH / "files", [name]), name))
        return cls(read_entries(home, set(os.listdir(home)) - {".local"}), trash)


class Editor:
    """Changes the home folder as its owner and their programs do. Each edit returns what it did."""

    def __init__(self, random):
        self.random = random
        self.home = Path.home()
        self.serial = 0
        self.linked = set()
        """The inodes that have had several names."""
        for folder in (*GROUPS, ".cache", f"{TRASH}/files", f"{TRASH}/info"):
            (self.home / folder).mkdir(parents=True, mode=0o700)
        for project in PROJECTS:
            self._install(project)
        self._write(_CACHED)
        # Another program trashed this one, from a path that Elbowroom trashes from too.
        self._write(f"{TRASH}/files/node_modules/theirs")
        (self.home / TRASH / "info/node_modules.trashinfo").write_text(
            f"[Trash Info]\nPath={self.home}/{PROJECTS[0]}/node_modules\nDeletionDate=2020-01-01T00:00:00\n"
        )

    def install(self, entries):
        project = self.random.choice((*PROJECTS, CACHE))
        for path, entry in entries.items():
            if holds(project, path) and stat.S_ISLNK(entry.mode):
                (self.home / path).unlink()
        if project == CACHE:
            self._write(_CACHED)
        else:
            self._install(project)
        return project

    def write(self, entries):
        path = f"{self.random.choice(self._folders(entries))}/patch-{self.random.randrange(2)}.js"
        self._write(path, age=self.random.choice((0, _LONG_AGO, _LONG_AGO)))
        return path

    def overwrite(self, entries):
        """The hardest write to notice: the file keeps its inode, its length and its date.

        A hard-linked file gets a new date, since the manual says that only its date may be heeded.
        """
        path = self.random.choice(self._files(entries))
        with open(self.home / path, "r+b") as file:
            file.write(self._next_data())
        if entries[path].inode not in self.linked:
            os.utime(self.home / path, ns=(entries[path].written,) * 2)
        return path

    def erase(self, entries):
        path = self.random.choice([path for path in entries if path.count("/") >= 2])
        (shutil.rmtree if entries[path].is_folder else os.unlink)(self.home / path)
        return path

    def swap(self, entries):
        """Renames two projects, or two things of one name, each to the other's path."""
        movable = [path for path in self._folders(entries) if path.startswith("work/")]
        first = self.random.choice(PROJECTS if self.random.random() < 0.6 else movable)
        alike = [path for path in movable if Path(path).name == Path(first).name]
        second = self.random.choice(PROJECTS if first in PROJECTS else alike)
        if first not in entries or holds(first, second) or holds(second, first):
            return None
        if second in entries:
            os.rename(self.home / second, self.home / "aside")
        os.rename(self.home / first, self.home / second)
        if second in entries:
            os.rename(self.home / "aside", self.home / first)
        return f"{first} and {second}"

    def move(self, entries):
        path = self.random.choice(self._files(entries))
        new = f"{self.random.choice(self._folders(entries))}/moved"
        os.rename(self.home / path, self.home / new)
        return f"{path} to {new}"

    def hard_link(self, entries):
        path = self.random.choice(self._files(entries))
        new = f"{self.random.choice(self._folders(entries))}/linked"
        if new in entries:
            return None
        os.link(self.home / path, self.home / new)
        self.linked.add(entries[path].inode)
        return f"{new} to {path}"

    def symbolic_link(self, entries):
        """Adds a link, or puts one in a folder's place."""
        target, new = self.random.choice(self._folders(entries)), self.random.choice(self._folders(entries))
        if self.random.random() < 0.7 or new == CACHE:
            new += "/shortcut"
        elif not holds(new, target):
            shutil.rmtree(self.home / new)
        if os.path.lexists(self.home / new):
            return None
        os.symlink(self.home / target, self.home / new)
        return f"{new} to {target}"

    def film(self, path):
        self._write(path, _LARGE)

    def _install(self, project):
        """Installs afresh, as npm does: the manifest, its package, then the marker that ends the install."""
        shutil.rmtree(self.home / project / "node_modules", ignore_errors=True)
        self._write(f"{project}/package.json", text='{"dependencies": {"pad": "1.0.0"}}')
        for name in ("requirements.txt", "node_modules/pad/index.js", ".venv/pyvenv.cfg"):
            self._write(f"{project}/{name}")
        self._write(f"{project}/node_modules/pad/package.json", text="{}")
        locked = '{"packages": {"node_modules/pad": {"version": "1.0.0"}}}'
        self._write(f"{project}/node_modules/.package-lock.json", age=0, text=locked)
        self._write(f"{project}/downloads/film.mov", _LARGE if self.random.random() < 0.3 else _START)

    def _write(self, path, length=_START, age=_LONG_AGO, text=None):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.write_bytes(text.encode() if text else self._next_data().ljust(length))
        os.utime(file, (time.time() - age,) * 2)

    def _next_data(self):
        self.serial += 1
        return b"%0*d" % (_START, self.serial)

    def _folders(self, entries):
        inner = (path for path in entries if path.count("/") >= 2 or path == CACHE)
        return [path for path in inner if entries[path].is_folder]

    def _files(self, entries):
        return [path for path, entry in entries.items() if stat.S_ISREG(entry.mode)]
