"""Deletes what is stored about code when the user excludes more, since it may hold what is now excluded.

Parses are stored by content, and an excluded file may not be read to find its own. So all of them go.
"""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.services.code.parse.cache import OutlineCache
from elbowroom.services.storage.files import read_record, write_record

# Every file or folder in which something about code is stored has a name that starts so.
CACHE_PREFIX = "code-cache"
OUTLINES = f"{CACHE_PREFIX}.sqlite"
SAVED_INDEXES = f"{CACHE_PREFIX}-indexes"


@frozen
class _FilledUnder:
    """The patterns that have been in force for all that the caches hold."""

    exclude: tuple[str, ...] = ()


def forget_what_must_not_be_kept(state: Path, patterns: Sequence[str]) -> None:
    """Empties the caches in `state`, unless they were filled under all of `patterns`, in this format."""
    OutlineCache(state / OUTLINES).erase_outdated()
    record, known = state / "code-exclusions.json", _FilledUnder()
    with suppress(Refusal):
        known = read_record(record, _FilledUnder) or known
    if set(patterns) == set(known.exclude):
        return
    # A state folder that cannot be written gets no new entries, and the next start tries again.
    with suppress(OSError, Refusal):
        for cache in state.glob(f"{CACHE_PREFIX}*") if set(patterns) - set(known.exclude) else ():
            if cache.is_dir():
                shutil.rmtree(cache)
            else:
                cache.unlink(missing_ok=True)
        write_record(record, _FilledUnder(tuple(patterns)))
