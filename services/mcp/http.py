"""Serves MCP over Streamable HTTP, on a loopback port of its own."""

import hmac
import secrets
import socket
from collections.abc import Callable

from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from elbowroom.native.real_paths import real_home
from elbowroom.protocol import wire
from elbowroom.services.mcp.address import PATH
from elbowroom.services.mcp.apps import HOST_SESSION_PREFIX, declares_apps
from elbowroom.services.mcp.server import build_server
from elbowroom.services.serving.client_counter import ClientCounter
from elbowroom.services.serving.hosting import host
from elbowroom.services.serving.loopback import HOST
from elbowroom.services.toolkit.toolbox import Toolbox

_UNAUTHORISED = "Send the header `Authorization: Bearer TOKEN`. `elbowroom setup http` prints the token."


class HttpTransport:
    """Serves MCP over HTTP, to clients that send the bearer token."""

    def __init__(
        self,
        token: str,
        toolbox_for: Callable[[wire.Hello], Toolbox],
        client_counter: ClientCounter,
    ) -> None:
        self._token = token
        self._client_counter = client_counter
        names = [f"{name}:*" for name in (HOST, "localhost")]
        # Without sessions, a client loses nothing when the daemon restarts.
        self._transport = StreamableHTTPSessionManager(
            build_server(toolbox_for(wire.Hello("mcp", cwd=real_home()))),
            stateless=True,
            max_request_body_size=wire.MAX_LINE_BYTES,
            security_settings=TransportSecuritySettings(
                allowed_hosts=names, allowed_origins=[f"http://{name}" for name in names]
            ),
        )

    async def serve(self, listener: socket.socket) -> None:
        """Serves until it is cancelled."""
        async with self._transport.run():
            await host(Starlette(routes=[Route(PATH, self)]), listener)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        genuine = hmac.compare_digest(token.strip().encode(), self._token.encode())
        if scheme.lower() == "bearer" and genuine:
            with self._client_counter.counting():
                await self._transport.handle_request(scope, *_naming_hosts(receive, send))
        else:
            error = wire.rpc_error(None, wire.INVALID_REQUEST, _UNAUTHORISED)
            await JSONResponse(error, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)


def _naming_hosts(receive: Receive, send: Send) -> tuple[Receive, Send]:
    """Wraps one exchange, so that a handshake which declares MCP Apps gets a host's session id."""
    body = bytearray()

    async def receive_and_keep() -> Message:
        message = await receive()
        body.extend(message.get("body", b""))
        return message

    async def send_with_session(message: Message) -> None:
        if message["type"] == "http.response.start" and b'"initialize"' in body:
            request = wire.decode(bytes(body)) or {}
            if request.get("method") == "initialize" and declares_apps(request.get("params")):
                session = HOST_SESSION_PREFIX + secrets.token_hex(16)
                MutableHeaders(scope=message)[MCP_SESSION_ID_HEADER] = session
        await send(message)

    return receive_and_keep, send_with_session
