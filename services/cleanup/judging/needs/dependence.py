"""Says whether anything that stays depends on a place, through a link, a script or a service."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from attrs import frozen

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import clip, escape
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.services.cleanup.catalogue.rules import Artifact
from elbowroom.services.cleanup.finding.findings import Findings, Target
from elbowroom.services.cleanup.judging.needs.links import BORROWS, Link


@frozen
class Dependence:
    """Looks up the links that depend on a path."""

    scan: Scan
    findings: Findings
    links: Sequence[Link]
    starred: Callable[[int], bool]
    """Whether the target at a folder would be suggested as safe, if no link led into it."""

    def on(self, path: str, target: Target | None) -> str | None:
        """Returns a sentence naming a link that would break without this path, which may be `target`'s."""
        links = list(self._into(path))
        if target and target.whole:  # What needs a folder around a part needs the part too.
            links += (link for link in self._into(target.whole) if contains_path(link.needed, path))
        return next((self._sentence(link) for link in links if self._binds(link, target, {path})), None)

    def borrower(self, path: str) -> str | None:
        """Returns a sentence naming a git clone that would lose its history without this path."""
        borrowing = (link for link in self._into(path) if link.how == BORROWS)
        return next((self._sentence(link) for link in borrowing if link.source is None), None)

    def _sentence(self, link: Link) -> str:
        return f"It is depended on: a {link.how.format(self._shown(link.path))}."

    def _into(self, path: str) -> Iterator[Link]:
        inside = path.rstrip("/") + "/"
        for number in range(bisect_left(self.links, inside, key=_key), len(self.links)):
            link = self.links[number]
            if not contains_path(path, link.needed):
                return
            if not (link.path and contains_path(path, link.path)):
                yield link

    def _binds(self, link: Link, target: Target | None, visited: set[str]) -> bool:
        """Says whether a link counts.

        It does not if it is in the Trash, or in a safe target that is remade along with this one.
        """
        if link.source is None:
            return True
        source = self.findings.targets[link.source]
        if source.is_trash or source.path in visited:
            return False
        if not (target and _made_together(source, target) and self.starred(link.source)):
            return True
        visited.add(source.path)
        return any(self._binds(further, source, visited) for further in self._into(source.path))

    def _shown(self, path: str) -> str:
        """Returns a link's path from the root, unless the user has not let agents see it."""
        root, tree = self.scan.root, self.scan.tree
        if (
            not path
            or not contains_path(root, path)
            or (contains_path(tree.root, path) and _is_excluded(tree, path))
        ):
            return "outside this scan"
        return clip(escape(os.path.relpath(path, root)), 200)


def _is_excluded(tree: Tree, path: str) -> bool:
    place = tree.find(path) or tree.find(os.path.dirname(path))
    return place is None or (place.file is not None and tree.entry(place.file)["kind"] != EntryKind.FILE)


def _made_together(source: Target, target: Target) -> bool:
    """Says whether `source` is a cache, which mends itself, or both are artifacts of one workspace."""
    if not isinstance(source.rule, Artifact):
        return True
    outer, inner = sorted((os.path.dirname(source.path), os.path.dirname(target.path)), key=len)
    return isinstance(target.rule, Artifact) and contains_path(outer, inner)


def _key(link: Link) -> str:
    return link.needed + "/"
