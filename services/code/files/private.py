"""Applies the `exclude` setting, which keeps files from being read, stored or named, to a project's paths.

A request's own `exclude` argument only thins a map out: see `rank/exclusions.py`.
"""

from collections.abc import Iterable, Iterator, Sequence

from elbowroom.native.plan import plan_walk
from elbowroom.protocol.tree.terms import EntryKind

# The steps of the plan that apply inside a folder, and the outermost excluded folder at or above it, if any.
_Position = tuple[tuple[int, ...], str | None]


class PrivatePaths:
    """The user's patterns, matched by the plan that a disk scan of `root` would follow. Making one blocks.

    Paths are relative to `root`, and a folder's ends in `/`.
    """

    def __init__(self, root: str, patterns: Sequence[str] = ()) -> None:
        self._plan = plan_walk(root, patterns)
        self._folders: dict[str, _Position] = {"": (self._plan.first_steps, None)}
        self.steps = self._plan.steps  # What the patterns mean here, with the links in them resolved.
        self.met: set[str] = set()  # The excluded files and outermost folders that `shown` left out.

    def __bool__(self) -> bool:
        return bool(self.steps)

    @property
    def covers_root(self) -> bool:
        """Whether the root is excluded, or lies in a folder that is. A scan would enter it all the same."""
        steps = self.steps
        live = tuple(at for at in range(len(steps)) if not at or steps[at - 1].outcome is not EntryKind.FILE)
        for name in filter(None, self._plan.root.split("/")):
            outcome, live = self._plan.advance(live, name, is_folder=True)
            if outcome is EntryKind.EXCLUDED:
                return True
        return False

    def covering(self, path: str) -> str | None:
        """Returns the outermost excluded folder above `path`, or itself if it is excluded, or else None."""
        folder, _, name = path.rpartition("/")
        live, covering = self._position_of(folder)
        if name and live and self._plan.advance(live, name, is_folder=False)[0] is EntryKind.EXCLUDED:
            return path
        return covering

    def shown(self, paths: Iterable[str]) -> Iterator[str]:
        """Yields the paths that are not excluded."""
        if not self:
            yield from paths
            return
        for path in paths:
            if covering := self.covering(path):
                self.met.add(covering)
            else:
                yield path

    def _position_of(self, folder: str) -> _Position:
        unknown = []
        while folder not in self._folders:
            unknown.append(folder)
            folder = folder.rpartition("/")[0]
        live, covering = self._folders[folder]
        for folder in reversed(unknown):
            if live:
                outcome, live = self._plan.advance(live, folder.rpartition("/")[2], is_folder=True)
                if outcome is EntryKind.EXCLUDED:
                    live, covering = (), f"{folder}/"
            self._folders[folder] = live, covering
        return live, covering
