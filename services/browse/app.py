"""Shows the open panel in Textual's widgets, and passes it the keys and the mouse."""

import os
import subprocess
import time
from contextlib import suppress
from typing import Any

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult, SuspendNotSupported
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Input, Static

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import one_line
from elbowroom.protocol.wire import Hello
from elbowroom.services.browse.connection import Connection
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import BOLD, DIM, NOTICE, WARNING, Line
from elbowroom.services.browse.drawing.status import hint_line, status_line, title_line
from elbowroom.services.browse.panels.base import ListPanel, Panels, Prompt, TextPanel
from elbowroom.services.browse.panels.folder import FolderPanel
from elbowroom.services.browse.refresher import Job
from elbowroom.services.browse.session import Session
from elbowroom.services.browse.widgets import Picture, RowList
from elbowroom.services.storage.home import Home

# From this width, the treemap fits beside the list.
_SPLIT_FROM_WIDTH = 120

# The daemon refuses a longer reason.
_LONGEST_ANSWER = 500

_TEXTS = (
    "title",
    "heading",
    "empty",
    "text",
    "caption",
    "details",
    "question",
    "notice",
    "warning",
    "status",
    "hints",
)


class BrowseApp(App[None], inherit_bindings=False):
    """All panels share one set of widgets, since mounting a screen takes longer than a key may."""

    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None
    CSS = """
    * { background: ansi_default; color: ansi_default; scrollbar-size: 0 0; }
    Screen { overflow: hidden; }
    #title, #heading, #status, #hints { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    #empty, #text, #caption, #details, #question, #notice, #warning { padding: 0 1; }
    #caption, #question, #notice, #warning { max-height: 4; }
    #body, #page, RowList, Picture { height: 1fr; }
    #table, Picture { width: 1fr; }
    #page { scrollbar-size-vertical: 1; }
    RowList { overflow: hidden scroll; }
    Input, Input:focus { height: 1; border: none; padding: 0 3; }
    """

    def __init__(self, home: Home, root: str) -> None:
        super().__init__(ansi_color=True)
        hello = Hello("view", root=root, shows_map=True, variables=dict(os.environ))
        self._connection, self._root = Connection(home, hello), root

    def on_load(self) -> None:
        """Builds the parts that need the event loop, which is not running when the app is made."""
        self.session = Session(self, self._connection, self._root)
        self.panels = Panels(self.session)
        self._map = FolderPanel(self.panels)
        self.panels.stack.append(self._map)
        self._texts = {name: Static(id=name, markup=False) for name in _TEXTS}
        self._shown: dict[str, Line] = {}
        self._rows, self._treemap = RowList(), Picture()
        self._table = Vertical(self._texts["heading"], self._texts["empty"], self._rows, id="table")
        self._body = Horizontal(self._table, self._treemap, id="body")
        self._page = VerticalScroll(self._texts["text"], id="page", can_focus=False)
        self._input = Input(select_on_focus=False)
        self._input.cursor_blink = False
        self._prompt: Prompt | None = None
        self._arrangement = (False, False)

    def compose(self) -> ComposeResult:
        texts = self._texts
        yield from (
            texts["title"],
            self._body,
            self._page,
            texts["caption"],
            texts["details"],
            texts["question"],
        )
        yield from (self._input, texts["notice"], texts["warning"], texts["status"], texts["hints"])

    def on_mount(self) -> None:
        self.app_resume_signal.subscribe(self, lambda _: self.refresh())
        self.redraw()
        self.run_job(lambda: self.session.run(self.panels.refresh, self.panels.point_at))

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    async def on_event(self, event: events.Event) -> None:
        """Takes keys and pastes in place of the focused widget, so that those typed ahead stay in order."""
        if isinstance(event, events.Key):
            await self._press(event.key, event.character if event.is_printable else None)
        elif isinstance(event, events.Paste):
            self._type(one_line(event.text))
        else:
            await super().on_event(event)

    async def on_click(self, event: events.Click) -> None:
        panel, hit = self.panels.top, False
        if self._prompt or not isinstance(panel, ListPanel):
            return
        if self._rows.display and self._rows.region.contains_point(event.screen_offset):
            hit = panel.select(event.screen_y - self._rows.region.y + self._rows.scroll_offset.y)
        elif self._treemap.display and self._treemap.region.contains_point(event.screen_offset):
            hit = self._map.select_tile(*event.screen_offset - self._treemap.region.offset)
        if hit and event.chain == 2:
            await self._press("enter", None)
        self.redraw()

    async def _press(self, key: str, character: str | None) -> None:
        self.panels.page_length = max(1, self._rows.size.height, self._page.size.height)
        if key == "ctrl+c":
            self.leave()
        elif key == "ctrl+z":
            self.action_suspend_process()
        elif key == "ctrl+l":
            self.refresh()
        elif not self._prompt or key in ("enter", "escape"):
            await self.session.on_key(character, lambda: self.panels.press(key, character, self._input.value))
        elif character:
            self._type(character)
        elif (active := self.screen.active_bindings.get(key)) and active.node is self._input:
            await self.run_action(active.binding.action, self._input)

    def _type(self, text: str) -> None:
        if self._prompt:
            self._input.insert_text_at_cursor(text[: max(0, _LONGEST_ANSWER - len(self._input.value))])

    def redraw(self) -> None:
        session, panel, width = self.session, self.panels.top, self.size.width
        self._body.display, self._page.display = isinstance(panel, ListPanel), isinstance(panel, TextPanel)
        if isinstance(panel, ListPanel):
            self._draw_list(panel, width)
        elif isinstance(panel, TextPanel):
            self._write("text", panel.content(width - 3), may_resize=True)
            self._page.scroll_to(y=panel.take_scroll(self._page.scroll_y), animate=False, immediate=True)
        self._draw_prompt()
        self._write("title", title_line(panel.title(), panel.summary(), width))
        self._write("caption", panel.caption(), may_resize=True)
        self._write("details", panel.details())
        details = self._texts["details"]
        details.display = bool(panel.detail_lines) and not (session.notice or self._prompt)
        details.styles.height = panel.detail_lines
        self._write("notice", lines.paragraph(session.notice, NOTICE), may_resize=True)
        self._write("warning", lines.paragraph(session.warning, WARNING), may_resize=True)
        self._write("status", status_line(session.scan, session.batch, time.time()))
        self._write("hints", hint_line(self.panels.hints(), width))

    def _draw_list(self, panel: ListPanel[Any], width: int) -> None:
        only_chart = panel is self._map and self._map.only_chart
        split = panel is self._map and not only_chart and width >= _SPLIT_FROM_WIDTH
        if (only_chart, split) != self._arrangement:  # Inline styles apply faster than a class does.
            self._arrangement = (only_chart, split)
            self._table.styles.dock, self._table.styles.height = (
                ("bottom", 1) if only_chart else ("none", None)
            )
            self._treemap.styles.margin = (0, 0, 0, int(split))
        self._treemap.display, self._texts["heading"].display = only_chart or split, not only_chart
        heading, line_of = panel.layout((width - 1) // 2 if split else width)
        items = panel.items
        self._write("heading", heading)
        self._write("empty", [] if items else lines.paragraph(panel.empty, DIM), may_resize=True)
        self._rows.show(len(items), panel.at, lambda at: line_of(items[at]))
        if self._treemap.display:
            self._treemap.show(self._map.draw_chart)

    def _draw_prompt(self) -> None:
        prompt = self.panels.prompt
        self._input.display = prompt is not None
        self._write("question", lines.paragraph(prompt and prompt.question, BOLD), may_resize=True)
        if prompt is not self._prompt:
            self._prompt, self._input.value = prompt, prompt.text if prompt else ""
            self._input.cursor_position = len(self._input.value)
            self.screen.set_focus(self._input if prompt else None, scroll_visible=False)

    def _write(self, name: str, content: Line, may_resize: bool = False) -> None:
        """Updates a text if it has changed. One that may resize takes no room while it is empty."""
        if content != self._shown.get(name):
            self._shown[name] = content
            text = Text.assemble(*((part.text, part.style or "") for part in content))
            text.remove_suffix("\n")
            self._texts[name].update(text, layout=may_resize)
            if may_resize:
                self._texts[name].display = bool(content)

    def run_job(self, job: Job) -> None:
        async def run() -> None:
            await job()

        self.run_worker(run)  # type: ignore[arg-type]

    def run_shell(self, folder: str) -> None:
        failure = None
        with suppress(SuspendNotSupported), self.suspend():
            try:  # Textual does not take the terminal back after an exception.
                subprocess.run([os.environ.get("SHELL") or "/bin/sh"], cwd=folder)
            except OSError as error:
                failure = error
        if failure:
            raise Refusal(f"No shell started: {failure}")

    def leave(self) -> None:
        self.exit()
