"""The steps of a removal that depend on what kind of thing an item is. A batch knows only `Remover`."""

from typing import Protocol

from elbowroom.protocol.messages.duplicates import Survivor
from elbowroom.protocol.views.removal import Method
from elbowroom.services.reclaim.filesystem import removal
from elbowroom.services.reclaim.filesystem.space import FreeSpaceMeter
from elbowroom.services.reclaim.last_check import LastCheck
from elbowroom.services.reclaim.planning.plan import PlanItem
from elbowroom.services.reclaim.remnants import remnant_path
from elbowroom.services.reclaim.trash.items import Trashed, move_to_trash


class Remover(Protocol):
    """Checks and removes the items of one batch. Both methods raise `Refusal` or `OSError` to give up."""

    async def require_as_shown(self, item: PlanItem) -> tuple[Survivor, ...]:
        """Refuses an item that has changed since it was shown. Returns the copies that stay in its place."""

    def remove(self, item: PlanItem, method: Method, entry_id: int) -> Trashed | None:
        """Removes an item whose journal entry has begun. Returns its place in the Trash, if any. Blocking."""


class PathRemover:
    """The `Remover` of items that are one file or folder under the root."""

    def __init__(self, root: str, check: LastCheck, meter: FreeSpaceMeter) -> None:
        self._root, self._check, self._meter = root, check, meter

    async def require_as_shown(self, item: PlanItem) -> tuple[Survivor, ...]:
        await self._check.require_as_shown(item)
        return ()

    def remove(self, item: PlanItem, method: Method, entry_id: int) -> Trashed | None:
        self._meter.watch(item.path)
        if method == "trash":
            removal.check_identity(item.path, item.contents)
            return move_to_trash(self._root, item.path, item.contents.folder_size)
        removal.delete_as_shown(self._root, item.path, item.contents, remnant_path(item.path, entry_id))
        return None
