"""Tells from files' metadata whether they have changed, without reading them. Blocking."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from elbowroom.native.stamping import STAMP, read_stamps

# A second write within one tick of a file system's clock leaves no trace. FAT's tick is two seconds, and
# that of one which records times finer than `_COARSE_UNIT` is the kernel's, a hundredth of a second at most.
_COARSE_TICK = 2 * 10**9
_FINE_TICK = 2 * 10**7
_COARSE_UNIT = 10**6

# Beyond this many paths, a second thread saves more time than it takes to start.
_MANY = 1000

# No file has this stamp, so one that is given it counts as changed at the next look.
_UNSETTLED = 2**64 - 1


@frozen(eq=False)
class Stamps:
    """The inode, size and times of some paths. They start from `root`, and the last name is not followed."""

    root: str
    paths: Sequence[str]
    _packed_paths: bytes
    _rows: NDArray[np.uint64]

    @classmethod
    def take(cls, root: str, paths: Sequence[str], as_of: int) -> Self:
        """Reads the stamps. One that is too new to vouch for its file at `as_of`, in nanoseconds, is void."""
        packed = os.fsencode("\0".join([*paths, ""]))
        return cls(root, paths, packed, _read(root, packed, len(paths), as_of))

    def retake(self, as_of: int) -> Self:
        return evolve(self, rows=_read(self.root, self._packed_paths, len(self.paths), as_of))

    def existing(self) -> list[str]:
        return self._where(self._rows.any(axis=1))

    def changed_since(self, earlier: "Stamps") -> list[str]:
        """Returns the paths that may have changed, or that `earlier` lacks."""
        before = earlier._rows
        if self._packed_paths != earlier._packed_paths:
            row_of = {path: row for row, path in enumerate(earlier.paths)}
            before = np.vstack((before, np.full((1, 4), _UNSETTLED, np.uint64)))
            before = before[[row_of.get(path, -1) for path in self.paths]]
        return self._where((before != self._rows).any(axis=1) | (before[:, 0] == _UNSETTLED))

    def _where(self, chosen: NDArray[np.bool_] | np.bool_) -> list[str]:
        return [self.paths[row] for row in np.flatnonzero(chosen).tolist()]


def _read(root: str, packed_paths: bytes, count: int, as_of: int) -> NDArray[np.uint64]:
    packed = bytes(STAMP.size * count)
    with suppress(OSError), ExitStack() as stack:
        # Paths from the root take the system less time to follow than whole ones.
        folder = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, folder)
        packed = _read_in_halves(folder, packed_paths) if count > _MANY else read_stamps(folder, packed_paths)
    rows = np.frombuffer(packed, np.uint64).reshape(-1, 4).copy()
    changed = rows[:, 3].view(np.int64)
    rows[changed > as_of - np.where(changed % _COARSE_UNIT, _FINE_TICK, _COARSE_TICK)] = _UNSETTLED
    return rows


def _read_in_halves(folder: int, packed_paths: bytes) -> bytes:
    middle = packed_paths.index(0, len(packed_paths) // 2) + 1
    with ThreadPoolExecutor(1) as thread:
        second = thread.submit(read_stamps, folder, packed_paths[middle:])
        return read_stamps(folder, packed_paths[:middle]) + second.result()
