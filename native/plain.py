"""Walks in plain Python, as the fallback where C cannot be built and as the oracle in tests."""

import errno
import os
import stat
from typing import NamedTuple

from elbowroom.native.builder import BuildingWalker, WalkBuilder
from elbowroom.native.plan import WalkPlan
from elbowroom.protocol.tree.terms import EntryKind, State, allocated_bytes

_OPEN_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_VANISHED = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)

# Ancestors kept open, to stay inside the limit on descriptors at any depth.
_OPEN_LEVELS = 32


class _Folder(NamedTuple):
    """This is a folder that the walk has found, with the rule steps that apply to its entries."""

    number: int
    name: str
    parent: "_Folder | None"
    depth: int
    steps: tuple[int, ...]


def start_plain_walk(plan: WalkPlan) -> BuildingWalker:
    os.close(os.open(plan.root, _OPEN_FLAGS))
    builder = WalkBuilder(plan.notable, plan.large, plan.keeps_small)
    return BuildingWalker("python", builder, _PlainWalk(plan, os.stat(plan.root)).fill)


class _PlainWalk:
    """This class walks one root, depth first, on one thread."""

    def __init__(self, plan: WalkPlan, root: os.stat_result) -> None:
        self._plan = plan
        self._root = root
        self._pending: list[_Folder] = []
        self._open: dict[int, tuple[_Folder, int]] = {}

    def fill(self, builder: WalkBuilder) -> None:
        root = self._root
        builder.add_folder(-1, b"", allocated_bytes(root), root.st_size, State.PENDING, root.st_uid)
        self._pending.append(_Folder(0, self._plan.root, None, 0, self._plan.first_steps))
        try:
            while self._pending and not builder.cancelled:
                folder = self._pending.pop()
                builder.set_state(folder.number, self._visit(builder, folder))
        finally:
            for _, descriptor in self._open.values():
                os.close(descriptor)

    def _visit(self, builder: WalkBuilder, folder: _Folder) -> State:
        state = State.LISTED
        try:
            with os.scandir(self._descriptor(folder)) as listing:
                for entry in listing:
                    if builder.cancelled:
                        return State.PENDING
                    try:
                        self._add(builder, folder, entry)
                    except OSError as error:
                        state = state if error.errno in _VANISHED else State.UNREADABLE
        except OSError as error:
            state = state if error.errno in _VANISHED else State.UNREADABLE
        return state

    def _add(self, builder: WalkBuilder, folder: _Folder, entry: os.DirEntry[str]) -> None:
        name = os.fsencode(entry.name)
        is_folder = entry.is_dir(follow_symlinks=False)
        outcome, steps = self._plan.advance(folder.steps, entry.name, is_folder)
        if outcome is not EntryKind.FILE:
            builder.skip(folder.number, name, outcome)
            return
        try:
            status = entry.stat(follow_symlinks=False)
        except PermissionError:
            if not is_folder:
                raise
            builder.add_folder(folder.number, name, state=State.UNREADABLE)
            return
        size = allocated_bytes(status)
        # A file's device is not checked: in an overlay, it is that of the file's layer.
        if is_folder and status.st_dev != self._root.st_dev:
            builder.skip(folder.number, name, EntryKind.MOUNT)
        elif is_folder:
            number = builder.add_folder(
                folder.number, name, size, status.st_size, State.PENDING, status.st_uid
            )
            self._pending.append(_Folder(number, entry.name, folder, folder.depth + 1, steps))
        else:
            if entry.is_symlink():
                builder.note_symlink(folder.number)
            written = status.st_mtime_ns // 10**9
            identity = (status.st_ino, status.st_nlink, status.st_dev)
            facts = (size, status.st_size, written, *identity, status.st_uid, stat.S_ISREG(status.st_mode))
            builder.add_file(folder.number, name, *facts)

    def _descriptor(self, folder: _Folder) -> int:
        """Opens one component at a time, so that no path is too long and no link is followed."""
        descent = []
        descriptor = None
        ancestor: _Folder | None = folder
        while ancestor and descriptor is None:
            held = self._open.get(ancestor.depth % _OPEN_LEVELS)
            if held and held[0] is ancestor:
                descriptor = held[1]
            else:
                descent.append(ancestor)
                ancestor = ancestor.parent
        for step in reversed(descent):
            descriptor = os.open(step.name, _OPEN_FLAGS, dir_fd=descriptor)
            if displaced := self._open.get(step.depth % _OPEN_LEVELS):
                os.close(displaced[1])
            self._open[step.depth % _OPEN_LEVELS] = (step, descriptor)
        return self._open[folder.depth % _OPEN_LEVELS][1]
