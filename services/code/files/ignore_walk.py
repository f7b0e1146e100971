"""Lists a project that is not in git, as git would: by its `.gitignore` files."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import escape
from elbowroom.services.code.files.ignore_rules import IgnoreRule, parse_rules
from elbowroom.services.code.files.private import PrivatePaths
from elbowroom.services.code.files.sources import is_in_cloud
from elbowroom.services.code.files.stamps import Stamp, raw_stamp, stamp_of

LARGEST_IGNORE_FILE = 2**20

# The folder and the text of each `.gitignore` in force, outermost first.
_Rules = tuple[tuple[str, str], ...]


class _Folder(NamedTuple):
    """One folder's unignored entries, with the stamp and the rules under which they were read."""

    stamp: Stamp | None
    rules: _Rules
    has_ignore_file: bool
    files: list[str]
    folders: list[str]


class IgnoreWalker:
    """Walks a project and remembers each folder, so that a second walk reads only those that changed."""

    def __init__(self, root: str) -> None:
        self._root = root + "/"
        self._folders: dict[str, _Folder] = {}
        self._parsed: dict[str, list[IgnoreRule]] = {}

    def list_files(self, private: PrivatePaths | None = None) -> Iterator[str]:
        """Yields paths relative to the root.

        A folder that is not entered ends in `/`: a worktree, a submodule, an unreadable or a `private` one.
        """
        seen = {}
        pending = [(self._root, self._rules_above())]
        while pending:
            path, rules = pending.pop()
            try:
                folder = seen[path] = self._visit(path, rules)
            except OSError:
                yield path.removeprefix(self._root)
                continue
            yield from folder.files
            for child in folder.folders:
                if private and private.covering(relative := child.removeprefix(self._root)):
                    yield relative
                else:
                    pending.append((child, folder.rules))
        self._folders = seen

    def _visit(self, path: str, above: _Rules) -> _Folder:
        status = os.stat(path)
        known = self._folders.get(path)
        unchanged = known is not None and known.stamp == raw_stamp(status)
        own = () if unchanged and known and not known.has_ignore_file else _rules_in(path)
        rules = above + own
        if known and unchanged and known.rules == rules:
            return known
        folder = _Folder(stamp_of(status), rules, bool(own), [], [])
        relative = path.removeprefix(self._root)
        with os.scandir(path) as entries:
            for entry in entries:
                if entry.name == ".git":
                    if relative and entry.is_file():
                        return folder._replace(files=[relative], folders=[])
                elif entry.is_dir(follow_symlinks=False):
                    if not self._ignores(rules, entry.path + "/"):
                        folder.folders.append(entry.path + "/")
                elif not self._ignores(rules, entry.path):
                    folder.files.append(relative + entry.name)
        return folder

    def _rules_above(self) -> _Rules:
        """Returns the rules of the enclosing folders, but not those that ignore the whole project."""
        rules: _Rules = ()
        for parent, child in pairwise([*reversed(Path(self._root).parents), Path(self._root)]):
            rules += _rules_in(os.path.join(parent, ""))
            if self._ignores(rules, f"{child}/"):
                rules = ()
        return rules

    def _ignores(self, rules: _Rules, path: str) -> bool:
        for folder, text in reversed(rules):
            if text not in self._parsed:
                self._parsed[text] = parse_rules(text)
            relative = path.removeprefix(folder)
            if deciding := next((rule for rule in self._parsed[text] if rule.fits(relative)), None):
                return not deciding.negated
        return False


def _rules_in(folder: str) -> _Rules:
    """Reads a folder's `.gitignore`. As in git, a link or an unreadable file has no rules."""
    path = folder + ".gitignore"
    if not os.access(path, os.R_OK):  # Most folders have none, and this says so without an exception.
        return ()
    with suppress(OSError):
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            return ()
        if status.st_size > LARGEST_IGNORE_FILE:
            raise Refusal(
                f"{escape(path)} is over {LARGEST_IGNORE_FILE // 2**20} MiB, the limit outside a repository, "
                "so it is not known what to ignore. Shorten it, or run `git init`."
            )
        if is_in_cloud(path, status):
            raise Refusal(f"{escape(path)} is in the cloud, so it is not known what to ignore. Download it.")
        return ((folder, Path(path).read_text(encoding="utf-8-sig", errors="surrogateescape")),)
    return ()
