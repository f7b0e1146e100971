"""Says whether anything that stays depends on a place, through a symbolic link or a launcher script."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterator

from attrs import frozen

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import clip, escape
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.services.cleanup.catalogue.rules import Artifact
from elbowroom.services.cleanup.finding.findings import Findings, Link, Target


@frozen
class Dependence:
    """Looks up the links that depend on a path."""

    scan: Scan
    findings: Findings
    starred: Callable[[int], bool]
    """Whether the target at a folder would be suggested as safe, if no link led into it."""

    def on(self, path: str, target: Target | None) -> str | None:
        """Returns a sentence naming a link that would break without this path, which may be `target`'s."""
        for link in self._into(path):
            if self._binds(link, target, {path}):
                return f"It is depended on: a {link.how.format(self._shown(link.path))}."
        return None

    def _into(self, path: str) -> Iterator[Link]:
        inside = path.rstrip("/") + "/"
        for number in range(bisect_left(self.findings.links, inside, key=_key), len(self.findings.links)):
            link = self.findings.links[number]
            if not contains_path(path, link.needed):
                return
            if not contains_path(path, link.path):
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
        if not contains_path(root, path) or (contains_path(tree.root, path) and _is_excluded(tree, path)):
            return "outside this scan"
        return clip(escape(os.path.relpath(path, root)), 200)


def _is_excluded(tree: Tree, path: str) -> bool:
    place = tree.find(path) or tree.find(os.path.dirname(path))
    return place is None or (place.file is not None and tree.entry(place.file)["kind"] != EntryKind.FILE)


def _made_together(source: Target, target: Target) -> bool:
    """Says whether `source` is a cache, which mends itself, or both are artifacts of one project or
    workspace.
    """
    if not isinstance(source.rule, Artifact):
        return True
    outer, inner = sorted((os.path.dirname(source.path), os.path.dirname(target.path)), key=len)
    return isinstance(target.rule, Artifact) and contains_path(outer, inner)


def _key(link: Link) -> str:
    return link.needed + "/"
