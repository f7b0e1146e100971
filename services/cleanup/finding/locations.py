"""Resolves a rule's locations to places in a tree whose root is "/"."""

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import NamedTuple

from elbowroom.native.real_paths import real_home
from elbowroom.protocol.paths import MACOS_DATA_VOLUME
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import fold
from elbowroom.services.cleanup.catalogue.rules import LOCATION
from elbowroom.services.cleanup.finding.variables import XDG_DEFAULTS, Variables

_USUAL_HOMES = ("/home/*", "/Users/*", "/root")


class Located(NamedTuple):
    """A place, with the rule's location that led to it."""

    place: Place
    location: str


class Locator:
    """Finds the places in a tree that a rule's locations, such as `~/.cache/*`, stand for.

    For another machine's tree, it consults neither this machine's variables nor its links.
    """

    def __init__(self, tree: Tree, local: bool, variables: Variables) -> None:
        self._tree = tree
        self._local = local
        self._variables = variables
        # Not cached methods: their cycle would keep the tree in memory until the next full collection.
        self._step = cache(partial(_step, tree, cache(partial(_by_folded_name, tree))))
        self._own_homes = (glob.escape(real_home()),) if local else _USUAL_HOMES
        self._tops = ("", MACOS_DATA_VOLUME) if tree.find(MACOS_DATA_VOLUME) else ("",)
        self.other_homes: Sequence[str] = ()
        """The paths of other users' homes, once they are known."""

    def own(self, *locations: str) -> Iterator[Located]:
        """Yields the places of these locations for the current user."""
        for location in locations:
            for pattern in self._patterns(location, self._own_homes):
                yield from (Located(place, location) for place in self._matching(pattern))

    def others(self, *locations: str, loosely: bool = False) -> Iterator[tuple[Place, str, str]]:
        """Yields each place of these locations in another user's home, with its location and that home.

        Only the defaults count, since this user's variables say nothing of others'.
        """
        for location in locations if self.other_homes else ():
            for pattern in (
                () if location.startswith("/") else self._patterns(location, ("",), variables=False)
            ):
                for home in self.other_homes:
                    places = self._matching(glob.escape(home) + pattern, loosely)
                    yield from ((place, location, home) for place in places)

    def anyones(self, *locations: str) -> Iterator[Place]:
        """Yields the places of these locations for any user, ignoring case and following links."""
        for location in locations:
            for pattern in self._patterns(location, (*self._own_homes, *_USUAL_HOMES)):
                yield from self._matching(pattern, loosely=True)
                if self._local and "*" not in pattern and (real := os.path.realpath(pattern)) != pattern:
                    yield from self._matching(glob.escape(real), loosely=True)

    def below(self, folder: int, *patterns: str) -> list[int]:
        """Returns the folders at these paths from a folder."""
        places = (place for pattern in patterns for place in self._matching(pattern, start=folder))
        return [place.folder for place in places if place.file is None]

    def _patterns(self, location: str, homes: tuple[str, ...], variables: bool = True) -> list[str]:
        parts = LOCATION.fullmatch(location)
        assert parts, "a rule's locations are checked as it is read"
        variable = parts["variable"] or parts["braced"]
        bases = [""]
        if parts["home"] or variable == "HOME":
            bases = list(homes)
        elif variable:
            default = XDG_DEFAULTS.get(variable)
            bases = [f"{home}/{default}" for home in homes] if default else []
            if self._local and variables:
                bases += map(glob.escape, self._variables.folders(variable))
        rest = parts["rest"] or ""
        return [top + base + rest for top in self._tops for base in dict.fromkeys(bases)]

    def _matching(self, pattern: str, loosely: bool = False, start: int = 0) -> list[Place]:
        places = [Place(start)]
        for part in pattern.split("/"):
            if part not in ("", "."):
                places = [
                    found for at, file in places if file is None for found in self._step(at, part, loosely)
                ]
        return places


def _step(
    tree: Tree, by_folded_name: Callable[[int], dict[str, list[Place]]], folder: int, part: str, loosely: bool
) -> list[Place]:
    """Matches one part of a path. A name like `Photos [2019]` matches both literally and as a pattern."""
    found = [tree.child(folder, part)]
    if glob.has_magic(part):
        children = tree.children(folder).tolist()
        found += (Place(child) for child in children if fnmatchcase(tree.name(child), part))
        rows, names = tree.entries_in(slice(folder, folder + 1)), tree.walk.entry_names
        files = (row for row in range(rows.start, rows.stop) if fnmatchcase(names[row], part))
        found += map(tree.place_of_entry, files)
    if loosely:
        found += by_folded_name(folder).get(fold(part), ())
    return list(dict.fromkeys(filter(None, found)))


def _by_folded_name(tree: Tree, folder: int) -> dict[str, list[Place]]:
    children: dict[str, list[Place]] = {}
    for child in tree.children(folder).tolist():
        children.setdefault(fold(tree.name(child)), []).append(Place(child))
    return children
