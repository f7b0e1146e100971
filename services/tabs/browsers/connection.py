"""The hub's end of the link to one browser. gateway.py describes how the link is made.

A request is `{"id", "method", "parameters"}`, and its reply `{"id", "result"}` or `{"id", "error"}`. The
extension's background.js lists the methods. Unasked, it sends `{"type": "changed"}` at most once a second,
and `{"type": "clip", "key"}` when the user presses Clip in its popup.
"""

import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, TypeVar

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from attrs import frozen

from elbowroom.protocol import fields
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages import Request
from elbowroom.protocol.text import clip, one_line
from elbowroom.protocol.wire import Json
from elbowroom.services.tabs.privacy.masking import without_addresses
from elbowroom.services.toolkit.tool import MAX_WAIT_SECONDS

# Changes only when an extension of the old version could give a wrong answer. New fields and new
# methods need no change: unknown fields are ignored, and an extension names the methods that it has.
PROTOCOL = 1

UPDATE_EXTENSION = "Run `elbowroom extension DIR` again, then reload the extension."

Result = TypeVar("Result")

Rejection = Literal["token", "version"]


@frozen
class Timeouts:
    """How long the hub waits for browsers, in seconds."""

    first_browser: float = MAX_WAIT_SECONDS
    """The wait for any browser to connect, when none has."""

    late_browsers: float = 3.0
    """The wait for other known browsers, from the hub's start. A running extension retries every 2 s."""

    answer: float = 10.0
    """The wait for any reply, on top of the time that a request gives the extension."""

    work: float = 12.0
    """The time for reading, closing, loading or reopening, before the reply says how far that has got."""


@frozen
class Browser:
    """A browser as its extension describes it.

    `profile` lasts as long as the installation, and `session` as long as the browser's tab ids. `reopens`
    holds the URL prefixes that it can reopen, and `methods` the requests that it understands.
    """

    product: str
    profile: str
    session: str
    reopens: tuple[str, ...]
    methods: tuple[str, ...]


@frozen
class Admit(Request[None]):
    """Hands the hub a browser that has proved the token.

    The link lasts until either end closes its streams.
    """

    to = "tabs"

    browser: Browser
    requests: MemoryObjectSendStream[Json]
    replies: MemoryObjectReceiveStream[Json]


@frozen
class NoteRejection(Request[None]):
    """Tells the hub that an extension was turned away, so that replies can say why."""

    to = "tabs"

    cause: Rejection


class BrowserFailure(Refusal):
    """One browser could not do as asked. The message starts with its name."""


class BrowserConnection:
    """Sends requests to one browser's extension, and matches the replies to them."""

    def __init__(self, name: str, admitted: Admit, timeouts: Timeouts) -> None:
        self.name = name
        self._timeouts = timeouts
        self.browser = admitted.browser
        self._requests = admitted.requests
        self._replies = admitted.replies
        self._numbers = itertools.count(1)
        self._pending: dict[int, MemoryObjectSendStream[Json]] = {}

    async def call(self, method: str, seconds: float = 0, /, **parameters: object) -> Json:
        """Returns the result of one request, or raises `BrowserFailure`.

        The extension gets `seconds` for work that waits on pages, plus `Timeouts.answer` to reply.
        """
        if method not in self.browser.methods:
            raise BrowserFailure(f"{self.name} has an extension too old to {method}. {UPDATE_EXTENSION}")
        number = next(self._numbers)
        request = {"id": number, "method": method, "parameters": {**parameters, "seconds": seconds}}
        limit = seconds + self._timeouts.answer
        self._pending[number], answer = anyio.create_memory_object_stream[Json](1)
        try:
            with answer, anyio.fail_after(limit):
                await self._requests.send(request)
                reply = await answer.receive()
        except TimeoutError:
            raise BrowserFailure(f"{self.name} did not answer within {limit:.0f} s") from None
        except (anyio.EndOfStream, anyio.BrokenResourceError, anyio.ClosedResourceError):
            raise BrowserFailure(f"{self.name} disconnected") from None
        finally:
            self._pending.pop(number).close()
        if not isinstance(result := reply.get("result"), dict):
            raise BrowserFailure(self.describe_error(reply.get("error", "no result")))
        return result

    async def ask(
        self, shape: type[Result], method: str, seconds: float = 0, /, **parameters: object
    ) -> Result:
        """Returns the result of one request as an instance of `shape`, or raises `BrowserFailure`."""
        result = await self.call(method, seconds, **parameters)
        try:
            return fields.read(shape, {name: result.get(name) for name in fields.fields_by_name(shape)})
        except Refusal:
            raise self.unreadable(method) from None

    def unreadable(self, method: str) -> BrowserFailure:
        """Returns the error for a result that is not what the protocol says."""
        return BrowserFailure(
            f"{self.name} sent an answer to {method} that cannot be read. {UPDATE_EXTENSION}"
        )

    def describe_error(self, error: object) -> str:
        """Returns an error of this browser's as a line that is fit for an agent."""
        return f"{self.name}: {clip(one_line(without_addresses(str(error))), 200)}"

    async def serve(self, on_change: Callable[[], None], on_clip: Callable[[int], None]) -> None:
        """Hands each reply to its caller until the browser disconnects, which wakes every waiting caller."""
        try:
            async for message in self._replies:
                match message:
                    case {"type": "changed"}:
                        on_change()
                    case {"type": "clip", "key": int(key)}:
                        on_clip(key)
                    case {"id": int(number)} if number in self._pending:
                        with suppress(anyio.WouldBlock):
                            self._pending[number].send_nowait(message)
        finally:
            self.close()

    def close(self) -> None:
        self._replies.close()
        for stream in (self._requests, *self._pending.values()):
            stream.close()
