"""The routes on which an extension finds the hub, proves the token, and is handed over to it.

The extension asks `GET /extension`, then opens the WebSocket `/extension/link`. Each frame is a JSON object:
the hub's `challenge`, the extension's `hello` with its proof, the hub's `welcome` with its own or `refused`,
and last the extension's `browser`. pairing.py defines a proof.
"""

import hmac
import secrets
from contextlib import suppress

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream
from attrs import evolve, frozen
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from elbowroom.protocol import fields, wire
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.transport import Endpoint
from elbowroom.protocol.text import valid_utf8
from elbowroom.protocol.wire import Json
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.tabs.browsers.connection import PROTOCOL, Admit, Browser, NoteRejection, Rejection
from elbowroom.services.tabs.browsers.pairing import EXTENSION_ORIGINS, pairing_token, prove

_HANDSHAKE_SECONDS = 10.0

# The extension of release 0.1.0, which lacks this method, can report a hidden page's title as another's.
_SINCE_SECOND_RELEASE = "unsuspend"

_LINK_ENDED = (WebSocketDisconnect, anyio.BrokenResourceError, anyio.ClosedResourceError)


def extension_routes(mesh: Mesh, endpoint: Endpoint) -> list[BaseRoute]:
    """Returns the HTTP route that an extension probes, and the WebSocket route that it then connects to."""
    gateway = _ExtensionGateway(mesh, endpoint.port, pairing_token(endpoint.token))
    return [Route("/extension", _identify), WebSocketRoute("/extension/link", gateway.serve)]


async def _identify(request: Request) -> JSONResponse:
    # The extension must read this even where the user has withheld its access to sites.
    origin = request.headers.get("origin", "")
    headers = {"Access-Control-Allow-Origin": origin} if origin.startswith(EXTENSION_ORIGINS) else {}
    return JSONResponse({"service": "elbowroom"}, headers=headers)


@frozen
class _ExtensionGateway:
    """Authenticates each extension's WebSocket, then relays messages between it and the hub."""

    mesh: Mesh
    port: int
    token: str

    async def serve(self, socket: WebSocket) -> None:
        if not socket.headers.get("origin", "").startswith(EXTENSION_ORIGINS):
            await socket.close()
            return
        await socket.accept()
        with suppress(Refusal, TimeoutError, WebSocketDisconnect):
            with anyio.fail_after(_HANDSHAKE_SECONDS):
                browser = await self._handshake(socket)
            await self._relay(socket, browser)

    async def _handshake(self, socket: WebSocket) -> Browser:
        """Exchanges proofs of the pairing token, and returns the browser's description of itself."""
        nonce = secrets.token_hex(16)
        await _send(socket, {"type": "challenge", "protocol": PROTOCOL, "nonce": nonce})
        hello = await _receive(socket)
        if hello.get("protocol") != PROTOCOL:
            raise await self._rejection(socket, "version")
        expected = prove(self.token, "extension", self.port, nonce)
        if not hmac.compare_digest(str(hello.get("proof")).encode(errors="replace"), expected.encode()):
            raise await self._rejection(socket, "token")
        proof = prove(self.token, "hub", self.port, valid_utf8(str(hello.get("nonce"))))
        await _send(socket, {"type": "welcome", "proof": proof})
        about = await _receive(socket)
        try:
            browser = fields.read(Browser, {name: about.get(name) for name in fields.fields_by_name(Browser)})
        except Refusal:
            raise await self._rejection(socket, "version") from None
        if _SINCE_SECOND_RELEASE not in browser.methods:
            raise await self._rejection(socket, "version")
        return evolve(
            browser,
            product=valid_utf8(browser.product),
            profile=valid_utf8(browser.profile),
            session=valid_utf8(browser.session),
        )

    async def _rejection(self, socket: WebSocket, cause: Rejection) -> Refusal:
        """Tells the hub and the extension why the handshake failed, and returns the error to raise."""
        await self.mesh.ask(NoteRejection(cause))
        await _send(socket, {"type": "refused", "cause": cause})
        return Refusal(cause)

    async def _relay(self, socket: WebSocket, browser: Browser) -> None:
        requests, outgoing = anyio.create_memory_object_stream[Json](0)
        incoming, replies = anyio.create_memory_object_stream[Json](0)
        with outgoing, incoming:
            await self.mesh.ask(Admit(browser, requests, replies))
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(_forward, outgoing, socket, tasks.cancel_scope)
                with suppress(*_LINK_ENDED):
                    while True:
                        await incoming.send(await _receive(socket))
                tasks.cancel_scope.cancel()


async def _forward(
    requests: MemoryObjectReceiveStream[Json], socket: WebSocket, link: anyio.CancelScope
) -> None:
    with suppress(*_LINK_ENDED):
        async for request in requests:
            await _send(socket, request)
    link.cancel()


async def _send(socket: WebSocket, message: Json) -> None:
    await socket.send_text(wire.encode(message).decode())


async def _receive(socket: WebSocket) -> Json:
    event = await socket.receive()
    if event["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return wire.decode(event.get("text") or "") or {}
