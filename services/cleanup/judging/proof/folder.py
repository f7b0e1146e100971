"""Defines the view of the disk that the readers of installers' records share."""

import hashlib
import os
import stat
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from io import BufferedReader
from typing import NamedTuple

from attrs import define, field

from elbowroom.services.host.birth import birth_time
from elbowroom.services.host.placeholders import is_placeholder
from elbowroom.services.host.records import LONGEST_RECORD, read_text

# Files that a program writes in one step can be dated this many seconds apart.
SAME_STEP = 0.05

# On a busy machine, the steps of one command can be this many seconds apart. No person edits a file so soon.
SAME_RUN = 5

# Given nothing, it reads a project's recipe as it is now, and says what that would not install again.
RecipeCheck = Callable[[], str | None]


class File(NamedTuple):
    """The status of a regular file or a symbolic link. Times are in seconds since the epoch."""

    size: int
    written: float
    changed: float
    """The change time, which no program can set back. Renaming or linking the file moves it too."""
    inode: int
    links: int
    is_link: bool

    @classmethod
    def of(cls, status: os.stat_result) -> "File":
        is_link = stat.S_ISLNK(status.st_mode)
        return cls(status.st_size, status.st_mtime, status.st_ctime, status.st_ino, status.st_nlink, is_link)

    @property
    def undisturbed(self) -> bool:
        """Whether the file is as its writer left it, and not restored, unpacked or redated since."""
        return abs(self.changed - self.written) < 10 * SAME_STEP

    def later_than(self, marker: "File", slack: float = SAME_STEP) -> bool:
        """Says whether this file was written after the marker with which its tool ended a run."""
        changed = self.changed if self.links == 1 else 0
        if marker.undisturbed:
            return max(self.written, changed) > marker.changed + slack
        was_written = self.written > min(marker.written + SAME_RUN, marker.changed + slack)
        return was_written or changed > marker.changed + SAME_RUN

    def finished_by(self, made: float) -> float:
        """Returns when writing this file in one go must have ended. A download may trickle in at 100 kB/s."""
        return made + max(SAME_RUN, self.size / 100_000)


@define
class Folder:
    """One folder of a target, with every file below it. A reader adds the doubts that it meets."""

    path: str
    files: Mapping[str, File]
    """The files by their paths from the folder."""
    target: str
    caches: Mapping[str, Sequence[str]]
    """Where package managers keep the archives that they unpacked, by the id of each cache's rule."""
    gaps: list[str] = field(factory=list)
    recipes: list[RecipeCheck] = field(factory=list)

    def text(self, name: str) -> str:
        """Returns the text of a file, which is empty if the file is missing."""
        return text_of(f"{self.path}/{name}")

    def digest(self, name: str, algorithm: str) -> bytes:
        with open_file(f"{self.path}/{name}") as file:
            return hashlib.file_digest(file, algorithm).digest()

    def born(self, name: str) -> float:
        return born(f"{self.path}/{name}")

    def added_after(self, name: str, marker: str) -> bool:
        """Says by birth times whether a file came after a marker whose other times were reset."""
        file = self.files[marker]
        if file.undisturbed:
            return False
        made = self.born(marker) + SAME_STEP
        # The files of a copy are made in any order, but each is redated at once.
        return made < file.changed and made < self.born(name)


def born(path: str) -> float:
    """Returns when a file or folder was made, or its last write if the file system does not keep that."""
    return birth_of(path) or os.lstat(path).st_mtime


def birth_of(path: str) -> float:
    """Returns when a file or folder was made, or 0 if the file system does not keep that."""
    seconds, nanoseconds = divmod(birth_time(path, os.lstat(path)) or 0, 10**9)
    # This rounds as `os.stat` does, so a birth equals a change in the same tick of the clock.
    return seconds + nanoseconds * 1e-9


def count_near(times: Sequence[float], time: float, seconds: float) -> int:
    """Counts those of some sorted times that lie within so many seconds of one."""
    return bisect_right(times, time + seconds) - bisect_left(times, time - seconds)


def open_file(path: str) -> BufferedReader:
    """Opens a regular file. Raises `OSError` for anything else, and for a cloud placeholder."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode) or is_placeholder(status):
        raise OSError(f"{path} is not a file on this disk")
    return open(path, "rb")


def text_of(path: str) -> str:
    """Returns a file's text, which is empty if it cannot be read."""
    return read_text(path, LONGEST_RECORD, follow_link=True) or ""


def files_below(top: str, stop: Callable[[str], object] | None = None) -> Iterator[tuple[str, File | None]]:
    """Yields the files and links in a folder, by their paths from it. Sockets and pipes hold nothing.

    A sub-folder for which `stop` is true is not entered, and is yielded with None.
    """
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        with os.scandir(f"{top}/{prefix}") as listing:
            entries = list(listing)
        for entry in entries:
            name = prefix + entry.name
            if not entry.is_dir(follow_symlinks=False):
                if entry.is_file(follow_symlinks=False) or entry.is_symlink():
                    yield name, File.of(entry.stat(follow_symlinks=False))
            elif stop and stop(name):
                yield name, None
            else:
                waiting.append(name + "/")
