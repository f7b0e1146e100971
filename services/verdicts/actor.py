"""The actor that owns the marks."""

import logging
import math
import os
import time
from collections.abc import Sequence

from anyio.to_thread import run_sync
from attrs import Factory, define, evolve

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import (
    ClearMarks,
    GetMarks,
    Mark,
    MarksChanged,
    NoteRemoval,
    PrepareRemoval,
    SetMarks,
)
from elbowroom.protocol.paths import contains_path, lineage
from elbowroom.protocol.requester import asked_at
from elbowroom.services.runtime.actor import Actor, handler
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.database import Database, StorageFailure
from elbowroom.services.storage.home import Home
from elbowroom.services.verdicts import store
from elbowroom.services.verdicts.following import KeepFollower
from elbowroom.services.verdicts.lapsing import Lapses, with_record
from elbowroom.services.verdicts.placing import PlacedMarks
from elbowroom.services.verdicts.precedence import conflict_with_agent, conflict_with_user, in_force
from elbowroom.services.verdicts.skipped import hiding_excluded, skipped_paths
from elbowroom.services.verdicts.stamps import Stamp, stamp_of
from elbowroom.services.verdicts.store import StoredMark

log = logging.getLogger(__name__)

# Placing a mark looks at the disk. A few are placed anew for every request. More are placed for each new
# scan, and otherwise stand for so many times as long as placing them took.
_FEW_MARKS = 16
_REUSE = 20

_MOST_ROOTS = 8


@define
class _RootState:
    """What the actor remembers of one root between requests."""

    follower: KeepFollower
    placed: PlacedMarks | None = None
    revision: object = None
    """The `store.revision` that `placed` reflects."""
    began: float = -math.inf
    """When `placed` began to be read, on the monotonic clock."""
    expires: float = -math.inf
    scans: set[float] = Factory(set)
    """The `Scan.changed` of each tree in which moved keeps have been sought."""

    def serves(self, scan: Scan | None) -> bool:
        """Says whether `placed` will do for a request, if the store has not changed."""
        if self.placed is None:
            return False
        is_recent = time.monotonic() < self.expires and self.has_followed(scan)
        return not self.placed or (len(self.placed) > _FEW_MARKS and is_recent)

    def has_followed(self, scan: Scan | None) -> bool:
        return scan is None or scan.changed in self.scans


class Verdicts(Actor):
    """Stores marks, and answers with those that are in force under a root."""

    def __init__(self, home: Home, mesh: Mesh) -> None:
        self._home = home
        self._mesh = mesh
        self._roots: dict[str, _RootState] = {}  # The one that was last asked about comes last.
        self._lapses = Lapses()
        self._leaving: dict[str, Stamp] = {}
        """What the item that is being removed held, by the path of each part, if a `safe` lies above it."""

    async def start(self) -> None:
        self._database = await Database.open(self._home.state / "verdicts.sqlite", store.MIGRATIONS)
        self.resources.callback(self._database.close)

    @handler
    async def _get_marks(self, request: GetMarks) -> tuple[Mark, ...]:
        root, scan, about = request.root, request.scan, request.about
        placed = await self._placed(root, scan.local if scan else await run_sync(_is_local, root), scan)

        def select() -> tuple[Mark, ...]:
            stored = placed.near(about) if about else placed.everywhere()
            marks = in_force(self._lapses.standing(stored, scan, afresh=about or ""))
            return tuple(marks if request.with_excluded else hiding_excluded(marks, scan))

        marks = await run_sync(select) if placed else ()
        while self._lapses.changed_roots:
            self._mesh.publish(MarksChanged(self._lapses.changed_roots.pop()))
        return marks

    @handler
    async def _set_marks(self, request: SetMarks) -> tuple[str | None, ...]:
        root, scan = request.root, request.scan
        placed = await self._placed(root, request.local, scan)
        replaced: list[StoredMark] = []
        accepted: list[StoredMark] = []

        def admit(mark: Mark) -> str | None:
            new = StoredMark(root, request.local, mark, time.time(), request.connection)
            if mark.author == "user":
                replaced.extend(placed.naming(mark.path))
            else:
                old = placed.row(new.key)
                users = (each for each in placed.near(mark.path) if each.mark.author == "user")
                near = hiding_excluded((each.mark for each in self._lapses.standing(users, scan)), scan)
                if conflict := conflict_with_user(mark, near) or conflict_with_agent(new, old):
                    return conflict
                if old and old.mark.verdict == "keep" and not new.shares_connection(old):
                    new = evolve(new, connection="")  # Repeating another's keep does not make it one's own.
            accepted.append(with_record(new, scan))
            return None

        refusals = await run_sync(lambda: tuple(map(admit, request.marks)))
        await self._write(root, replaced, accepted)
        return refusals

    @handler
    async def _clear_marks(self, request: ClearMarks) -> int:
        root = request.root
        if request.path is None:
            if count := await self._database.run(store.clear_root, root):
                for state in self._roots.values():
                    state.began = -math.inf
                self._mesh.publish(MarksChanged(root))
            return count
        placed = await self._placed(root, await run_sync(_is_local, root), None)
        cleared = await run_sync(placed.naming, request.path)
        await self._write(root, cleared, [])
        return len(cleared)

    @handler
    async def _prepare_removal(self, request: PrepareRemoval) -> None:
        def stamps() -> dict[str, Stamp]:
            skipped = skipped_paths(request.scan)
            return {path: stamp for path in request.paths if (stamp := stamp_of(path, skipped))}

        above = await self._database.run(store.safe_on, _folders_above(request.paths))
        self._leaving = await run_sync(stamps) if above else {}

    @handler
    async def _note_removal(self, request: NoteRemoval) -> None:
        root, item, leaving = request.root, request.path, self._leaving
        self._leaving = {}
        restamped = []
        for row in await self._database.run(store.safe_on, _folders_above([item])) if leaving else ():
            if stamp := row.stamp:
                for part in leaving.values():
                    stamp = stamp.without(part)
                restamped.append(evolve(row, stamp=stamp))
        near = (await self._placed(root, True, None)).near(item)
        inside = [
            each for each in near if each.mark.verdict != "keep" and contains_path(item, each.mark.path)
        ]
        await self._write(root, inside, restamped)

    async def _placed(self, root: str, local: bool, scan: Scan | None) -> PlacedMarks:
        """Returns the rows that matter to a root, after updating the keeps whose folders have moved."""
        state = self._roots.pop(root) if root in self._roots else _RootState(KeepFollower(root))
        self._roots[root] = state
        if len(self._roots) > _MOST_ROOTS:
            del self._roots[next(iter(self._roots))]
        scan = scan if scan and local and scan.tree.root == root else None
        is_shared = state.began > asked_at() and state.has_followed(scan)
        if is_shared or (state.serves(scan) and state.revision == await self._database.run(store.revision)):
            assert state.placed is not None
            return state.placed

        began = time.monotonic()
        rows, state.revision = await self._database.run(store.relevant_to, root, local)
        if local and rows and (updates := await run_sync(state.follower.updates, rows, scan)):
            rows += updates
            try:
                state.revision = await self._database.run(store.replace, [], updates)
            except StorageFailure as failure:
                log.warning("Where a kept folder went is not saved, so it will be sought again: %s", failure)
        state.placed = await run_sync(PlacedMarks, root, local, rows)
        if began >= state.expires:
            state.scans.clear()
        state.scans.update([scan.changed] if scan else [])
        state.began, state.expires = began, began + _REUSE * (time.monotonic() - began)
        return state.placed

    async def _write(self, root: str, old: Sequence[StoredMark], new: Sequence[StoredMark]) -> None:
        """Stores a change, and applies it to the placed marks of the root, which `_placed` has just read."""
        if not (old or new):
            return
        revision, state = await self._database.run(store.replace, old, new), self._roots[root]
        if state.placed is not None:
            await run_sync(state.placed.update, old, [each for each in new if each.root == root])
            state.revision = revision
        for other in self._roots.keys() - {root}:
            self._roots[other].began = -math.inf
        for each in (*old, *new):
            self._lapses.forget(each.key)
        for each_root in dict.fromkeys((root, *(each.root for each in (*old, *new)))):
            self._mesh.publish(MarksChanged(each_root))


def _is_local(root: str) -> bool:
    """Says whether a root names a folder of this machine, and not an export or an `ssh://` address."""
    return os.path.isabs(root) and not os.path.isfile(root)


def _folders_above(paths: Sequence[str]) -> list[str]:
    """Lists the folders above an item's parts, which all lie in one."""
    return list(lineage(os.path.dirname(paths[0])))
