"""Finds the lines of the working tree that a revision range, or uncommitted work, has touched."""

import re
from collections.abc import Sequence
from contextlib import suppress

from attrs import Factory, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import escape, quoted
from elbowroom.services.code.files import git
from elbowroom.services.code.files.diffs import PATCH_OPTIONS, Lines, follow_all, read_patch
from elbowroom.services.code.files.private import PrivatePaths
from elbowroom.services.code.files.versions import read_versions
from elbowroom.services.code.parse.outline import Outline
from elbowroom.services.host.git import ask_git
from elbowroom.services.host.programs import ProgramError, ProgramFailedError

_RANGE = re.compile(r"(.*?)\s*(\.\.\.?)\s*(.*)", re.DOTALL)


@frozen(eq=False)
class Changes:
    """What `revisions` touched: some lines of some files, and the whole of each untracked file."""

    revisions: str
    lines: dict[str, Lines]
    untracked: list[str]
    private: int = 0  # How many excluded files and folders may have changed too.
    old_lines: dict[str, Lines] = Factory(dict)  # The lines that were touched, as the old side numbers them.
    old_sources: dict[str, bytes] = Factory(dict)
    old_outlines: dict[str, Outline] = Factory(dict)  # Those of `old_sources`, once a parser has made them.
    uncompared: list[str] = Factory(list)  # Sources whose old version was too much to read.


def find_changes(root: str, revisions: str, exclude: Sequence[str] = ()) -> Changes:
    """Reads `revisions` as `git diff` does: one against the working tree, and two against each other.

    Files that the patterns in `exclude` cover are neither compared nor named.
    """
    private = PrivatePaths(root, exclude)
    revisions = revisions.strip().strip("\"'`").strip()
    try:
        ask_git(root, "rev-parse", "--show-toplevel")
        old, new = _ends_of(root, revisions)
        patch = read_patch(_patch(root, private, *filter(None, (old, new))))
        others = "" if new else ask_git(root, "ls-files", "-z", "--others", "--exclude-standard")
        untracked, left_out = list(private.shown(others.split("\0")[:-1])), len(private.met)
        lines = {path: hunks.touched() for path, hunks in patch.items()}
        if new:
            lines = follow_all(lines, read_patch(_patch(root, private, new)))
        old_lines = {path: hunks.reversed().touched() for path, hunks in patch.items()}
        sources, unread = read_versions(root, old, patch)
        return Changes(revisions, lines, untracked, left_out, old_lines, sources, uncompared=unread)
    except ProgramError as error:
        raise Refusal(f"changed: the changes in {escape(root)} cannot be read, as {error}.") from None


def _ends_of(root: str, revisions: str) -> tuple[str, str | None]:
    """Returns the ids of the two sides to compare. None stands for the working tree."""
    if revisions.endswith("^!"):
        commit = _commit_id(root, revisions.removesuffix("^!"))
        parents = ask_git(root, "rev-parse", f"{commit}^@").split()
        return parents[0] if parents else _empty_tree(root), commit
    if ends := _RANGE.fullmatch(revisions):
        old, new = (_commit_id(root, end or "HEAD") for end in (ends[1], ends[3]))
        return _merge_base(root, old, new) if ends[2] == "..." else old, new
    if revisions.upper() == "HEAD" and git.head(root) is None:
        return _empty_tree(root), None
    return _commit_id(root, revisions), None


def _commit_id(root: str, revision: str) -> str:
    """Resolves a revision. This is the only command that sees the caller's text, and never as an option."""
    spelled = re.sub(r"^head(?=$|[~^@])", "HEAD", revision, flags=re.IGNORECASE)
    if spelled.isprintable() and not spelled.startswith(("-", "^")):
        with suppress(ProgramFailedError):
            return ask_git(root, "rev-parse", "--verify", "--end-of-options", spelled + "^{commit}").strip()
    raise Refusal(
        f"changed: {quoted(revision)} is not a commit of this repository. "
        "Give HEAD for uncommitted work, or a range such as main...HEAD."
    )


def _merge_base(root: str, left: str, right: str) -> str:
    try:
        return ask_git(root, "merge-base", left, right).strip()
    except ProgramFailedError:
        raise Refusal("changed: the two revisions have no common ancestor here. Use two dots.") from None


def _empty_tree(root: str) -> str:
    return ask_git(root, "hash-object", "-t", "tree", "--stdin").strip()


def _patch(root: str, private: PrivatePaths, *commits: str) -> str:
    """Compares two commits, or one with the working tree. No filter runs: those are the repository's."""
    keys = ask_git(root, "config", "--list", "--name-only", "-z").split("\0")
    filters = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    off = {f"{name}.{key}": "" for name in filters for key in ("clean", "smudge", "process", "required")}
    command = ("diff-index",) if len(commits) == 1 else ("diff-tree", "-r")
    unread = []
    if private:  # To list the names, git opens no file.
        names = ask_git(root, *command, "--name-only", "-z", "--relative", *commits, "--", settings=off)
        covering = set(filter(None, map(private.covering, names.split("\0"))))
        private.met |= covering
        unread = [f":(exclude,literal){path}" for path in sorted(covering)]
    return ask_git(root, *command, *PATCH_OPTIONS, *commits, "--", *unread, settings=off)
