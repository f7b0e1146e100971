"""Defines the records of what the catalogue finds in one tree."""

import posixpath
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import evolve, field, frozen

from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import clip, escape
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.rotation import may_be_in
from elbowroom.services.cleanup.catalogue.patterns import path_matcher
from elbowroom.services.cleanup.catalogue.rules import Disposable, Leftover, Managed, Protection, Repository
from elbowroom.services.host.shared_blocks import SharedBlocks


@frozen
class Target:
    """A target is a cache, a project's artifact, or a git clone with no work of its own."""

    rule: Disposable
    path: str
    proof: str
    doubts: tuple[str, ...] = ()
    exclusive: bool = True
    """Whether all in the target is surely its tool's. If not, what is protected in it stays so."""
    project: str | None = None
    """The path of an artifact's project: its repository, or else the folder that holds it."""
    project_written: int = 0
    """The last write to that project, apart from artifacts and `.git`. It is 0 unless all was scanned."""
    whole: str | None = None
    """The path of the cache or artifact that the target is a part of, if it is one."""
    home: str | None = None
    """The other user's home that the target lies in, if that is a doubt."""
    command: str = ""
    """The rule's `clean` as it applies to this target alone, if it names one."""
    protected: "ProtectedPath | None" = None
    """The protection of the target itself, such as a store's default version has."""
    ignored: tuple[str, ...] = ()
    """The paths in a clone that git ignores, and so has on no remote."""

    @property
    def part_depth(self) -> int:
        """How many folders down its deepest parts lie."""
        return max((part.count("/") + 1 for part in self.rule.parts), default=0)

    @property
    def regenerates(self) -> bool:
        return self.rule.returns != "never"

    @property
    def label(self) -> str:
        """How replies name its rule."""
        kinds: dict[type, str] = {Leftover: "leftover", Repository: "repository"}
        return f"{kinds.get(type(self.rule), 'cache')}:{self.rule.id}"

    def as_part(self, path: str) -> "Target":
        """Returns the target for a folder in this one, if its rule lets that go alone, or else this one."""
        if not (self.rule.parts and path_matcher(self.rule.parts)(path[len(self.path) + 1 :])):
            return self
        proof = f"it is a part of {clip(escape(self.path), 200)} that can go alone"
        return evolve(self, path=path, proof=proof, whole=self.path)

    @property
    def is_trash(self) -> bool:
        return self.rule.id in ("trash", "finder-trash", "drive-trash")

    def has_on_remote(self, protected: "ProtectedPath") -> bool:
        """Says whether a protected path in a clone is its history, or settings that are committed."""
        if protected.path == f"{self.path}/.git":
            return True
        # A small file is known only by its folder and its extension.
        known = protected.path.partition("/*.")[0]
        is_ignored = any(contains_path(path, known) or contains_path(known, path) for path in self.ignored)
        return protected.rule.kind == "state" and not is_ignored


@frozen
class ManagedItem:
    """A managed item can go only by its owner's command, which Elbowroom shows and never runs."""

    rule: Managed
    folder: int
    """The store that holds the item."""
    name: str
    """Which of the store's things the item is. It is empty for all of them."""
    freed: int
    command: str
    cautions: tuple[str, ...]


class Note(NamedTuple):
    """A note says what was not looked at, and is shown with any of its folders."""

    folders: tuple[int, ...]
    text: str


@frozen
class ProtectedPath:
    """A protected path, with the rule that protects it."""

    rule: Protection
    path: str

    @property
    def absolute(self) -> bool:
        """Whether the protection holds even against the user's own `safe` mark."""
        return self.rule.kind in ("precious", "system")

    def seen_from(self, path: str) -> str:
        if self.path == path:
            return f"It is protected: {self.rule.what}."
        shown = clip(escape(self.path.removeprefix(path.rstrip("/") + "/")), 200)
        return f"It {'contains' if len(self.path) > len(path) else 'lies in'} {shown}: {self.rule.what}."


class Surroundings(NamedTuple):
    """The target and the protected paths that a place is or lies in.

    A protected path further out than the target does not reach into it.
    """

    target: Target | None = None
    protected: tuple[ProtectedPath, ...] = ()


class Found(NamedTuple):
    """What the catalogue says of one place."""

    path: str
    target: Target | None
    """The target that the place is, or lies in."""
    protected: ProtectedPath | None
    """The most strictly protected path that the place is, lies in or contains."""


@frozen(eq=False)
class Findings:
    """The targets and protected paths of one tree. Folders are given by number."""

    targets: Mapping[int, Target]
    """No target lies in another."""
    protected: Mapping[Place, ProtectedPath]
    held: Sequence[tuple[int, ProtectedPath]]
    """Each protected path by the folder that holds it, ascending. Small files are only here."""
    lookalikes: Mapping[int, str]
    """Why a folder that fits an artifact's rule is not an artifact."""
    above_root: Surroundings
    may_clone: bool
    """Whether files here may share blocks, which makes "freed" an upper bound."""
    trouble: str | None
    leftovers: Mapping[Place, Target] = field(factory=dict)
    """The files and series that are past their use. None lies in a target."""
    shared_blocks: SharedBlocks | None = None
    """The blocks that files share, or None for a partial tree or one of another machine."""
    clones: Mapping[int, Target] = field(factory=dict)
    """The git clones and worktrees. They are kept apart from `targets`, since they may hold some."""
    managed: Sequence[ManagedItem] = ()
    notes: Sequence[Note] = ()
    service_homes: Sequence[int] = ()
    """The homes in a system folder, such as /var/lib/jenkins. The root stands for one above it."""

    @cached_property
    def target_places(self) -> Mapping[str, Place]:
        """The place of each target, by its path."""
        return {target.path: Place(folder) for folder, target in self.targets.items()}

    def at(self, tree: Tree, place: Place) -> Found:
        """Returns what the catalogue says of a place."""
        clone = self.clones.get(place.folder) if place.file is None else None
        if place.file is None and (itself := clone or self.targets.get(place.folder)):
            path, (target, around) = itself.path, Surroundings(itself)
        else:
            path, (target, around) = tree.path(*place), self.surroundings(tree, place)
            target = self.leftovers.get(place, target)
            if target and place.file is None:
                target = target.as_part(path)
        held = [each for each in self.contained(tree, place) if not (clone and clone.has_on_remote(each))]
        own = [target.protected] if target and target.protected else []
        return Found(path, target, max((*around, *held, *own), key=lambda each: each.absolute, default=None))

    def surroundings(self, tree: Tree, place: Place) -> Surroundings:
        if place in self.leftovers:
            # At most the system folder around a service's home protects it, and that does not bind it.
            return Surroundings()
        protected = [] if place in self.protected else self._protected_by_type(tree, place)
        for step in (place, *tree.above(place)):
            if step in self.protected:
                protected.append(self.protected[step])
            if step.file is None and step.folder in self.targets:
                return Surroundings(self.targets[step.folder], tuple(protected))
        return Surroundings(self.above_root.target, (*protected, *self.above_root.protected))

    def _protected_by_type(self, tree: Tree, place: Place) -> list[ProtectedPath]:
        """Returns the protection of a small file, which the search records for its folder and extension."""
        if place.file is None:
            return []
        start, stop = (bisect_left(self.held, (bound,)) for bound in (place.folder, place.folder + 1))
        extension = tree.walk.extensions[tree.entry(place.file)["extension"]]
        of_type = posixpath.join(tree.path(place.folder), f"*.{extension}")
        return [
            evolve(held, path=tree.path(*place)) for _, held in self.held[start:stop] if held.path == of_type
        ]

    def contained(self, tree: Tree, place: Place) -> list[ProtectedPath]:
        if tree.is_series(place):
            start, stop = (bisect_left(self.held, (bound,)) for bound in (place.folder, place.folder + 1))
            return [held for _, held in self.held[start:stop] if may_be_in(held.path, tree.path(*place))]
        if place.file is not None:
            return []
        start, stop = (bisect_left(self.held, (bound,)) for bound in (place.folder, tree.end[place.folder]))
        return [protected_path for _, protected_path in self.held[start:stop]]
