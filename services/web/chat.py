"""Declares the map that a chat window shows: the page's own modules in one document, and its data."""

import hashlib
from typing import Any

from attrs import frozen

from elbowroom.native.real_paths import real_home
from elbowroom.protocol import wire
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.fields import argument
from elbowroom.protocol.messages.verdicts import GetMarks
from elbowroom.protocol.text import quoted
from elbowroom.protocol.views import Nothing
from elbowroom.protocol.views.marks import MARKS, NO_MARKS, Marks
from elbowroom.protocol.views.screen import VERSIONS, Versions
from elbowroom.services.disk.tools import overview
from elbowroom.services.disk.views.requests import chart, describe, find_folder, scan
from elbowroom.services.runtime.compute import compute
from elbowroom.services.toolkit.app import App
from elbowroom.services.toolkit.scans import root_of
from elbowroom.services.toolkit.tool import Call, tool
from elbowroom.services.toolkit.view import ViewRequest, answers
from elbowroom.services.verdicts import views as verdict_views
from elbowroom.services.verdicts.tools import focus
from elbowroom.services.web.assets import self_contained


@answers(MARKS)
async def marks(arguments: Nothing, call: Call) -> Marks:
    """Answers as the page's request does, even on a standalone server, which keeps no marks."""
    if call.mesh.serves(GetMarks):
        return await verdict_views.marks.run(arguments, call)
    return NO_MARKS


@answers(VERSIONS)
async def versions(arguments: Nothing, call: Call) -> Versions:
    return Versions(await root_of(call), real_home(), await _digest(scan, call), await _digest(marks, call))


async def _digest(request: ViewRequest[Any], call: Call) -> str:
    try:
        reply = await request.answer({}, call)
    except Refusal as refusal:
        reply = {"error": str(refusal)}
    reply.pop("state", None)  # It gives the scan's age, which changes though the tree does not.
    return await compute(lambda: hashlib.sha256(wire.encode(reply)).hexdigest()[:16])


# A host cannot prove that a person clicked, so only requests that change nothing belong here.
_REQUESTS = {request.view.name: request for request in (versions, scan, chart, find_folder, describe, marks)}


@frozen
class MapDataArguments:
    """These arguments have no root: the map shows the one that the client's tools are about."""

    request: str = argument()
    arguments: str = argument("A JSON object, as text.", "{}")


@tool("disk")
async def map_data(arguments: MapDataArguments, call: Call) -> str:
    """Feeds the map in the chat. Not for a model."""
    if (request := _REQUESTS.get(arguments.request)) is None:
        known = ", ".join(_REQUESTS)
        raise Refusal(
            f"The map in the chat only reads, and has no {quoted(arguments.request)}. Requests: {known}."
        )
    # JSON goes both ways as text, since MCP cannot carry the surrogates of a name that is not UTF-8.
    if (values := wire.decode(arguments.arguments)) is None:
        raise Refusal('arguments: expected a JSON object, like {"path": "src"}.')
    reply = await request.answer(values, call)
    return await compute(lambda: wire.encode(reply).decode())


CHAT_MAP = App(
    uri="ui://elbowroom/map.html",
    title="Disk map",
    instructions=(
        "The user sees the disk map, with your verdicts, beside the replies of overview and focus. "
        "After annotating, call focus once to show it again."
    ),
    shown_beside=(overview, focus),
    document=lambda: self_contained("chat/index.html"),
    data_tool=map_data,
)
