"""Holds a tree's small files, which are nearly all of its files, in about 25 bytes each."""

import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# `blocks` are of 512 bytes. `inode` is the number's low half, by which a new hard link finds the older name.
SMALL = np.dtype(
    [
        ("apparent", "u4"),
        ("written", "u4"),
        ("inode", "u4"),
        ("extension", "i4"),
        ("blocks", "u2"),
        ("is_regular", "u1"),
    ]
)

# Large enough to compress well, and small enough to unpack for the sake of one name.
_PIECE_BYTES = 64 * 1024
_COMPRESSION_LEVEL = 1


@frozen(eq=False)
class CompressedNames:
    """A list of names, each ended by a NUL, in compressed pieces that a changed list can share."""

    pieces: tuple[bytes, ...] = ()
    counts: tuple[int, ...] = ()

    @classmethod
    def of(cls, packed: bytes | bytearray) -> "CompressedNames":
        pieces, counts, start = [], [], 0
        while start < len(packed):
            # The last piece takes the remainder, so that changes never leave a crumb of one.
            is_last = len(packed) - start < 1.5 * _PIECE_BYTES
            stop = len(packed) if is_last else packed.index(0, start + _PIECE_BYTES) + 1
            pieces.append(zstd.compress(packed[start:stop], _COMPRESSION_LEVEL))
            counts.append(packed.count(0, start, stop))
            start = stop
        return cls(tuple(pieces), tuple(counts))

    @classmethod
    def joined(cls, spans: Iterable[tuple["CompressedNames", int, int]]) -> "CompressedNames":
        """Joins the names from `start` to `stop` of several lists. Only the cut pieces are packed again."""
        parts, loose = [], list[bytes]()
        for names, start, stop in spans:
            for piece in names._pieces_of(start, stop):
                first, end = names._starts[piece : piece + 2]
                # A short list's only piece is packed with its neighbours, or short pieces would pile up.
                if start <= first and end <= stop and len(names.pieces) > 1:
                    parts += [
                        cls.of(b"\0".join([*loose, b""])),
                        cls((names.pieces[piece],), (end - first,)),
                    ]
                    loose = []
                else:
                    loose += _unpacked(names.pieces[piece])[max(start - first, 0) : stop - first]
        parts.append(cls.of(b"\0".join([*loose, b""])))
        pieces = tuple(piece for part in parts for piece in part.pieces)
        return cls(pieces, tuple(count for part in parts for count in part.counts))

    def raw(self, number: int) -> bytes:
        piece = bisect_right(self._starts, number) - 1
        return _unpacked(self.pieces[piece])[number - self._starts[piece]]

    def between(self, start: int, stop: int) -> Iterator[bytes]:
        """Yields the packed names from `start` to `stop`, a piece at a time."""
        for piece in self._pieces_of(start, stop):
            first, end = self._starts[piece : piece + 2]
            if start <= first and end <= stop:
                yield zstd.decompress(self.pieces[piece])
            else:
                yield b"\0".join([*_unpacked(self.pieces[piece])[max(start - first, 0) : stop - first], b""])

    def _pieces_of(self, start: int, stop: int) -> range:
        if start >= stop:
            return range(0)
        return range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, stop - 1))

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(self.counts)]


@lru_cache(8)
def _unpacked(piece: bytes) -> list[bytes]:
    return zstd.decompress(piece).split(b"\0")[:-1]


@frozen(eq=False)
class SmallFiles:
    """The rows and names of the files that a walk gave no entry, in order of folder and then of name."""

    rows: NDArray[np.void]
    names: CompressedNames
    counts: NDArray[Any]
    """How many of the rows each folder has."""

    @classmethod
    def none(cls, folders: int) -> "SmallFiles":
        return cls(np.zeros(0, SMALL), CompressedNames(), np.zeros(folders, np.uint32))

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + sum(map(len, self.names.pieces)) + self.counts.nbytes + self.starts.nbytes

    @cached_property
    def starts(self) -> NDArray[Any]:
        """Each folder's first row, and lastly the number of rows."""
        starts = np.zeros(len(self.counts) + 1, np.int32)
        np.cumsum(self.counts, out=starts[1:])
        return starts

    def rows_in(self, folders: slice) -> slice:
        return slice(int(self.starts[folders.start]), int(self.starts[folders.stop]))

    def folders_of(self, rows: NDArray[Any]) -> NDArray[Any]:
        if len(rows) > len(self.counts):  # Then one pass is quicker than a search for each.
            folders: NDArray[Any] = np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)[rows]
            return folders
        return self.starts.searchsorted(rows.astype(np.int32), "right") - 1
