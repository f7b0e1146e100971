"""Asks git whether a clone or a worktree holds any work that its remotes lack. Blocking, with no network."""

import os
import re
from typing import NamedTuple

from elbowroom.protocol.paths import contains_path
from elbowroom.services.host.git import ask_git

# These outrank any setting of the repository's that would make `git status` overlook a change.
_THOROUGH = ("core.untrackedCache=false", "core.trustctime=true", "core.checkStat=default")


class GitState(NamedTuple):
    """What git says of one clone or worktree."""

    objection: str | None = None
    """A clause that names work which may exist nowhere else. Without one, the other fields are filled."""
    ignored: tuple[str, ...] = ()
    """The paths that git ignores, from the top of the folder. A folder's ends in a slash."""
    local_remote: bool = False
    """Whether a remote is only another folder on this machine."""


def read_git_state(folder: str) -> GitState:
    """Returns the state of the repository at exactly this folder, or raises a `ProgramError`."""

    def git(*words: str) -> str:
        return ask_git(folder, f"--work-tree={folder}", *words, search_above=False)

    is_clone = os.path.isdir(f"{folder}/.git")
    if objection := _objection_to_layout(folder, is_clone, git("rev-parse", "--absolute-git-dir")[:-1]):
        return GitState(objection)
    if git("for-each-ref", "refs/stash"):
        return GitState("it has a stash")
    # A worktree's branches stay in its main repository.
    if git("rev-list", "--max-count=1", "HEAD", *(["--all"] if is_clone else []), "--not", "--remotes", "--"):
        return GitState("it has commits that are on no remote-tracking branch")

    settings = [entry.partition("\n")[::2] for entry in git("config", "--list", "-z").split("\0")]
    remotes = [value for key, value in settings if re.fullmatch(r"remote\..*\.url", key)]
    paths = [os.path.join(folder, path) for path in map(_local_path, remotes) if path is not None]
    if not remotes or any(
        not os.path.isdir(path) or contains_path(folder, os.path.realpath(path)) for path in paths
    ):
        return GitState("a remote of it is gone, or lies in it")

    # To compare a file, `git status` would run the filter that the repository's settings name for it.
    filters = {key.rpartition(".")[0] for key, _ in settings if key.startswith("filter.")}
    if any("=" in name for name in filters):
        return GitState("it has a filter that cannot be turned off")
    unfiltered = [f"{name}.{key}" for name in filters for key in ("clean=", "process=", "required=false")]
    options = [word for setting in (*_THOROUGH, *unfiltered) for word in ("-c", setting)]
    listing = ("--porcelain", "-z", "--ignored", "--untracked-files=normal", "--no-renames")
    entries = git(*options, "status", *listing, "--ignore-submodules=all").split("\0")[:-1]
    if any(not entry.startswith("!! ") for entry in entries):
        return GitState("it has uncommitted changes or untracked files")
    if objection := _objection_to_index(folder, git("ls-files", "-v", "--stage", "-z").split("\0")[:-1]):
        return GitState(objection)
    return GitState(None, tuple(entry[3:] for entry in entries), local_remote=bool(paths))


def _objection_to_layout(folder: str, is_clone: bool, git_folder: str) -> str | None:
    if is_clone:
        if os.path.isdir(f"{git_folder}/worktrees"):
            return "other worktrees keep their history in it"
    elif not os.path.exists(f"{git_folder}/commondir") or contains_path(folder, git_folder):
        return "it is a submodule, or keeps its history elsewhere"
    elif os.path.exists(f"{git_folder}/locked"):
        return "it is locked"
    return "it has submodules, which are not checked" if os.path.isdir(f"{git_folder}/modules") else None


def _objection_to_index(folder: str, entries: list[str]) -> str | None:
    """Finds what `git status` passes over: files that it was told to assume unchanged, and submodules."""
    for entry in entries:
        flags, _, name = entry.partition("\t")
        path = f"{folder}/{name}"
        if not flags.startswith("H") and os.path.lexists(path):
            return "git was told to overlook changes to some of its files"
        if flags[2:8] == "160000" and os.path.isdir(path) and os.listdir(path):
            return "it has submodules, which are not checked"
    return None


def _local_path(address: str) -> str | None:
    """Returns the folder that a remote's address names, or None if it names another machine."""
    path = os.path.expanduser(address.removeprefix("file://"))
    return None if ":" in path.partition("/")[0] else path
