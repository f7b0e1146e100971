"""Serves a view client, on the WebSocket or the Unix socket: answers its requests and pushes events."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Any, Protocol

import anyio
from attrs import frozen

from elbowroom.protocol import fields, wire
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages import Event, ViewEvent
from elbowroom.protocol.text import quoted
from elbowroom.protocol.wire import Hello, Json
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import ViewRequest
from elbowroom.services.views.pages import PageCounter

log = logging.getLogger(__name__)

# A client this far behind has stalled. It is dropped, and asks afresh when it comes back.
EVENT_BACKLOG = 256

# Past this, a client's next request waits unread.
_REQUESTS_AT_ONCE = 16


class ViewConnection(Protocol):
    """A connection carries messages both ways. It yields None for one that was too long."""

    async def send(self, message: Json) -> None: ...

    def __aiter__(self) -> AsyncIterator[bytes | None]: ...


@frozen
class _Envelope:
    """An envelope names a request, and the root that it is about."""

    request: str
    root: str | None = None


async def _push(events: AsyncIterator[Event], connection: ViewConnection) -> None:
    """Sends events until the client falls too far behind, which is noticed even while a send is stuck."""
    queue, unsent = anyio.create_memory_object_stream[Json](EVENT_BACKLOG)

    async def send_all() -> None:
        async for message in unsent:
            await connection.send(message)

    with queue, unsent:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(send_all)
            with suppress(anyio.WouldBlock):
                async for event in events:
                    assert isinstance(event, ViewEvent)
                    queue.send_nowait({"event": event.name, **fields.write(event)})
            tasks.cancel_scope.cancel()


class Views:
    """Serves the view requests to each client that connects."""

    def __init__(self, mesh: Mesh, requests: Sequence[ViewRequest[Any]]) -> None:
        self.mesh = mesh
        self.page_counter = PageCounter()
        self._requests = {request.view.name: request for request in requests}

    async def serve(self, connection: ViewConnection, client: Hello) -> None:
        with (
            self.page_counter.counting(client),
            self.mesh.subscribe(ViewEvent, capacity=EVENT_BACKLOG) as events,
        ):
            async with anyio.create_task_group() as tasks:

                async def push_events() -> None:
                    await _push(events, connection)
                    tasks.cancel_scope.cancel()

                tasks.start_soon(push_events)
                await self._answer_all(connection, client)
                tasks.cancel_scope.cancel()

    async def _answer_all(self, connection: ViewConnection, client: Hello) -> None:
        """Returns once all that was asked is answered: closing a page does not cut a removal short."""
        room = anyio.Semaphore(_REQUESTS_AT_ONCE)

        async def answer(line: bytes | None) -> None:
            await connection.send(await self._reply(line, connection, client))
            room.release()

        async with anyio.create_task_group() as tasks:
            async for line in connection:
                await room.acquire()
                tasks.start_soon(answer, line)

    async def _reply(self, line: bytes | None, connection: ViewConnection, client: Hello) -> Json:
        message = wire.decode(line or b"")
        if message is None:
            example = 'Expected a JSON object, like {"id": 1, "request": "screen"}.'
            return {"id": None, "error": wire.LINE_TOO_LONG if line is None else example}
        asker = wire.request_id(message)
        message.pop("id", None)
        arguments = message.pop("arguments", None) or {}

        async def progress(done: float, sentence: str) -> None:
            await connection.send({"id": asker, "progress": sentence})

        try:
            envelope = fields.read(_Envelope, message)
            if (request := self._requests.get(envelope.request)) is None:
                known = ", ".join(self._requests)
                raise Refusal(f"Unknown request {quoted(envelope.request)}. Requests: {known}.")
            call = Call(self.mesh, client._replace(root=envelope.root or client.root), progress)
            result = await request.answer(arguments, call)
        except Refusal as refusal:
            return {"id": asker, "error": str(refusal)}
        except Exception as error:
            log.exception("A view request failed")
            return {"id": asker, "error": f"Elbowroom failed ({error!r}). The daemon's log has the details."}
        return {"id": asker, "result": result}
