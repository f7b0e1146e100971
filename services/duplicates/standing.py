"""Says from a copy's place whether it lasts, is needed there, or is likely the original. Blocking."""

import os
import posixpath
import re
from bisect import bisect_left
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import lineage
from elbowroom.protocol.text import quoted
from elbowroom.protocol.tree.tables import fold
from elbowroom.services.cleanup.finding.backups import named_like_a_backup
from elbowroom.services.cleanup.finding.findings import ProtectedPath
from elbowroom.services.cleanup.finding.inspection import findings_of
from elbowroom.services.cleanup.judging.needs.dependence import Dependence
from elbowroom.services.cleanup.judging.needs.links import links_into
from elbowroom.services.host.git import ask_git
from elbowroom.services.host.programs import ProgramError

# The Trash folders of Linux, macOS, Windows, Synology and QNAP, on any drive and of any user.
TRASH_NAME = r"\.[Tt]rash(?:es|-\d+)?|\$RECYCLE\.BIN|\$Recycle\.Bin|RECYCLER|#recycle|@Recycle"
_IN_TRASH = re.compile(rf"/(?:{TRASH_NAME}|Trash/files)/")

# File managers, browsers and people name copies so, and these folders hold things in passing.
_SIGN_OF_A_COPY = re.compile(
    r"\(\d{1,2}\)|(?<![a-z])(copy|bak|old)(?![a-z])|/(downloads?|desktop|te?mp)(?=/)", re.IGNORECASE
)

# A folder with a type, such as `Song.logicx`, is one document to its app. There are too many types to list,
# so any counts after a name that reads as a title. That leaves out `john.doe` and `example.com`.
_BUNDLE = re.compile(
    r"(?=[^.]*[A-Z ])[^.]+\.(?!(?:old|orig|new|tmp|copy|com|org|net)\Z)[a-z][a-z0-9]{2,}"
    r"|.+\.(?:\w*(?:library|bundle|proj|project|package)|logicx?|band|pages|key|numbers|rtfd|scriv"
    r"|framework|vmwarevm|pvm|utm|vbox|lrdata|screenflow|dtBase2|gdb|zarr|xcassets)"
)

# A folder that holds one of these is an app's library or project, whose index names its files by path.
_INDEXES = (
    "metadata.db",  # calibre
    "zotero.sqlite",
    "digikam4.db",
    "libraryfolders.vdf",  # Steam
    "iTunes Library.itl",
    "Music Library.musiclibrary",
    "Ableton Project Info",
    "ProjectSettings/ProjectVersion.txt",  # Unity
    "project.godot",
    "Contents/Info.plist",
)

# What these protections cover is pruned or replaced by its own tool, whatever we relied on.
_BACKUPS = ("backups", "named-backups", "restic", "borg")
_HISTORIES = ("version-control", "bare-repository")

# Seconds to wait for the links that lie outside the scan. The last check waits for them all.
_WAIT_FOR_LINKS = 2.0


class Standing(NamedTuple):
    """How well a copy would serve as the one that stays, going by where it lies."""

    passing: bool = False
    """Whether it lies in a cache, in build output or in a Trash, and so may go at any time."""
    needed: str | None = None
    """Why it is needed where it lies, as a phrase that completes "It is"."""
    aside: bool = False
    """Whether it belongs to a backup or a program, and so is no substitute for the file that is worked on."""

    @property
    def preference(self) -> tuple[bool, bool, bool]:
        """A key that sorts first the copy which is best kept."""
        return self.passing, self.aside, not self.needed


def lies_in_trash(path: str) -> bool:
    return bool(_IN_TRASH.search(path))


class Standings:
    """Looks up the standing of paths in one local scan. It asks git once about each repository."""

    def __init__(self, scan: Scan) -> None:
        self._scan, self._tree, self._findings = scan, scan.tree, findings_of(scan)
        self.of = cache(self._standing)
        self.place = cache(scan.tree.find)
        self._has = cache(os.path.lexists)
        self._library_around = cache(self._find_library)
        self._tracked = cache(_tracked_paths)

    def rank(self, path: str, written: int) -> tuple[bool, bool, bool, int, int, str]:
        """Returns a key that sorts the likely original first. Dates come late, since copying keeps them."""
        return *self.of(path).preference, len(_SIGN_OF_A_COPY.findall(path)), written, path

    def is_passing(self, path: str) -> bool:
        place = self.place(path)
        return lies_in_trash(path) or bool(place and self._findings.surroundings(self._tree, place).target)

    @cached_property
    def _links(self) -> Dependence:
        links = links_into(self._scan, self._findings, _WAIT_FOR_LINKS, beyond=True)
        return Dependence(self._scan, self._findings, links.found, starred=lambda folder: False)

    def _standing(self, path: str) -> Standing:
        place = self.place(path)
        if (passing := self.is_passing(path)) or place is None:
            return Standing(passing)
        protected = self._findings.surroundings(self._tree, place).protected
        if kept_aside := next(filter(_is_aside, protected), None):
            return Standing(needed=f"part of {kept_aside.rule.what}", aside=True)
        if named_like_a_backup(path + ("/" if place.file is None else ""), self._scan.home or "/"):
            return Standing(needed="part of what may be a backup", aside=True)
        if protected:
            return Standing(needed=f"part of {protected[0].rule.what}")
        return Standing(needed=self._why_needed(path))

    def _why_needed(self, path: str) -> str | None:
        if self._links.on(path, None):
            return "where a link leads"
        return self._library_around(posixpath.dirname(path)) or self._why_tracked(path)

    def _find_library(self, folder: str) -> str | None:
        """Names the bundle or library that a folder is or lies in. A home folder is neither."""
        if folder in ("/", self._scan.home):
            return None
        name = posixpath.basename(folder)
        if any(os.path.lexists(f"{folder}/{index}") for index in _INDEXES):
            return f"part of an app's library or project, {quoted(name)}"
        is_bundle = _BUNDLE.fullmatch(name) and posixpath.dirname(folder) not in ("/home", "/Users")
        return (
            f"part of the bundle {quoted(name)}"
            if is_bundle
            else self._library_around(posixpath.dirname(folder))
        )

    def _why_tracked(self, path: str) -> str | None:
        repository = next(
            (step for step in islice(lineage(path), 1, None) if self._has(f"{step}/.git")), None
        )
        if repository is None:
            return None
        if (tracked := self._tracked(repository)) is None:
            return "in a repository that git could not list"
        inside = fold(posixpath.relpath(path, repository)) + "/"
        at = bisect_left(tracked, inside)
        return "tracked by git" if at < len(tracked) and tracked[at].startswith(inside) else None


def _is_aside(protected: ProtectedPath) -> bool:
    return protected.rule.id in (*_BACKUPS, *_HISTORIES) or protected.rule.kind in ("program", "system")


def _tracked_paths(repository: str) -> list[str] | None:
    """Lists a repository's files, each with a slash added. Case is ignored, as some disks ignore it."""
    try:
        listing = ask_git(repository, "ls-files", "-z", search_above=False)
    except ProgramError:
        return None
    return sorted(f"{path}/" for path in fold(listing).split("\0")[:-1])
