"""Lists a project that is not in git, as git would: by its `.gitignore` files."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import escape
from elbowroom.services.code.files.ignore_rules import IgnoreRule, parse_rules
from elbowroom.services.code.files.private import PrivatePaths
from elbowroom.services.code.files.sources import is_in_cloud

IGNORE_FILE = ".gitignore"
LARGEST_IGNORE_FILE = 2**20

# The folder and the text of each `.gitignore` in force, outermost first.
_Rules = tuple[tuple[str, str], ...]


class IgnoreWalker:
    """One walk of a project. Paths are relative to the root, and a folder's ends in `/`."""

    def __init__(self, root: str) -> None:
        self.entered: list[str] = []  # The folders that have been listed so far.
        self._root = root + "/"
        self._parsed: dict[str, list[IgnoreRule]] = {}

    def list_files(self, private: PrivatePaths | None = None) -> Iterator[str]:
        """Yields the files, and each folder that is a worktree, a submodule, unreadable or `private`."""
        pending = [("", self._rules_above())]
        while pending:
            folder, rules = pending.pop()
            if private and private.covering(folder):
                yield folder
                continue
            rules += _rules_in(self._root + folder)
            try:
                names = self._names_in(folder, rules)
            except OSError:
                names = None
            if names is None:
                yield folder
                continue
            self.entered.append(folder)
            yield from (folder + name for name in names if not name.endswith("/"))
            pending += ((folder + name, rules) for name in names if name.endswith("/"))

    def _names_in(self, folder: str, rules: _Rules) -> list[str] | None:
        """Returns a folder's unignored names, or None if it is a worktree or a submodule."""
        names = []
        with os.scandir(self._root + folder) as entries:
            for entry in entries:
                slash = "/" * entry.is_dir(follow_symlinks=False)
                if entry.name == ".git":
                    if folder and entry.is_file():
                        return None
                elif not self._ignores(rules, entry.path + slash):
                    names.append(entry.name + slash)
        return names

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
    path = folder + IGNORE_FILE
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
