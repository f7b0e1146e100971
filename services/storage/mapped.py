"""Saves a Python value so that its large arrays can be mapped from the file rather than read. Blocking.

The file is a header, the parts (a pickle, then each array), where each part ends, and the number of parts.
"""

import mmap
import pickle
import struct
from functools import _lru_cache_wrapper, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

from elbowroom.services.storage.files import replacing

VERSION = 1

# The version, and the checksum of the caller's key and of all that follows the header.
_HEADER = struct.Struct("<Q16s")

# NumPy is fastest on arrays that start at a multiple of this.
_ALIGNMENT = 64


class _Pickler(pickle.Pickler):
    """A pickler that saves a cached method as one with an empty cache."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _lru_cache_wrapper) and hasattr(value.__wrapped__, "__self__"):
            return _cached, (value.__wrapped__, value.cache_info().maxsize)
        return NotImplemented


class _SummingWriter:
    """Writes to a file, and keeps the checksum of a key and of all that it wrote."""

    def __init__(self, file: BinaryIO, key: bytes) -> None:
        self._file, self.checksum = file, xxhash.xxh3_128(key)

    def write(self, chunk: bytes | memoryview) -> None:
        self._file.write(chunk)
        self.checksum.update(chunk)


def save_mapped(path: Path, key: bytes, value: object) -> None:
    """Replaces the file. Only `load_mapped` with the same `key` gets the value back."""
    with replacing(path) as file:
        file.seek(_HEADER.size)
        writer, arrays = _SummingWriter(file, key), list[pickle.PickleBuffer]()
        _Pickler(writer, protocol=5, buffer_callback=arrays.append).dump(value)
        ends = [file.tell()]
        for array in arrays:
            writer.write(bytes(_aligned(ends[-1]) - ends[-1]))
            writer.write(array.raw())
            ends.append(file.tell())
        writer.write(struct.pack(f"<{len(ends)}QQ", *ends, len(ends)))
        file.seek(0)
        file.write(_HEADER.pack(VERSION, writer.checksum.digest()))


def load_mapped(path: Path, key: bytes) -> Any:
    """Returns the saved value, or None if the file is missing, damaged, or of another key or version."""
    try:
        with path.open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        version, expected = _HEADER.unpack_from(content)
    except (OSError, ValueError, struct.error):
        return None
    checksum = xxhash.xxh3_128(key)
    checksum.update(content[_HEADER.size :])
    if (version, expected) != (VERSION, checksum.digest()):
        return None
    (count,) = struct.unpack_from("<Q", content, -8)
    ends = struct.unpack_from(f"<{count}Q", content, -8 * (count + 1))
    arrays = [content[_aligned(start) : end] for start, end in pairwise(ends)]
    return pickle.loads(content[_HEADER.size : ends[0]], buffers=arrays)


def _aligned(offset: int) -> int:
    return offset + -offset % _ALIGNMENT


def _cached(method: Any, size: int | None) -> Any:
    return lru_cache(size)(method)
