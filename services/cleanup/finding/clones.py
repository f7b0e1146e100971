"""Finds the git clones and worktrees whose work is all on a remote."""

import os
import time
from collections.abc import Collection, Iterable, Sequence

from elbowroom.protocol.text import clip, counted, escape, first_few
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.services.cleanup.catalogue.rules import Repository
from elbowroom.services.cleanup.finding.answers import ProgramAnswers
from elbowroom.services.cleanup.finding.findings import Note, Target
from elbowroom.services.cleanup.finding.git_state import GitState, read_git_state
from elbowroom.services.cleanup.finding.index import NameIndex, within
from elbowroom.services.cleanup.finding.protections import Hit
from elbowroom.services.host.git import ask_at_once
from elbowroom.services.host.programs import ProgramError

# A scan waits for git. After this many seconds no more repositories are begun, and the reply says so.
_TIME_LIMIT = 10

_IGNORED_NAMED = 8

# These are no cleanup targets, but a project can have hundreds.
_BY_PRODUCTS = ("__pycache__/", ".pyc", ".o", ".DS_Store")

# These protections cover the folders in which coding agents make their worktrees.
_AROUND_WORKTREES = ("coding-agents", "program-state")

# Neither is said to come back, since only the network could show that the remote still has it.
_CLONE = Repository(
    id="git-clone",
    what="a git clone with no work of its own",
    cost="Only what its remote still has can be cloned again. Its hooks, settings, reflog and own tags go.",
    returns="never",
)
_WORKTREE = Repository(
    id="git-worktree",
    what="a git worktree with no work of its own",
    cost="Its branch stays in the main repository. Run git worktree prune there afterwards.",
    returns="never",
)

_EVIDENCE = "clean, with no stash, and every commit is on a remote-tracking branch"


def repositories_in(
    tree: Tree, index: NameIndex, barred: Column, targets: Iterable[int], hits: Iterable[Hit]
) -> list[int]:
    """Lists the repositories that could be offered. Coding agents keep worktrees among their settings."""
    strict = (hit.place.folder for hit in hits if hit.is_folder and hit.rule.id not in _AROUND_WORKTREES)
    among_settings = within(tree, index.folders("worktrees").tolist()) & ~within(tree, strict)
    worktrees = set(tree.walk.entries["folder"][index.files(".git")].tolist())
    in_target = within(tree, targets)
    # Git would name files in a part that the user has excluded from agents' sight.
    hiding = {
        step
        for row in tree.skipped(EntryKind.EXCLUDED).tolist()
        for step in tree.lineage(tree.place_of_entry(row).folder)
    }
    return [
        folder
        for folder in index.holders(".git").tolist()
        if not in_target[folder]
        and folder not in hiding
        and (not barred[folder] or (among_settings[folder] and folder in worktrees))
    ]


class CloneSearch:
    """Asks git whether each repository's work is all on a remote, largest first, until time runs out."""

    def __init__(self, tree: Tree, answers: ProgramAnswers, regenerable: Collection[str]) -> None:
        self._tree, self._answers, self._regenerable = tree, answers, regenerable
        self.targets: dict[int, Target] = {}
        self.lookalikes: dict[int, str] = {}
        self.notes: list[Note] = []

    def run(self, repositories: Sequence[int]) -> None:
        if self._answers.why_unavailable:
            return
        paths = {folder: self._tree.path(folder) for folder in repositories}
        folders = [folder for folder, path in paths.items() if _may_have_remote(path)]
        folders.sort(key=lambda folder: -self._tree.bytes[folder])
        deadline = time.monotonic() + _TIME_LIMIT

        def state_of(folder: int) -> GitState | str:
            return self._answers.about(paths[folder], lambda: _ask(paths[folder], deadline))

        states = dict(zip(folders, ask_at_once(state_of, folders), strict=True))
        unknown = {}
        for folder, state in states.items():
            if isinstance(state, str):
                unknown[folder] = state
                self.lookalikes[folder] = f"Whether all its work is on a remote is unknown: {state}."
            elif state.objection:
                self.lookalikes[folder] = f"It is a git repository, and {state.objection}."
            else:
                self.targets[folder] = _target(paths[folder], state, self._regenerable)
        if unknown:
            count = counted(len(unknown), "git repository", "git repositories")
            self.notes.append(Note(tuple(unknown), f"Not looked at: {count} in this scan; explain says why."))


def _may_have_remote(path: str) -> bool:
    """Says, without running git, whether a repository is a worktree or has had a remote-tracking branch."""
    return os.path.isfile(f"{path}/.git") or any(
        os.path.isdir(f"{path}/.git/{name}") for name in ("refs/remotes", "reftable")
    )


def _ask(path: str, deadline: float) -> GitState | str:
    """Returns a repository's state, or a clause that says why it is unknown."""
    if time.monotonic() > deadline:
        return f"the {_TIME_LIMIT} seconds for asking git had passed"
    try:
        return read_git_state(path)
    except (ProgramError, OSError) as error:
        return str(error) if isinstance(error, ProgramError) else "part of it could not be read"


def _target(path: str, state: GitState, regenerable: Collection[str]) -> Target:
    def is_built(name: str) -> bool:
        return f"{path}/{name.rstrip('/')}" in regenerable or name.endswith(_BY_PRODUCTS)

    doubts = [f"It is {_EVIDENCE}, but only as of the last fetch."]
    if state.local_remote:
        doubts.append("A remote of it is only another folder on this machine.")
    if state.ignored:
        ignored = sorted(state.ignored, key=is_built)  # Build output must not crowd out what would be lost.
        named = [clip(escape(name), 60) for name in ignored[:_IGNORED_NAMED]]
        doubts.append(f"Ignored, so on no remote: {first_few(named, len(ignored))}.")
    return Target(
        _CLONE if os.path.isdir(f"{path}/.git") else _WORKTREE,
        path,
        f"git says that it is {_EVIDENCE}",
        tuple(doubts),
        exclusive=False,
        ignored=tuple(f"{path}/{name.rstrip('/')}" for name in state.ignored),
    )
