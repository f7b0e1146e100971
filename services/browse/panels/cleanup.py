"""Defines the lists of what can go and of duplicates, where the user picks what to remove."""

from collections.abc import Callable, Hashable
from functools import partial

from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import counted
from elbowroom.protocol.units import format_size
from elbowroom.protocol.views.disk import RESCAN
from elbowroom.protocol.views.removal import (
    FIND_DUPLICATES,
    RECLAIMABLE,
    SELECTION,
    STOP_DUPLICATES,
    Method,
    Offer,
    Review,
)
from elbowroom.services.browse.connection import Disconnected
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import BOLD, CAUTION, DIM, WARNING, Line, span
from elbowroom.services.browse.model.picks import CHANGED, Picks
from elbowroom.services.browse.panels.base import FactsPanel, Key, ListPanel, Panels
from elbowroom.services.browse.panels.history import HistoryPanel
from elbowroom.services.browse.panels.statements import RemovalConfirmation
from elbowroom.services.browse.refresher import Refresher


class CleanupPanel(ListPanel[Offer]):
    """Starred items come first, then those that need thought, then those that cannot be picked."""

    yields_to_focus = False
    detail_lines = 4
    _heading = "* is safe, and regenerates; - is not offered"
    _nothing = "Nothing to remove here. Known caches, build output and whatever is marked safe are listed."

    def __init__(self, panels: Panels) -> None:
        super().__init__(panels)
        self._review: Review | None = None
        self._picks = Picks()
        self._amount = ""
        self._staying: list[str] = []
        self._total_loader = Refresher(self.session.start, self._load_total)

    def title(self) -> str:
        return "Clean up"

    def summary(self) -> str:
        count = len(self._picks.items)
        return f"{self._amount or counted(count, 'item')} picked" if count else "Nothing picked"

    def key_of(self, item: Offer) -> Hashable:
        return item.path, item.what

    def bindings(self) -> list[Key]:
        session, panels = self.session, self.panels
        return [
            Key("space", self._toggle, "Pick, or drop the pick", "pick"),
            Key("a", self._pick_starred, "Pick all that is starred: safe, and regenerates", "all starred"),
            Key("A", self._picks.clear, "Drop all picks"),
            Key("d", partial(self._remove, "trash"), "Move the picks to the Trash, after asking", "trash"),
            Key("D", partial(self._remove, "delete"), "Delete picks that regenerate, after asking", "delete"),
            Key("i", self._describe, "Show all the reasons, and what could not be checked", "why"),
            Key("enter right l", self._show_on_map, "Show it on the map"),
            Key("u", lambda: panels.open(HistoryPanel(panels)), "Restore, or empty the Trash", "history"),
            Key("r", lambda: session.start(lambda: session.ask(RESCAN())), "Scan everything again"),
            *super().bindings(),
        ]

    def listed(self, review: Review) -> list[Offer]:
        own = (item for item in review.items if not item.only_copy)
        ranked = sorted(own, key=lambda item: (bool(item.obstacle), not item.recommended))
        return [*ranked, *(item.as_offer() for item in review.managed)]

    async def load(self) -> None:
        try:
            review = await self.session.ask(
                RECLAIMABLE(duplicates=True, picked=self._picks.states), self._show_wait
            )
        except Disconnected:
            raise
        except Refusal as refusal:
            self._review, self.empty = None, str(refusal)
            self.set_items([])
            return
        self._review, self.empty = review, self._nothing
        self.set_items(self.listed(review))
        if self._picks.drop_changed(review):
            self._amount = ""
        self._total_loader.request()

    def layout(self, width: int) -> tuple[Line, Callable[[Offer], Line]]:
        picks = self._picks

        def draw(item: Offer) -> Line:
            box = " - " if item.obstacle else "[x]" if item.path in picks.items else "[ ]"
            stays = item.path in picks.items and item.path in self._staying
            alert = CHANGED if item.path in picks.dropped else "stays, as the last copy" if stays else None
            return [
                span(f" {box} {format_size(item.freed):>9}"),
                span(" * " if item.recommended else "   ", lines.VERDICT_STYLES["safe"]),
                span(lines.keep_end(item.shown, width - 20), DIM if item.obstacle else BOLD),
                span(f"  {alert or item.what or ''}", WARNING if alert else DIM),
            ]

        return [span(f"         Frees  {self._heading}", DIM)], draw

    def caption(self) -> Line:
        review, dropped = self._review, len(self._picks.dropped)
        return [
            *lines.paragraph(
                f"{counted(dropped, 'item')} changed, and lost the tick." if dropped else "", WARNING
            ),
            *lines.paragraph(
                f"{review.outdated} r scans again." if review and review.outdated else "", WARNING
            ),
            *lines.paragraph(" ".join(review.notes) if review else "", CAUTION),
        ]

    def details(self) -> Line:
        """Gives what speaks against removing the selected item, and then what speaks for it."""
        if not (item := self.item):
            return []
        if item.obstacle:
            return lines.paragraph(f"Not offered: {item.obstacle}", CAUTION)
        cautions = " ".join(f"Caution: {caution}" for caution in item.cautions)
        # A reason can end in a command, which has no full stop to part it from the next.
        return [*lines.paragraph(cautions, CAUTION), *lines.paragraph(" · ".join(item.reasons))]

    def _show_wait(self, sentence: str) -> None:
        if self._review is None:
            self.empty = sentence
            self.session.terminal.redraw()

    def _toggle(self) -> None:
        if item := self.item:
            if item.obstacle:
                raise Refusal(f"Not offered: {item.obstacle}")
            if not self._picks.items.pop(item.path, None):
                self._picks.add([item])
            self._update_total()
            self.move(1)

    def _pick_starred(self) -> None:
        self._picks.clear()
        self._picks.add(item for item in self.items if item.recommended)
        self._update_total()

    def _update_total(self) -> None:
        self._amount, self._staying = "", []
        self._total_loader.request()

    async def _load_total(self) -> None:
        if self._review and (paths := tuple(self._picks.items)):
            selection = await self.session.ask(SELECTION(plan=self._review.plan, paths=paths))
            if paths == tuple(self._picks.items):
                self._amount, self._staying = selection.amount, selection.staying

    def _remove(self, method: Method) -> None:
        if not self._picks.items:
            raise Refusal("Nothing is picked. Space picks an item.")
        self.panels.open(RemovalConfirmation(self.panels, method, self._picks))

    def _describe(self) -> None:
        about = lines.paragraphs(self.item.shown, self.item.what or "", style=BOLD) if self.item else []
        self.panels.open(FactsPanel(self.panels, "Reasons", [*about, *self.details(), *self.caption()]))

    async def _show_on_map(self) -> None:
        if self.item:
            await self.panels.reveal(self.item.path)


class DuplicatesPanel(CleanupPanel):
    """This panel lists the copies that searches have found, set by set."""

    _heading = "Pick the copies that can go. One of each set always stays."
    _nothing = "No duplicates are known. f finds identical files and folders, which reads your files."
    _progress = _omissions = ""

    def title(self) -> str:
        return "Duplicates"

    def bindings(self) -> list[Key]:
        session = self.session
        keys = [key for key in super().bindings() if key.names not in ("a", "D")]
        if self._progress:
            return [
                Key(
                    "X",
                    lambda: session.start(lambda: session.ask(STOP_DUPLICATES())),
                    "Stop the search",
                    "stop",
                ),
                *keys,
            ]
        return [Key("f", lambda: session.start(self._search), "Search for duplicates", "find"), *keys]

    def listed(self, review: Review) -> list[Offer]:
        sets = review.duplicates.sets if review.duplicates else []
        numbers = {copy.path: number for number, found in enumerate(sets, 1) for copy in found.copies}
        return [evolve(item, what=f"set {numbers[item.path]}: {item.what}") for item in review.copies()]

    def key_of(self, item: Offer) -> Hashable:
        return item.path

    def caption(self) -> Line:
        copies = self._review and self._review.duplicates
        found = " ".join([copies.summary, self._omissions, *copies.notes]).strip() if copies else ""
        return [*lines.paragraph(self._progress or found, lines.GAUGE), *super().caption()]

    async def _search(self) -> None:
        def show(sentence: str) -> None:
            self._progress = sentence
            self.session.terminal.redraw()

        show("Searching…")
        try:
            found = await self.session.ask(FIND_DUPLICATES(), show)
        finally:
            self._progress = ""
        self._omissions = " ".join([*([] if found.sets else ["No duplicates found."]), *found.notes])
        self.refresh()
