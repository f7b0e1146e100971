"""Routes messages between actors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

from elbowroom.protocol.errors import Unavailable
from elbowroom.protocol.messages import Event, Request
from elbowroom.services.runtime.mailbox import Mailbox

Reply = TypeVar("Reply")


class Mesh:
    """Actors reach one another through the mesh, by the type of a message and never by reference."""

    def __init__(self, when_absent: str = "That part of Elbowroom is not running.") -> None:
        self._when_absent = when_absent
        self._mailboxes: dict[str, Mailbox] = {}
        self._subscribers: dict[MemoryObjectSendStream[Event], tuple[type[Event], ...]] = {}

    def open_mailbox(self, name: str) -> Mailbox:
        return self._mailboxes.setdefault(name, Mailbox())

    def serves(self, kind: type[Request[object]]) -> bool:
        """Says whether this process has the actor for such a request. A standalone server has few."""
        return kind.to in self._mailboxes

    async def ask(self, request: Request[Reply]) -> Reply:
        """Returns the reply, or raises `Refusal` or `Unavailable`. A request's deadline limits the wait."""
        if request.to not in self._mailboxes:
            raise Unavailable(self._when_absent)
        with anyio.move_on_after(request.deadline):
            return cast(Reply, await self._mailboxes[request.to].ask(request))
        raise Unavailable(f"The {request.to} actor did not answer within {request.deadline:g} s. Try again.")

    def publish(self, event: Event) -> None:
        """Sends an event without waiting. A subscriber whose queue is full is cut off."""
        for subscriber, kinds in list(self._subscribers.items()):
            if isinstance(event, kinds):
                try:
                    subscriber.send_nowait(event)
                except anyio.WouldBlock:
                    del self._subscribers[subscriber]
                    subscriber.close()

    @contextmanager
    def subscribe(self, *kinds: type[Event], capacity: int) -> Iterator[MemoryObjectReceiveStream[Event]]:
        """Yields a stream of events of these kinds.

        The stream ends if its reader falls `capacity` events behind.
        """
        sender, receiver = anyio.create_memory_object_stream[Event](capacity)
        self._subscribers[sender] = kinds
        with sender, receiver:
            try:
                yield receiver
            finally:
                self._subscribers.pop(sender, None)
