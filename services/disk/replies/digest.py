"""Writes a digest: a tree in a given number of lines, with the largest things shown first.

Lines are revealed one at a time in order of size, wherever in the tree they are, so any prefix of
that order is itself a true digest: what a folder does not show is rolled up in its last line.
"""

import heapq
from collections.abc import Container, Iterator
from functools import cached_property, partial

import numpy as np

from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.memo import remembered
from elbowroom.protocol.tree.terms import State
from elbowroom.protocol.units import format_size
from elbowroom.services.disk.replies.survey import Survey, columns, share, sparse_mark, type_name

# Stands for a folder's own files among its sub-folders.
_OWN_FILES = -1

# A longer chain goes on in the next line, so that no one line can exhaust a budget.
_LONGEST_CHAIN = 200

# A folder's own blocks below this share of it vanish in three significant figures.
_NEGLIGIBLE = 1 / 2000

# The lines of the longest digest, twice over.
_REMEMBERED_LINES = 2000

_STATE_MARKS = {State.UNREADABLE: "unreadable", State.PENDING: "unscanned"}


@partial(remembered, kept=_REMEMBERED_LINES)
def _main_type(tree: Tree, start: int, stop: int) -> tuple[int, int]:
    """Returns the extension with the most bytes in a range of folders, and those bytes."""
    sizes, _ = tree.types_in(slice(start, stop))
    return int(sizes.argmax()), int(sizes.max())


class _Node:
    """A node is one line: a folder, or a chain of folders that each hold nothing but the next."""

    def __init__(
        self, survey: Survey, top: int, name: str, parent: "_Node | None", closed: Container[int]
    ) -> None:
        tree = self.tree = survey.tree
        self.survey, self.closed = survey, closed
        # Not the parent itself: a cycle would keep an old tree in memory until the next full collection.
        self.parent_size: int | None = parent.size if parent else None
        self.parent_cold: str | None = parent.cold if parent else None
        self.depth: int = parent.depth + 1 if parent else 0
        self.chain = [top]
        length = 0
        while self._leads_on(self.chain[-1]) and length < _LONGEST_CHAIN:
            self.chain.append(self.chain[-1] + 1)
            length += len(tree.name(self.chain[-1])) + 1
        self.name = "/".join([name.rstrip("/"), *map(tree.name, self.chain[1:])]) or "/"
        self.top, self.last = top, self.chain[-1]
        self.size: int = int(tree.bytes[top])
        self.cold: str | None = survey.cold_mark(survey.last_write(top))
        self.revealed: list[tuple[int, _Node | None]] = []  # The step, and the child or None for own files.
        self._rest_lines: dict[int, str] = {}

    def _leads_on(self, folder: int) -> bool:
        tree = self.tree
        only_child = tree.end[folder] > folder + 1 and tree.end[folder + 1] == tree.end[folder]
        if folder and folder in self.closed:
            return False
        return bool(only_child and not tree.own_files[folder] and tree.state(folder) is State.LISTED)

    @cached_property
    def own_size(self) -> int:
        return self.size - int(self.tree.bytes[self.last]) + int(self.tree.own_bytes[self.last])

    @cached_property
    def items(self) -> tuple[list[int], list[int]]:
        """What could be shown beneath this node, largest first, and the sizes. A leaf has nothing."""
        if self.tree.end[self.last] == self.last + 1 or (self.last and self.last in self.closed):
            return [], []
        items = self.tree.children(self.last)
        sizes = self.tree.bytes[items]
        if len(items) and (self.tree.own_files[self.last] or self.own_size > self.size * _NEGLIGIBLE):
            items, sizes = np.concatenate((items, [_OWN_FILES])), np.concatenate((sizes, [self.own_size]))
        order = (-sizes).argsort(kind="stable")
        return items[order].tolist(), sizes[order].tolist()

    @cached_property
    def line(self) -> str:
        return self._indented(
            self.depth,
            format_size(self.size),
            escape(self.name),
            None if self.parent_size is None else share(self.size, self.parent_size),
            self.cold if self.cold != self.parent_cold else None,
            sparse_mark(self.size, self.tree.apparent[self.top]),
            _STATE_MARKS.get(self.tree.state(self.last)),
            *(label for folder in self.chain for label in self.survey.labels.get(Place(folder), ())),
        )

    @cached_property
    def closed_line(self) -> str:
        return columns(self.line, self._type_mark(self.tree.subtree(self.top), self.size))

    @cached_property
    def own_files_line(self) -> str:
        tree, folder = self.tree, self.last
        files = tree.own_files[folder]
        cold = self.survey.cold_mark(tree.own_newest[folder]) if tree.state(folder) is State.LISTED else None
        return self._indented(
            self.depth + 1,
            format_size(self.own_size),
            f"[{counted(files, 'file')} here]" if files else "[the folder itself]",
            share(self.own_size, self.size),
            cold if cold != self.cold else None,
            sparse_mark(self.own_size, tree.own_apparent[folder]),
            self._type_mark(slice(folder, folder + 1), self.own_size),
        )

    def rest_line(self, shown: int) -> str:
        """Returns the line for all but so many items. Fitting a budget asks for the same one many times."""
        if shown not in self._rest_lines:
            self._rest_lines[shown] = self._write_rest_line(shown)
        return self._rest_lines[shown]

    def _write_rest_line(self, shown: int) -> str:
        items, sizes = self.items
        size = self.size - sum(sizes[:shown])
        folders = len(items) - shown - items[shown:].count(_OWN_FILES)
        files = self.tree.own_files[self.last] if folders < len(items) - shown else 0
        what = counted(folders, "smaller folder") + (f", {counted(files, 'file')}" if files else "")
        return self._indented(self.depth + 1, format_size(size), f"[+ {what}]", share(size, self.size))

    def _type_mark(self, folders: slice, size: int) -> str | None:
        """Names the file type that holds most of these bytes, if one does."""
        extension, held = _main_type(self.tree, folders.start, folders.stop)
        return "~" + type_name(self.tree, extension) if extension and held > size / 2 else None

    @staticmethod
    def _indented(depth: int, *cells: str | None) -> str:
        return "  " * depth + columns(*cells)


class Digest:
    """A digest fixes the order in which a subtree's lines are revealed, and renders any prefix of it."""

    def __init__(
        self, survey: Survey, folder: int, max_lines: int, closed: Container[int] = (), breadth: int = 1
    ) -> None:
        """A `closed` folder gets one line, and nothing beneath it, unless it is the tree's root.

        A folder is opened as if its largest part were `breadth` times smaller, which favours its neighbours.
        """
        self._survey, self._breadth = survey, breadth
        self._root = _Node(survey, folder, survey.tree.path(folder), None, closed)
        self._candidates: list[tuple[int, int, int, _Node]] = []
        self.steps = 0
        """The largest number of steps that `render` can show."""

        self._offer(self._root)
        lines = 1
        while self._candidates and lines < max_lines:
            node = heapq.heappop(self._candidates)[-1]
            hidden = len(node.items[0]) - len(node.revealed)
            # Opening a folder costs a line for its rest too.
            cost = 1 if node.revealed else min(hidden, 2)
            if lines + cost > max_lines:
                continue
            lines += cost
            self.steps += 1
            for _ in range(2 if hidden == 2 else 1):  # A rest of one may as well be shown by name.
                self._reveal(node)
            self._offer(node)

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
            lines.append(node.line if below else node.closed_line)
            unnamed -= len(node.chain)
            pending += reversed(below)
        return lines, unnamed

    def _beneath(self, node: _Node, steps: int) -> Iterator[_Node | str]:
        shown = [child for step, child in node.revealed if step <= steps]
        for child in shown:
            yield child or node.own_files_line
        if 0 < len(shown) < len(node.items[0]):
            yield node.rest_line(len(shown))

    def _offer(self, node: _Node) -> None:
        sizes = node.items[1]
        if len(node.revealed) < len(sizes):
            weight = sizes[len(node.revealed)] if node.revealed else sizes[0] // self._breadth
            heapq.heappush(self._candidates, (-weight, node.depth, node.top, node))

    def _reveal(self, node: _Node) -> None:
        item = node.items[0][len(node.revealed)]
        child = (
            None
            if item == _OWN_FILES
            else _Node(self._survey, item, self._survey.tree.name(item), node, node.closed)
        )
        node.revealed.append((self.steps, child))
        if child:
            self._offer(child)
