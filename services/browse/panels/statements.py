"""Defines the panels that show the daemon's confirmations and reports."""

import textwrap
from collections.abc import Callable
from functools import partial

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import counted
from elbowroom.protocol.views import Question
from elbowroom.protocol.views import removal as views
from elbowroom.protocol.views.marks import SET_MARK
from elbowroom.services.browse.connection import Disconnected, exactly
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import BOLD, CAUTION, WARNING, Line, span
from elbowroom.services.browse.model.picks import CHANGED, Picks
from elbowroom.services.browse.panels.base import Key, Panels, TextPanel

_LOST = "The connection was lost before the report came. u lists whatever was touched."
_REASON = "Marked for removal in the terminal."

# The width of a size, with the spaces after it.
_INDENT = " " * 12


class _StatementPanel(TextPanel):
    """Until there is a statement, this panel says what is being waited for, or why none will come."""

    yields_to_focus = False

    def __init__(self, panels: Panels, title: str) -> None:
        super().__init__(panels)
        self._title = title
        self.statement: views.Statement | None = None
        self.waiting = "Checking…"

    def title(self) -> str:
        return self._title

    def show_progress(self, sentence: str) -> None:
        self.waiting = sentence
        self.session.terminal.redraw()

    def content(self, width: int) -> Line:
        if not (statement := self.statement):
            return lines.paragraph(self.waiting)
        content = [*lines.paragraph(statement.headline, BOLD), *lines.paragraphs(*statement.notes, "")]
        for line in statement.lines:
            content += [
                span(f"{line.label:>10}  ", WARNING if line.stays else lines.PLAIN),
                *lines.paragraph(line.shown, BOLD),
            ]
            for remark in line.remarks:
                content += lines.paragraphs(
                    *(_INDENT + part for part in textwrap.wrap(remark, max(20, width - len(_INDENT)))),
                    style=CAUTION,
                )
        return content


class Report(_StatementPanel):
    """This panel follows a request that changes the disk. Closing it does not stop that."""

    async def follow(self, question: Question[views.Removed | views.TrashResult]) -> None:
        self.session.follows_own_batch = True
        try:
            self.statement = (await self.session.ask(question, self.show_progress)).statement
        except Refusal as refusal:
            self.waiting = _LOST if isinstance(refusal, Disconnected) else str(refusal)
        self.session.follows_own_batch = False
        if self not in self.panels.stack:
            self.session.notice = self.statement.headline if self.statement else self.waiting

    def bindings(self) -> list[Key]:
        history = Key("u", self._open_history, "Restore, or empty the Trash", "history")
        return [Key("enter", self.close, "Go back"), history, *super().bindings()]

    async def _open_history(self) -> None:
        self.close()
        await self.panels.press("u", "u", "")


class _Confirmation(_StatementPanel):
    """`y` does nothing until the statement is shown, so that a key typed ahead agrees to nothing."""

    request: Question[views.Removed | views.TrashResult] | None = None
    """This does just what the statement says."""

    def bindings(self) -> list[Key]:
        action = self.statement and self.statement.action
        agree = [Key("y", self.agree, action, action[0].lower() + action[1:])] if action else []
        return [*agree, Key("n", self.close, "Change nothing", "cancel"), *super().bindings()]

    def agree(self) -> None:
        assert self.request
        report = Report(self.panels, self.title())
        self.panels.open(report, in_place_of=self)
        self.session.start(partial(report.follow, self.request))


class RemovalConfirmation(_Confirmation):
    """Asks before a removal. Picks can only shrink once shown, so the answer covers all that remain."""

    def __init__(
        self, panels: Panels, method: views.Method, picks: Picks | None = None, paths: tuple[str, ...] = ()
    ) -> None:
        """Asks about `picks` from the cleanup list, or about `paths` that were chosen on the map."""
        super().__init__(panels, "Move to the Trash" if method == "trash" else "Delete permanently")
        self._method, self._picks, self._paths = method, picks, paths
        self._unlisted: list[str] = []
        self._caveats = ""

    def bindings(self) -> list[Key]:
        marking = Key("S", self._mark_safe, "Mark it safe, and ask again", "mark safe")
        return [*([marking] if self._unlisted and self._method == "trash" else []), *super().bindings()]

    def caption(self) -> Line:
        return lines.paragraph(self._caveats, CAUTION)

    async def load(self) -> None:
        ask, picks = self.session.ask, self._picks or Picks()
        try:
            review = await ask(views.RECLAIMABLE(duplicates=True, picked=picks.states), self.show_progress)
            if self._picks is None:
                picks.add(item for item in review.items if item.path in self._paths)
                self._picks = picks
            picks.drop_changed(review)
            offered = {item.path for item in review.items if not item.obstacle}
            others = (path for path in self._paths if path not in offered and path not in picks.dropped)
            paths = tuple(picks.items)
            selection = await ask(
                views.SELECTION(plan=review.plan, paths=(*paths, *others), method=self._method)
            )
        except Refusal as refusal:
            self.statement, self.waiting = None, str(refusal)
            return
        assert selection.statement
        dropped = (
            views.Line(item.path, item.shown, "stays", (f"It {CHANGED}.",), True)
            for item in picks.dropped.values()
        )
        selection.statement.lines[:0] = dropped
        self.statement, self._unlisted = selection.statement, selection.unlisted
        self.request = views.RECLAIM(plan=review.plan, paths=paths, method=self._method)
        self._caveats = " ".join(filter(None, (review.outdated, *review.notes)))

    def agree(self) -> None:
        if self._picks:
            self._picks.clear()
        super().agree()

    async def _mark_safe(self) -> None:
        unlisted = self._unlisted
        for path in unlisted:
            await self.session.ask(SET_MARK(exactly(path), "safe", _REASON))
        self.panels.open(RemovalConfirmation(self.panels, self._method, paths=self._paths), in_place_of=self)
        self.session.notice = f"Marked {counted(len(unlisted), 'item')} safe. That stays if you cancel."


class TrashConfirmation(_Confirmation):
    """This panel shows a dry run of `restore` or `empty_trash`, and then acts on just what it showed."""

    def __init__(
        self,
        panels: Panels,
        title: str,
        dry_run: Question[views.TrashResult],
        act: Callable[[tuple[int, ...]], Question[views.TrashResult]],
    ) -> None:
        super().__init__(panels, title)
        self._dry_run, self._act = dry_run, act

    async def load(self) -> None:
        if self.statement is None:  # The list must not grow while the user reads it.
            try:
                preview = await self.session.ask(self._dry_run, self.show_progress)
                self.statement, self.request = preview.statement, self._act(preview.done_ids)
            except Refusal as refusal:
                self.waiting = str(refusal)
