"""Saves a Python value so that its large arrays can be mapped from the file rather than read. Blocking.

The file is a header, the number of its parts, their lengths, and the parts: a pickle, then each array.
"""

import mmap
import pickle
import struct
from functools import _lru_cache_wrapper, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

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


class _Parts(list[bytes | memoryview]):
    """Collects what a pickler writes, without copying it."""

    write = list.append


def save_mapped(path: Path, key: bytes, value: object) -> None:
    """Replaces the file. Only `load_mapped` with the same `key` gets the value back."""
    pickled, arrays = _Parts(), list[pickle.PickleBuffer]()
    _Pickler(pickled, protocol=5, buffer_callback=arrays.append).dump(value)
    parts = [pickled, *(_Parts([array.raw()]) for array in arrays)]
    lengths = [sum(map(len, part)) for part in parts]
    chunks = _Parts([struct.pack(f"<Q{len(lengths)}Q", len(lengths), *lengths)])
    end = _HEADER.size + len(chunks[0])
    for part, start, length in zip(parts, _starts(lengths), lengths, strict=True):
        chunks += [bytes(start - end), *part]
        end = start + length
    checksum = xxhash.xxh3_128(key)
    for chunk in chunks:
        checksum.update(chunk)
    with replacing(path) as file:
        file.writelines([_HEADER.pack(VERSION, checksum.digest()), *chunks])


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
    (count,) = struct.unpack_from("<Q", content, _HEADER.size)
    lengths = list(struct.unpack_from(f"<8x{count}Q", content, _HEADER.size))
    pickled, *arrays = (
        content[start : start + length] for start, length in zip(_starts(lengths), lengths, strict=True)
    )
    return pickle.loads(pickled, buffers=arrays)


def _starts(lengths: list[int]) -> list[int]:
    before = [_HEADER.size + 8 * (1 + len(lengths)), *lengths[:-1]]
    return list(accumulate(length + -length % _ALIGNMENT for length in before))


def _cached(method: Any, size: int | None) -> Any:
    return lru_cache(size)(method)
