from typing import NewType

Handle = NewType("Handle", object)
"""A walk. Dropping the last reference cancels it."""

def start(
    root: bytes,
    threads: int,
    niceness: int,
    large: int,
    keeps_small: bool,
    sorted_notable: list[bytes],
    steps: list[tuple[bytes, bool, bool, int, bool]],
    /,
) -> Handle:
    """Each step is a `plan.Step`, followed by whether it applies to the root's entries."""

def narrow(handle: Handle, large: int, sorted_notable: list[bytes], /) -> None:
    """Sets these two of `start`'s arguments, for a walk in which `large` is still 0."""

def wait(handle: Handle, seconds: float, /) -> bool: ...
def cancel(handle: Handle, /) -> None: ...
def progress(handle: Handle, /) -> tuple[int, int, int]:
    """Files, folders and bytes so far."""

def tables(handle: Handle, /) -> tuple[bytearray, ...]:
    """The fields of a `Walk`, as measured so far. One call at a time."""

def match(names: bytes, accepts: bytes, stars: int, length: int, /) -> bytes:
    """A `Fit` for each of the NUL-ended names. The other arguments are the fields of a `Glob`."""

def listing() -> tuple[str, int, int, str | None]:
    """The fields of this process's `ListingRecord`."""
