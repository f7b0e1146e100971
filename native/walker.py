"""Defines the interface of a running walk, and binds the C walker to it."""

import os
import threading
from typing import TYPE_CHECKING, Protocol

from elbowroom.native.plan import WalkPlan
from elbowroom.protocol.tree.terms import Progress

if TYPE_CHECKING:
    from elbowroom.protocol.tree.tables import Walk

try:
    from elbowroom.native import _walk
except ImportError:
    _BUILT = False
else:
    _BUILT = True


class TreeWalker(Protocol):
    """A walker measures a tree on threads of its own. Any thread may call its methods."""

    name: str

    def wait(self, seconds: float) -> bool:
        """Says whether the walk has ended, after waiting at most this long."""

    def progress(self) -> Progress: ...

    def cancel(self) -> None: ...

    def result(self) -> "Walk":
        """Returns what has been found so far. Unfinished folders are `State.PENDING`."""


def why_not_native() -> str | None:
    if os.environ.get("ELBOWROOM_WALKER", "").strip().lower() == "python":
        return "ELBOWROOM_WALKER asks for the plain walker"
    return None if _BUILT else "the C walker was not built; reinstall with a C compiler for faster scans"


def describe_walker() -> dict[str, str | int]:
    """Returns what `health` shows: which walker runs, and by which system call it lists folders."""
    if because := why_not_native():
        return {"walker": "python", "because": because}
    call, bulk_folders, fallbacks, cause = _walk.listing()
    described: dict[str, str | int] = {"walker": "native", "listing": call}
    if call == "getattrlistbulk":
        described |= {"bulk_folders": bulk_folders, "fallbacks": fallbacks}
    return described | ({"because": f"a walk fell back on readdir and fstatat: {cause}"} if cause else {})


def start_walk(plan: WalkPlan) -> TreeWalker:
    """Starts the fastest walker available. Raises `OSError` if the root is not a readable folder."""
    if why_not_native() is None:
        return NativeWalker(plan)
    from elbowroom.native.plain import start_plain_walk

    return start_plain_walk(plan)


class NativeWalker:
    """This `TreeWalker` runs the C extension."""

    name = "native"

    def __init__(self, plan: WalkPlan) -> None:
        steps = [
            (os.fsencode(glob), at_any_depth, folders_only, int(outcome), number in plan.first_steps)
            for number, (glob, at_any_depth, folders_only, outcome) in enumerate(plan.steps)
        ]
        notable = sorted(map(os.fsencode, plan.notable))
        self._handle = _walk.start(
            os.fsencode(plan.root), plan.threads, plan.niceness, plan.large, plan.keeps_small, notable, steps
        )
        self._exporting = threading.Lock()

    def narrow(self, plan: WalkPlan) -> None:
        """Has a walk that began by giving every file an entry end as if it had had this plan's limits."""
        _walk.narrow(self._handle, plan.large, sorted(map(os.fsencode, plan.notable)))

    def wait(self, seconds: float) -> bool:
        return _walk.wait(self._handle, seconds)

    def progress(self) -> Progress:
        return Progress(*_walk.progress(self._handle))

    def cancel(self) -> None:
        _walk.cancel(self._handle)

    def result(self) -> "Walk":
        # Imported late, so that `elbowroom scan` is already walking while numpy loads.
        import numpy as np

        from elbowroom.protocol.tree.small import SMALL, CompressedNames, SmallFiles
        from elbowroom.protocol.tree.tables import ENTRY, FOLDER, OWNER, TYPE, Names, Walk

        with self._exporting:
            tables = _walk.tables(self._handle)
        folders, folder_names, types, extensions, entries, entry_names, owners, rows, names, counts = tables
        small = SmallFiles(np.frombuffer(rows, SMALL), CompressedNames.of(names), np.frombuffer(counts, "u4"))
        return Walk.assemble(
            np.frombuffer(folders, FOLDER),
            Names(bytes(folder_names)),
            np.frombuffer(types, TYPE),
            Names(bytes(extensions)).split(),
            np.frombuffer(entries, ENTRY),
            Names(bytes(entry_names)),
            np.frombuffer(owners, OWNER),
            small if counts else None,
        )
