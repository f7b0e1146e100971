"""Defines the list of earlier removals, from which the user restores items or deletes them for good."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.units import format_size, format_time
from elbowroom.protocol.views.removal import EMPTY_TRASH, HISTORY, RESTORE, TRASH_TOTAL, PastBatch, PastLine
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import BOLD, DIM, Line, span
from elbowroom.services.browse.panels.base import Key, ListPanel, Panels
from elbowroom.services.browse.panels.statements import TrashConfirmation
from elbowroom.services.browse.refresher import Refresher

_PAGE_LENGTH = 200
_EMPTY = "Nothing has been removed from here. What you move to the Trash can be restored from this list."


class _Entry(NamedTuple):
    batch: PastBatch
    line: PastLine


class HistoryPanel(ListPanel[_Entry]):
    """This panel lists what was removed from under the root, and what was spared, newest first."""

    yields_to_focus = False
    detail_lines = 3

    def __init__(self, panels: Panels) -> None:
        super().__init__(panels)
        self._limit, self._has_older, self._total = _PAGE_LENGTH, False, ""
        self._total_loader = Refresher(self.session.start, self._load_total)

    def title(self) -> str:
        return "History"

    def summary(self) -> str:
        return self._total

    def key_of(self, item: _Entry) -> Hashable:
        return item.batch.batch, item.line.path

    def bindings(self) -> list[Key]:
        return [
            Key("r", lambda: self._restore(ids=self._selected_ids()), "Put it back, after asking", "restore"),
            Key(
                "R",
                lambda: self._restore(batch=self._selected().batch.batch),
                "Put back its whole batch",
                "its batch",
            ),
            Key("D", lambda: self._empty(self._selected_ids()), "Delete it for good, after asking", "delete"),
            Key("E", partial(self._empty, None), "Delete all that was trashed from this root", "delete all"),
            *super().bindings(),
        ]

    def move(self, step: int) -> None:
        super().move(step)
        if self._has_older and self.at == len(self.items) - 1:
            self._limit = len(self.items) + _PAGE_LENGTH
            self.refresh()

    async def load(self) -> None:
        history = await self.session.ask(HISTORY(limit=self._limit, within=True))
        self.set_items([_Entry(batch, line) for batch in history.batches for line in batch.lines])
        self._has_older, self.empty = history.more, _EMPTY
        self._total_loader.request()

    async def _load_total(self) -> None:
        self._total = (await self.session.ask(TRASH_TOTAL())).text

    def layout(self, width: int) -> tuple[Line, Callable[[_Entry], Line]]:
        def draw(entry: _Entry) -> Line:
            batch, line = entry
            state = line.label if line.label != "trashed" else "in the Trash" if line.ids else "not in Trash"
            return [
                span(f" {format_time(batch.time)} {batch.batch:>5} ", DIM),
                span(f"{format_size(line.bytes):>9}  {state:<12} "),
                span(lines.keep_end(line.shown, width - 48), BOLD if line.ids else DIM),
            ]

        return [span(f" {'When':<16} {'Batch':>5} {'Size':>9}  {'State':<12} Path", DIM)], draw

    def details(self) -> Line:
        if not self.item:
            return []
        batch, line = self.item
        return lines.paragraphs(
            f"Batch {batch.batch}: {batch.headline}", f"{line.status} {' · '.join(line.remarks)}", style=DIM
        )

    def _selected(self) -> _Entry:
        if not self.item:
            raise Refusal("Nothing is listed.")
        return self.item

    def _selected_ids(self) -> tuple[int, ...]:
        if not (ids := self._selected().line.ids):
            raise Refusal("It is not in the Trash.")
        return ids

    def _restore(self, ids: tuple[int, ...] | None = None, batch: int | None = None) -> None:
        self.panels.open(TrashConfirmation(self.panels, "Restore", RESTORE(ids, True, batch), RESTORE))

    def _empty(self, ids: tuple[int, ...] | None) -> None:
        self.panels.open(
            TrashConfirmation(self.panels, "Delete for good", EMPTY_TRASH(ids, True), EMPTY_TRASH)
        )
