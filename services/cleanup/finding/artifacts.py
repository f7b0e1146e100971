"""Proves folders to be a project's artifacts, by the structure around them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from attrs import evolve

from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.services.cleanup.catalogue.rules import Artifact
from elbowroom.services.cleanup.finding.findings import Target
from elbowroom.services.cleanup.finding.index import NameIndex, among, inside
from elbowroom.services.cleanup.finding.tracking import (
    NO_ANSWERS,
    GitAnswers,
    has_real_tag,
    tracked_in_each,
)
from elbowroom.services.host.programs import ProgramError

_TAG = "CACHEDIR.TAG"


class ArtifactSearch:
    """Finds a tree's artifacts. `tree` starts at "/", and the scan's root is `scan_root`."""

    def __init__(self, tree: Tree, index: NameIndex, homes: set[int], scan_root: int, local: bool) -> None:
        self._tree, self._index = tree, index
        self._homes, self._scan_root, self._local = homes, scan_root, local
        self._holders = cache(lambda name: set(index.holders(name).tolist()))
        self.targets: dict[int, Target] = {}
        self.lookalikes: dict[int, str] = {}
        self.git_answers = NO_ANSWERS

    def run(self, rules: Sequence[Artifact], barred: Column, programs: Column, known: GitAnswers) -> None:
        """Fills `targets` and `lookalikes`.

        No artifact lies where `barred`, and no project where `programs` keep their own files.
        """
        fitting = self._fitting(rules, barred, programs)
        outermost = self._tree.outermost(np.array(sorted(fitting), np.intp))
        # A fetch or an install is no sign that anyone works on the project.
        generated = inside(self._tree, np.concatenate((outermost, self._index.folders(".git"))))
        written = np.where(generated, 0, self._tree.own_newest)
        last_write = cache(lambda project: int(written[self._tree.subtree(project)].max()))
        skipped = self._tree.walk.entries["folder"][self._tree.skipped(EntryKind.EXCLUDED)]
        hiding = np.bincount(skipped, minlength=len(self._tree)) * (generated == 0)
        unseen = self._tree.gaps + self._tree.total(hiding)

        by_repository = defaultdict(list)
        for folder in outermost.tolist():
            rule, path = fitting[folder], self._tree.path(folder)
            if objection := self._objection(rule, folder, path):
                self.lookalikes[folder] = f"It looks like {rule.what}, but {objection}."
                continue
            above = self._tree.lineage(folder)[-2::-1]
            repository = next((step for step in above if step in self._holders(".git")), None)
            target = self._target(rule, folder, path)
            if rule.holds != (_TAG,):
                # A repository of dotfiles does not make the whole home folder one project.
                project = above[0] if repository is None or repository in self._homes else repository
                measured = project >= self._scan_root and not unseen[project]
                latest = last_write(project) if measured else 0
                target = evolve(target, project=self._tree.path(project), project_written=latest)
            self.targets[folder] = target
            if repository is not None:
                by_repository[repository].append(folder)
        self._drop_tracked(by_repository, known)

    def environments(self, rules: Sequence[Artifact], programs: Column) -> set[int]:
        """Returns the folders that hold a project's packages, by what is both in them and beside them."""
        exact = [rule for rule in rules if rule.packages and rule.holds and rule.beside]
        return set(self._fitting(exact, np.zeros(len(self._tree), bool), programs))

    def _fitting(self, rules: Sequence[Artifact], barred: Column, programs: Column) -> dict[int, Artifact]:
        tree, index = self._tree, self._index
        opaque = inside(tree, index.folders(*(name for rule in rules if rule.opaque for name in rule.names)))
        fitting: dict[int, Artifact] = {}
        for rule in reversed(rules):
            folders = index.folders(*rule.names) if rule.names else index.holders(*rule.holds)
            folders = folders[(folders > 0) & ~barred[folders] & (opaque[tree.parent[folders]] == 0)]
            if rule.holds:
                folders = folders[among(folders, index.holders(*rule.holds))]
            if rule.beside:
                folders = folders[
                    among(tree.parent[folders], index.holders(*rule.beside)) & ~programs[folders]
                ]
            fitting |= dict.fromkeys(folders.tolist(), rule)
        return fitting

    def _objection(self, rule: Artifact, folder: int, path: str) -> str | None:
        if name := self._held(folder, (".git", *rule.unless)):
            return f"it holds {name}, as a project does"
        if rule.only:
            allowed = {*rule.only, *rule.holds}
            tree = self._tree
            rows = tree.entries_in(slice(folder, folder + 1))
            files = [tree.walk.entry_names[row] for row in range(rows.start, rows.stop)]
            named = np.count_nonzero(tree.walk.entries["links"][rows] <= 1)
            names = {*files, *map(tree.name, tree.children(folder))}
            if names - allowed or tree.walk.folders["files"][folder] > named:
                return "it also holds things that its tool does not put there"
        if rule.holds == (_TAG,) and self._local and not has_real_tag(path):
            return f"its {_TAG} lacks the signature"
        return None

    def _target(self, rule: Artifact, folder: int, path: str) -> Target:
        parent = int(self._tree.parent[folder])
        beside, held = self._held(parent, rule.beside + rule.recipe), self._held(folder, rule.holds)
        proof = " and ".join(filter(None, (held and f"holds {held}", beside and f"lies beside {beside}")))
        doubts = [rule.caution]
        if rule.recipe and not self._held(parent, rule.recipe):
            doubts.append(f"No {rule.recipe[0]} or the like beside it says how to make it again.")
        only_tagged = rule.holds == (_TAG,)
        return Target(rule, path, f"it {proof}", tuple(filter(None, doubts)), exclusive=not only_tagged)

    def _held(self, folder: int, names: Sequence[str]) -> str | None:
        return next((name for name in names if folder in self._holders(name)), None)

    def _drop_tracked(self, by_repository: dict[int, list[int]], known: GitAnswers) -> None:
        paths = {
            self._tree.path(repository): [self.targets[folder].path for folder in folders]
            for repository, folders in by_repository.items()
        }
        answers: list[frozenset[str] | ProgramError] = [ProgramError("it is on another machine")] * len(paths)
        if self._local:
            answers, self.git_answers = tracked_in_each(paths, known)
        for folders, answer in zip(by_repository.values(), answers, strict=True):
            for folder in folders:
                target = self.targets[folder]
                if isinstance(answer, ProgramError):
                    doubt = f"Whether git tracks files in it is unknown: {answer}."
                    self.targets[folder] = evolve(target, doubts=(*target.doubts, doubt))
                elif target.path in answer:
                    del self.targets[folder]
                    self.lookalikes[folder] = f"It looks like {target.rule.what}, but git tracks files in it."
