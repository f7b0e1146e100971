"""Writes a digest: a tree in a given number of lines, with the largest things shown first.

Lines are revealed one at a time in order of size, wherever in the tree they are, so any prefix of
that order is itself a true digest: what a folder does not show is rolled up in its last line.
"""

import heapq
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from operator import itemgetter
from weakref import proxy

from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.memo import remembered
from elbowroom.protocol.tree.terms import State
from elbowroom.protocol.units import format_size
from elbowroom.services.disk.replies.survey import Survey, columns, last_write, share, sparse_mark, type_name

MAX_NODES = 1000

# Stands for a folder's own files among its sub-folders.
_OWN_FILES = -1

# A longer chain goes on in the next line, so that no one line can exhaust a budget.
_LONGEST_CHAIN = 200

# A folder's own blocks below this share of it vanish in three significant figures.
_NEGLIGIBLE = 1 / 2000

_STATE_MARKS = {State.UNREADABLE: "unreadable", State.PENDING: "unscanned"}


class _Node:
    """A node is one line: a folder, or a chain of folders that each hold nothing but the next.

    It has the parts of the line that depend on the tree alone, and not on the marks or the time.
    """

    def __init__(
        self, tree: Tree, top: int, name: str, parent: "_Node | None", closed: frozenset[int]
    ) -> None:
        self.tree, self.closed = tree, closed
        # Not the parent itself: a cycle would keep old lines in memory until the next full collection.
        self.parent_size: int | None = parent.size if parent else None
        self.parent_written: int = parent.written if parent else 0
        self.depth: int = parent.depth + 1 if parent else 0
        self.chain = [top]
        length = 0
        while self._leads_on(self.chain[-1]) and length < _LONGEST_CHAIN:
            self.chain.append(self.chain[-1] + 1)
            length += len(tree.name(self.chain[-1])) + 1
        self.name = "/".join([name.rstrip("/"), *map(tree.name, self.chain[1:])]) or "/"
        self.top, self.last = top, self.chain[-1]
        self.size: int = tree.bytes.item(top)
        self.written: int = last_write(tree, top)
        folders = self._folders()
        self.folders = len(folders)
        self.has_own_line = bool(folders) and bool(
            tree.own_files[self.last] or self.own_size > self.size * _NEGLIGIBLE
        )
        own = [(_OWN_FILES, self.own_size)] if self.has_own_line else []
        sized = chain(zip(folders, map(tree.bytes.item, folders), strict=True), own)
        self.items = heapq.nlargest(MAX_NODES + 1, sized, key=itemgetter(1))
        """The largest of what could be shown beneath this node, with the sizes. A leaf has nothing."""
        self.revealed: list[tuple[int, _Node | None]] = []  # The step, and the child or None for own files.
        self._rest_lines: dict[int, str] = {}

    def _leads_on(self, folder: int) -> bool:
        tree, end = self.tree, self.tree.end.item(folder)
        if end == folder + 1 or tree.end.item(folder + 1) != end or (folder and folder in self.closed):
            return False
        return not tree.own_files[folder] and tree.state(folder) is State.LISTED

    def _folders(self) -> list[int]:
        """Steps from one sub-folder to the next, which for a few is far quicker than `Tree.children`."""
        if self.last and self.last in self.closed:
            return []
        end_of, folders = self.tree.end.item, []
        child, end = self.last + 1, end_of(self.last)
        while child < end:
            folders.append(child)
            child = end_of(child)
        return folders

    @property
    def own_size(self) -> int:
        return self.size - int(self.tree.bytes[self.last]) + int(self.tree.own_bytes[self.last])

    @cached_property
    def parts(self) -> tuple[str, str]:
        """The line's columns before its age, and those between its age and its labels."""
        tree = self.tree
        part = None if self.parent_size is None else share(self.size, self.parent_size)
        state = _STATE_MARKS.get(tree.state(self.last)) if tree.gaps.item(self.last) else None
        return (
            self._indented(self.depth, format_size(self.size), escape(self.name), part),
            columns(sparse_mark(self.size, tree.apparent.item(self.top)), state),
        )

    @cached_property
    def type_mark(self) -> str | None:
        return self._type_mark(self.tree.subtree(self.top), self.size)

    @cached_property
    def own_parts(self) -> tuple[str, int, str]:
        """For the folder's own files: the columns before their age, their last write, and the rest."""
        tree, folder, size = self.tree, self.last, self.own_size
        files = tree.own_files.item(folder)
        name = f"[{counted(files, 'file')} here]" if files else "[the folder itself]"
        sparse = sparse_mark(size, tree.own_apparent.item(folder))
        return (
            self._indented(self.depth + 1, format_size(size), name, share(size, self.size)),
            tree.own_newest.item(folder) if tree.state(folder) is State.LISTED else 0,
            columns(sparse, self._type_mark(slice(folder, folder + 1), size)),
        )

    def rest_line(self, shown: int) -> str:
        """Returns the line for all but so many items. Fitting a budget asks for the same one many times."""
        if shown not in self._rest_lines:
            self._rest_lines[shown] = self._write_rest_line(shown)
        return self._rest_lines[shown]

    def _write_rest_line(self, shown: int) -> str:
        size = self.size - sum(size for _, size in self.items[:shown])
        folders = self.folders - sum(item != _OWN_FILES for item, _ in self.items[:shown])
        own_shown = folders > self.folders - shown
        files = self.tree.own_files[self.last] if self.has_own_line and not own_shown else 0
        what = counted(folders, "smaller folder") + (f", {counted(files, 'file')}" if files else "")
        return self._indented(self.depth + 1, format_size(size), f"[+ {what}]", share(size, self.size))

    def _type_mark(self, folders: slice, size: int) -> str | None:
        """Names the file type that holds most of these bytes, if one does."""
        sizes, _ = self.tree.types_in(folders)
        extension = int(sizes.argmax())
        return "~" + type_name(self.tree, extension) if extension and sizes[extension] > size / 2 else None

    @staticmethod
    def _indented(depth: int, *cells: str | None) -> str:
        return "  " * depth + columns(*cells)


@remembered
def _revealed(
    tree: Tree, folder: int, max_lines: int, closed: frozenset[int], breadth: int
) -> tuple[_Node, int]:
    """Fixes the order in which lines are revealed. Returns the top line and the number of steps."""
    tree = proxy(tree)  # The nodes are remembered for as long as the tree lives.
    root = _Node(tree, folder, tree.path(folder), None, closed)
    candidates: list[tuple[int, int, int, _Node]] = []

    def offer(node: _Node) -> None:
        if len(node.revealed) < len(node.items):
            _, size = node.items[len(node.revealed)]
            weight = size if node.revealed else size // breadth
            heapq.heappush(candidates, (-weight, node.depth, node.top, node))

    offer(root)
    lines, steps = 1, 0
    while candidates and lines < max_lines:
        node = heapq.heappop(candidates)[-1]
        hidden = len(node.items) - len(node.revealed)
        # Opening a folder costs a line for its rest too.
        cost = 1 if node.revealed else min(hidden, 2)
        if lines + cost > max_lines:
            continue
        lines += cost
        steps += 1
        for _ in range(2 if hidden == 2 else 1):  # A rest of one may as well be shown by name.
            item, _size = node.items[len(node.revealed)]
            child = None if item == _OWN_FILES else _Node(tree, item, tree.name(item), node, closed)
            node.revealed.append((steps, child))
            if child:
                offer(child)
        offer(node)
    return root, steps


class Digest:
    """A digest renders any prefix of the order in which a subtree's lines are revealed."""

    def __init__(
        self,
        survey: Survey,
        folder: int,
        max_lines: int,
        closed: frozenset[int] = frozenset(),
        breadth: int = 1,
    ) -> None:
        """A `closed` folder gets one line, and nothing beneath it, unless it is the tree's root.

        A folder is opened as if its largest part were `breadth` times smaller, which favours its neighbours.
        """
        self._survey = survey
        self._root, self.steps = _revealed(survey.tree, folder, max_lines, closed, breadth)
        self._labels = {place.folder: each for place, each in survey.labels.items() if place.file is None}
        self._lines: dict[_Node, str] = {}

    def render(self, steps: int) -> tuple[list[str], int]:
        """Returns the lines after so many steps, and how many of the subtree's folders they do not name."""
        lines = []
        unnamed = int(self._survey.tree.end[self._root.top]) - self._root.top
        pending: list[_Node | str] = [self._root]
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                lines.append(node)
                continue
            below = list(self._beneath(node, steps)) if node.revealed else []
            line = self._lines.get(node) or self._lines.setdefault(node, self._line(node))
            lines.append(line if below else columns(line, node.type_mark))
            unnamed -= len(node.chain)
            pending += reversed(below)
        return lines, unnamed

    def _beneath(self, node: _Node, steps: int) -> Iterator[_Node | str]:
        shown = [child for step, child in node.revealed if step <= steps]
        for child in shown:
            yield child or self._own_files_line(node)
        if 0 < len(shown) < len(node.items):
            yield node.rest_line(len(shown))

    def _line(self, node: _Node) -> str:
        before, after = node.parts
        labels = [label for folder in node.chain for label in self._labels.get(folder, ())]
        return columns(before, self._cold_mark(node.written, node.parent_written), after, *labels)

    def _own_files_line(self, node: _Node) -> str:
        before, written, after = node.own_parts
        return columns(before, self._cold_mark(written, node.written), after)

    def _cold_mark(self, written: int, written_above: int) -> str | None:
        """Gives an age only where it differs from that of the line above."""
        cold = self._survey.cold_mark(written)
        return cold if cold and cold != self._survey.cold_mark(written_above) else None
