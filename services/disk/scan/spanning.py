"""Walks a local folder that may span several devices, with one walker after another.

A walker never leaves its device. The places where it stopped go to `BoundaryRules`, and each that is admitted
gets a walker of its own. So the rules exist once, outside both the C walker and the plain one.
"""

import heapq
import threading
import time
from collections.abc import Callable, Iterable
from operator import add
from typing import TYPE_CHECKING

from elbowroom.native.plan import WalkPlan
from elbowroom.native.walker import TreeWalker, start_walk
from elbowroom.protocol.tree.terms import EntryKind, Progress, State
from elbowroom.services.disk.scan.boundaries import Boundary, BoundaryRules

if TYPE_CHECKING:
    from elbowroom.protocol.tree.measured import Tree
    from elbowroom.protocol.tree.tables import Walk

Planner = Callable[[str, Iterable[str]], WalkPlan]
"""A planner plans the walk of a folder, given the paths at which it must stop."""

Starter = Callable[[WalkPlan], TreeWalker]


class SpanningWalker:
    """This `TreeWalker` moves on to the next part of the tree while someone calls `wait`.

    Starting it raises `OSError` if the root is not a folder that can be read.
    """

    def __init__(self, root: str, plan: Planner, rules: BoundaryRules, start: Starter | None = None) -> None:
        self._root, self._plan, self._rules = root, plan, rules
        first = (start or start_walk)(plan(root, rules.stops()))
        self.name = first.name
        self.entered: list[Boundary] = []
        """The boundaries that were entered, in that order."""
        self._lock = threading.Lock()
        self._cancelled = False
        self._path = root  # The top of the part that is being walked.
        # The totals of the finished parts, and the walker at work. One value, so that reading needs no lock.
        self._state: tuple[Progress, TreeWalker | None] = (Progress(), first)
        self._parts: dict[str, Walk] = {}
        self._skipped: dict[str, EntryKind] = {}
        self._waiting: list[Boundary] = []  # A heap.

    def wait(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while walker := self._state[1]:
            if not walker.wait(max(0, deadline - time.monotonic())):
                return False
            with self._lock:
                if walker is self._state[1]:
                    self._finish_part(walker)
        return True

    def progress(self) -> Progress:
        finished, walker = self._state
        return Progress(*map(add, finished, walker.progress())) if walker else finished

    def cancel(self) -> None:
        self._cancelled = True
        if walker := self._state[1]:
            walker.cancel()

    def result(self) -> "Walk":
        # Imported late, so that `elbowroom scan` is already walking while numpy loads.
        from elbowroom.services.disk.scan.joining import join, unlisted_folder

        with self._lock:
            parts, skipped = dict(self._parts), dict(self._skipped)
            pending = [boundary.path for boundary in self._waiting]
            if walker := self._state[1]:
                parts[self._path] = walker.result()
                pending += filter(self._rules.examine, _stops_in(_tree(self._path, parts[self._path])))
        parts |= {path: unlisted_folder(State.PENDING) for path in pending}
        # In reverse order of path, every part is whole before it is joined to the part around it.
        for path in sorted(parts, reverse=True):
            tree = _tree(path, parts[path])
            stops = _stops_in(tree)
            inner = {entry: parts.pop(stop) for stop, entry in stops.items() if stop in parts}
            kinds = {entry: skipped[stop] for stop, entry in stops.items() if stop in skipped}
            parts[path] = join(tree, inner, kinds)
        return parts[self._root]

    def _finish_part(self, walker: TreeWalker) -> None:
        walk = self._parts[self._path] = walker.result()
        for boundary in filter(None, map(self._rules.examine, _stops_in(_tree(self._path, walk)))):
            heapq.heappush(self._waiting, boundary)
        following = None
        while self._waiting and following is None and not self._cancelled:
            following = self._try(heapq.heappop(self._waiting))
        self._state = (self.progress(), following)
        if self._cancelled:  # It may have been set while the next walker was starting.
            self.cancel()

    def _try(self, boundary: Boundary) -> TreeWalker | None:
        """Starts a walker inside a boundary, or records why there is none."""
        from elbowroom.services.disk.scan.joining import unlisted_folder

        if why := self._rules.admit(boundary):
            self._skipped[boundary.path] = why
            return None
        walker = None
        try:
            walker = start_walk(self._plan(boundary.path, self._rules.stops()))
        except (FileNotFoundError, NotADirectoryError):
            return None  # It has vanished, or is a single file that is mounted.
        except OSError:
            self._parts[boundary.path] = unlisted_folder(State.UNREADABLE)
        self._path = boundary.path
        self.entered.append(boundary)
        return walker


def _tree(path: str, walk: "Walk") -> "Tree":
    from elbowroom.protocol.tree.measured import Tree

    return Tree(path, walk)


def _stops_in(tree: "Tree") -> dict[str, int]:
    """Finds the places where the walker of one part stopped: the entry of each, by its path."""
    return {tree.path(*tree.place_of_entry(entry)): entry for entry in tree.skipped(EntryKind.MOUNT).tolist()}
