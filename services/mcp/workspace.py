"""Asks an editor which folders it has open, through MCP's roots."""

import os
from contextlib import suppress
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from elbowroom.protocol.paths import path_of_url

_ANSWER_DEADLINE = 3.0
_KEY = "roots"


async def open_folders(
    context: ServerRequestContext[Any], call: types.CallToolRequestParams
) -> tuple[str, ...] | types.InputRequiredResult:
    """Returns the client's local folders or, from revision 2026-07-28, the result that asks for them."""
    session, answer = context.session, None
    if session.client_capabilities is None or session.client_capabilities.roots is None:
        return ()
    if session.protocol_version not in HANDSHAKE_PROTOCOL_VERSIONS:
        if call.input_responses is None:
            return types.InputRequiredResult(input_requests={_KEY: types.ListRootsRequest()})
        answer = call.input_responses.get(_KEY)
    elif session.can_send_request:
        with anyio.move_on_after(_ANSWER_DEADLINE), suppress(MCPError, ValueError):
            answer = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    if not isinstance(answer, types.ListRootsResult):
        return ()
    return await anyio.to_thread.run_sync(_local_folders, [str(root.uri) for root in answer.roots])


def _local_folders(addresses: list[str]) -> tuple[str, ...]:
    paths = (path for path in map(path_of_url, addresses) if os.path.isabs(path) and os.path.isdir(path))
    return tuple(dict.fromkeys(map(os.path.realpath, paths)))
