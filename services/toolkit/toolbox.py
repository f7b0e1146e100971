"""Runs the tools that are offered to one client."""

import logging
import time
from collections.abc import Sequence

from attrs import evolve, frozen

from elbowroom.protocol import fields
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.settings import GetSettings
from elbowroom.protocol.requester import current_requester, on_behalf_of
from elbowroom.protocol.text import clip, quoted
from elbowroom.services.toolkit.app import App
from elbowroom.services.toolkit.gate import for_model
from elbowroom.services.toolkit.tool import Call, Progress, Tool, ignore_progress

log = logging.getLogger(__name__)

_LONGEST_ERROR = 2000

# The fault itself is not given, since it may quote a name that the file hides from agents.
_BROKEN_SETTINGS = "config.toml has a fault, so its last good settings apply. `elbowroom health` names it."


@frozen
class ToolResult:
    """A result is a tool's reply, or the text of its error."""

    text: str
    is_error: bool = False


class Toolbox:
    """A toolbox holds one client's tools, and turns any failure of theirs into an answer."""

    def __init__(self, tools: Sequence[Tool], call: Call, app: App | None = None) -> None:
        self.toolsets = set(call.client.toolsets)
        if call.standalone_because is None and self.toolsets & {"disk", "tabs"}:
            self.toolsets.add("marks")
        self.tools = {tool.name: tool for tool in tools if tool.toolset in self.toolsets}
        self.app = app if app and app.data_tool.toolset in self.toolsets else None
        self.client = call.client
        self._call = call

    def beside_app(self, tools: Sequence[Tool]) -> "Toolbox":
        """Returns a toolbox of these tools for the same client, given that it shows the app."""
        return Toolbox(tools, evolve(self._call, beside_app=True))

    def describe_unknown(self, name: str) -> str:
        """Returns the error for a tool that is not on offer."""
        return for_model(f"Unknown tool {quoted(name)}. Tools: {', '.join(self.tools)}.")

    async def call(self, name: str, arguments: object, progress: Progress = ignore_progress) -> ToolResult:
        """Runs a tool. Its reply, its error and its progress messages all leave through the gate."""

        async def report(done: float, message: str) -> None:
            await progress(done, for_model(message))

        try:
            if name not in self.tools:
                raise Refusal(self.describe_unknown(name))
            tool = self.tools[name]
            parsed: object = fields.read(tool.arguments, arguments or {}, "argument")
            arrived = time.monotonic()
            notes = (_BROKEN_SETTINGS,) if (await self._call.mesh.ask(GetSettings())).problem else ()
            with on_behalf_of(current_requester()._replace(notes=notes, arrived=arrived)):
                return ToolResult(for_model(await tool.run(parsed, evolve(self._call, progress=report))))
        except Refusal as refusal:
            message = str(refusal)
        except Exception as error:
            log.exception("The %s tool failed", name)
            message = f"{name} failed inside Elbowroom ({error!r}). The daemon's log has the details."
        return ToolResult(clip(for_model(message), _LONGEST_ERROR), is_error=True)
