"""Plans what a walk leaves out and what it keeps by name, in a form that both walkers follow."""

import glob
import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple
from unicodedata import normalize

from elbowroom.native.mounts import Mount, mounted_elsewhere, on_another_server, read_mounts
from elbowroom.native.real_paths import ignores_case, real_home, real_path
from elbowroom.protocol.tree.terms import LARGE_FILE, EntryKind

# With a cold cache, more threads than cores keep the disk busy. With a warm one they cost nothing.
THREADS = 8

# At this niceness, those threads together get about the CPU time of one ordinary thread on a busy machine.
BACKGROUND = 9

_VARIABLE = re.compile(r"\$\w+|\$\{\w+\}")

# A path's names before its first wildcard; then, if plain names follow that one, it and those.
_PLAIN_NAME = r"/[^/*?[\0]++(?=/|\Z)"
_FOLDERS_NAMED = re.compile(rf"(?P<fixed>(?:{_PLAIN_NAME})*+)(?P<wild>/(?!\*\*)[^/\0]++(?:{_PLAIN_NAME})++)?")


class Step(NamedTuple):
    """A step is one component of a rule.

    With the outcome `EntryKind.FILE`, a match leads to the next step.
    """

    glob: str
    at_any_depth: bool
    folders_only: bool
    outcome: EntryKind


class WalkPlan(NamedTuple):
    """A plan tells a walker where to start, what to skip and which files to keep by name."""

    root: str
    steps: tuple[Step, ...] = ()
    first_steps: tuple[int, ...] = ()
    """These are the numbers of the steps that apply to the root's entries."""
    notable: frozenset[str] = frozenset()
    """Files with these names get an entry whatever their size."""
    large: int = LARGE_FILE
    """Files from this size get an entry. It may not be above `LARGE_FILE`."""
    keeps_small: bool = False
    """Whether the other files are kept by name too, in `Walk.small`, or only added up."""
    threads: int = THREADS
    niceness: int = 0
    """Only the C walker heeds this, and only on Linux."""

    def advance(self, live: tuple[int, ...], name: str, is_folder: bool) -> tuple[EntryKind, tuple[int, ...]]:
        """Returns the outcome for a name, and the steps that apply to its own entries."""
        following: dict[int, None] = {}
        outcome = EntryKind.FILE
        for number in live:
            step = self.steps[number]
            if step.at_any_depth:
                following[number] = None
            if (is_folder or not step.folders_only) and fnmatchcase(name, step.glob):
                if step.outcome is EntryKind.FILE:
                    following[number + 1] = None
                outcome = outcome or step.outcome
        return outcome, tuple(following)


def plan_walk(
    root: str, exclude: Iterable[str] = (), notable: Iterable[str] = (), mounts: Iterable[str] = ()
) -> WalkPlan:
    """Plans a walk of a real, absolute path.

    The root is scanned even if a rule covers it: the user named it.
    """
    rules = [
        *(_rule(pattern, EntryKind.EXCLUDED) for pattern in _exclusions(exclude, root)),
        *(_rule(glob.escape(mount), EntryKind.MOUNT) for mount in mounts),
    ]
    steps: list[Step] = []
    live: tuple[int, ...] = ()
    for rule in filter(None, rules):
        live += (len(steps),)
        steps += rule
    plan = WalkPlan(root, tuple(steps), notable=frozenset(notable))
    for name in filter(None, root.split("/")):
        _, live = plan.advance(live, name, is_folder=True)
    return plan._replace(first_steps=live)


def _exclusions(patterns: Iterable[str], root: str) -> list[str]:
    """Returns each pattern in every form that it can take on this root's disk."""
    typed = [form for pattern in patterns for each in _spellings(pattern) for form in _expansions(each)]
    if not typed or not os.path.isdir(root):
        return typed
    mounts = read_mounts()
    forms = dict.fromkeys([*typed, *(other for each in typed for other in _other_paths(each, root, mounts))])
    return list(map(_in_either_case, forms) if ignores_case(root) else forms)


def _other_paths(pattern: str, root: str, mounts: list[Mount]) -> list[str]:
    """Rewrites a pattern for each other path to the folders that it names, through links and bind mounts.

    The disk is read for one wildcard at most, as in `/home/*/Sync`. A relative pattern is tried in the home.
    """
    anchored = pattern if pattern.startswith("/") else f"{glob.escape(real_home())}/{pattern}"
    found = _FOLDERS_NAMED.match(anchored)
    if not found or not found[0] or on_another_server(found["fixed"] or "/", root, mounts):
        return []
    named = glob.glob(found[0], include_hidden=True) if found["wild"] else []
    starts = [(found["fixed"], found.end("fixed")), *((path, found.end()) for path in named)]
    return [
        glob.escape(other) + anchored[end:]
        for path, end in starts
        if path and not on_another_server(path, root, mounts)
        for other in (real_path(path), *mounted_elsewhere(real_path(path), mounts))
        if other != path
    ]


def _in_either_case(pattern: str) -> str:
    """Makes a pattern ignore case.

    Only ASCII letters change, as C's `fnmatch` may read a class byte by byte.
    """
    return re.sub(r"(\[!?\]?[^\]]*\])|[a-zA-Z]", lambda at: at[1] or f"[{at[0]}{at[0].swapcase()}]", pattern)


def _spellings(pattern: str) -> list[str]:
    """Returns a pattern's Unicode forms. A keyboard gives "é" as one character, and a Mac may store two."""
    typed = pattern.strip()
    return sorted({typed, normalize("NFC", typed), normalize("NFD", typed)})


def _expansions(pattern: str) -> list[str]:
    """Returns a pattern with a leading `~` or variable expanded, and as typed: `$RECYCLE.BIN` is a name.

    A variable that is not set stands for any folder: leaving out too much shows, and too little does not.
    """
    pattern = pattern.replace("[^", "[!")  # The one negation that C and Python both read.
    first, slash, rest = pattern.partition("/")
    if not first.startswith(("~", "$")):
        return [pattern]
    folder = os.path.expanduser(os.path.expandvars(first))
    if folder.startswith("/"):
        return [pattern, glob.escape(os.path.realpath(folder)) + slash + rest]
    is_unset = _VARIABLE.fullmatch(first) and folder in (first, "")
    return [pattern, f"**/{rest}"] if is_unset and rest.strip("/*") else [pattern]


def _rule(pattern: str, outcome: EntryKind) -> list[Step]:
    """Turns a pattern into steps.

    An absolute one matches from "/", and any other at any depth, as in .gitignore.
    """
    steps = []
    at_any_depth = not pattern.startswith("/")
    for component in pattern.split("/"):
        if component == "**":
            at_any_depth = True
        elif component not in ("", "."):
            steps.append(Step(component, at_any_depth, True, EntryKind.FILE))
            at_any_depth = False
    if steps:
        steps[-1] = steps[-1]._replace(folders_only=pattern.endswith(("/", "/**")), outcome=outcome)
    return steps
