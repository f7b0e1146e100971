"""Asks git for a project's files and its recent commits."""

import hashlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from elbowroom.services.host.environment import environment
from elbowroom.services.host.git import ask_git, list_with_git
from elbowroom.services.host.programs import ProgramError

_SUBMODULE_MODE = "160000"
_COMMITS = 2000

# Enough for a subject, or for the title that a merge's message gives after the name of the branch.
_MESSAGE_LENGTH = 200


class Commit(NamedTuple):
    """The start of a commit's message, and the paths that it changed."""

    message: str
    paths: Sequence[str]


class Repository(NamedTuple):
    """What decides a project's files and history, besides the contents of its folder."""

    head: str | None  # None before the first commit.
    settings: bytes  # A digest, since settings can hold credentials.
    files: list[str]  # Git's index, and its lists of what to ignore.


def repository_of(root: str) -> Repository | None:
    """Describes the repository that holds `root`, or returns None if there is none or git fails."""
    asked = ("--show-toplevel", "--git-path", "index", "--git-path", "info/exclude", "--revs-only", "HEAD")
    if not (answer := _git_output(root, "rev-parse", *asked)):
        return None
    top, index, excluded, *head = answer.splitlines()
    settings = _git_output(root, "config", "--list", "-z") or ""
    values = dict(entry.partition("\n")[::2] for entry in settings.split("\0"))
    usual = f"{environment().get('XDG_CONFIG_HOME') or '~/.config'}/git/ignore"
    ignored = os.path.join(top, os.path.expanduser(values.get("core.excludesfile", usual)))
    files = [os.path.join(root, path) for path in (index, excluded, ignored)]
    digest = hashlib.sha256(os.fsencode(settings + top)).digest()
    return Repository(head[-1] if head else None, digest, [*files, *map(os.path.realpath, files)])


def list_files(root: str) -> list[str] | None:
    """Lists tracked and unignored paths.

    A nested repository or an unreadable folder ends in `/`. Return None if `root` is not in a repository, is
    itself ignored, or git fails.
    """
    try:
        entries, paths = list_with_git(root, "-t", "--stage", "--others", "--exclude-standard")
    except ProgramError:
        return None
    if not entries and _git_output(root, "check-ignore", "--quiet", ".") is not None:
        return None
    for entry in entries:
        if entry.startswith("?"):
            paths.append(entry[2:])
        else:
            paths.append(entry.partition("\t")[2] + "/" * entry.startswith(_SUBMODULE_MODE, 2))
    return list(dict.fromkeys(paths))  # A path in conflict is listed once for each side.


def untracked_folders(root: str) -> list[str]:
    """Lists the outermost folders that are not ignored and hold nothing tracked. Each ends in `/`."""
    listed = _git_output(root, "ls-files", "-z", "--others", "--directory", "--exclude-standard") or ""
    return [path.removeprefix("./") for path in listed.split("\0") if path.endswith("/")]


def ignored_among(root: str, folders: Sequence[str]) -> set[str]:
    """Returns those of the folders that git says it ignores. It may miss some, but names no other."""
    asked = [f"./{folder.removesuffix('/')}" for folder in folders]
    answer = asked and _git_output(root, "check-ignore", "--", *asked)
    return {f"{line.removeprefix('./')}/" for line in (answer or "").split("\n")}


def head(root: str) -> str | None:
    """Returns the id of the checked-out commit, or None if there is none."""
    return _git_output(root, "rev-parse", "--quiet", "--verify", "HEAD")


def recent_commits(root: str, newest: str = "HEAD") -> list[Commit]:
    """Lists the commits, newest first, with their paths below `root`. A merged branch is one commit."""
    log = _git_output(
        root,
        *("log", f"--max-count={_COMMITS}", "--first-parent", "--diff-merges=first-parent", "--relative"),
        *("--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-notes", "--no-color"),
        *("--ignore-submodules", "--encoding=UTF-8", "-z", "--format=%x01%B", newest, "--"),
    )
    entries = (entry.partition("\0") for entry in f"\0{log or ''}".split("\0\x01")[1:])
    return [
        Commit(message[:_MESSAGE_LENGTH], paths.strip("\0\n").split("\0")) for message, _, paths in entries
    ]


def _git_output(root: str, *words: str) -> str | None:
    """Returns git's output, or None if it fails: the project is then mapped without git."""
    try:
        return ask_git(root, *words)
    except ProgramError:
        return None
