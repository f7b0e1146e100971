"""`elbowroom mcp`: carries lines between an agent's stdio and whichever server is behind it.

It remembers just enough to outlive that server: which requests are unanswered, and the handshake.
A call is never sent twice, since it may have closed a tab before its answer was lost.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from elbowroom.protocol import wire
from elbowroom.services.client.link import Link

# When stdin closes, quick calls may still finish (as in a shell pipe), but a scan is not awaited.
DRAIN_SECONDS = 1.0

_REPLAY_ID = "elbowroom-replayed-initialize"
_LOST = "The Elbowroom daemon stopped during this call, which was not repeated. The next call reconnects."
_FROZEN = (
    "The Elbowroom daemon stopped answering during this call, which was not repeated and may still take "
    "effect. `elbowroom stop` ends that daemon. Until then, calls are served without it."
)


class Relay:
    """Forwards an agent's messages to the server, and reconnects if that server goes away.

    Before each tool call, `find_better` is given the link in use, and may return one to move to.
    """

    def __init__(
        self, connect: Callable[[], Link], find_better: Callable[[Link], Link | None], output: BinaryIO
    ) -> None:
        self._connect = connect
        self._find_better = find_better
        self._output = output
        self._link: Link | None = None
        self._release: str | None = None
        self._handshake: wire.Json | None = None
        self._unanswered: dict[int | str, Link] = {}
        self._changed = threading.Condition()

    def run(self, source: BinaryIO) -> None:
        """Relays until the agent closes `source`."""
        self._attach(self._connect())
        while line := source.readline(wire.MAX_LINE_BYTES + 1):
            if len(line) > wire.MAX_LINE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = source.readline(wire.MAX_LINE_BYTES)
                self._emit(wire.encode(wire.rpc_error(None, wire.INVALID_REQUEST, wire.LINE_TOO_LONG)))
            else:
                self._forward(line.rstrip(b"\r\n") + b"\n")
        with self._changed:
            self._changed.wait_for(lambda: not self._unanswered, DRAIN_SECONDS)

    def _forward(self, line: bytes) -> None:
        message = wire.decode(line) or {}
        request_id = wire.request_id(message) if "method" in message else None
        if message.get("method") in ("tools/call", "tools/list"):
            self._move_if_possible()
        while True:
            link = self._link or self._attach(self._connect())
            with self._changed:
                if link is not self._link:
                    continue
                self._remember(message, request_id, link)
            try:
                link.socket.sendall(line)
                return
            except OSError:
                # The line never arrived whole, so it is safe to send again unless already failed.
                with self._changed:
                    self._link = None
                    if request_id is not None and self._unanswered.pop(request_id, None) is None:
                        return

    def _remember(self, message: wire.Json, request_id: int | str | None, link: Link) -> None:
        if request_id is not None:
            self._unanswered[request_id] = link
        parameters = message.get("params")
        if message.get("method") == "initialize":
            self._handshake = message
        elif message.get("method") == "notifications/cancelled" and isinstance(parameters, dict):
            cancelled = wire.request_id({"id": parameters.get("requestId")})
            if cancelled is not None:
                self._unanswered.pop(cancelled, None)

    def _move_if_possible(self) -> None:
        if (old := self._link) and (new := self._find_better(old)):
            self._attach(new, other_tools=True)
            self._hang_up_if_done(old)

    def _hang_up_if_done(self, link: Link) -> None:
        """Ends a link that the relay has moved from, once it has answered all its requests."""
        with self._changed:
            if link is not self._link and link not in self._unanswered.values():
                link.hang_up()

    def _attach(self, link: Link, *, other_tools: bool = False) -> Link:
        other_tools |= self._release != link.welcome.get("release")
        self._release = link.welcome.get("release")
        self._link = link
        link.awaits_reply = lambda: bool(self._unanswered)
        threading.Thread(target=self._carry_replies, args=(link,), daemon=True).start()
        if self._handshake is not None:
            with self._changed, suppress(OSError):
                self._unanswered[_REPLAY_ID] = link
                link.send(self._handshake | {"id": _REPLAY_ID})
                self._changed.wait_for(lambda: _REPLAY_ID not in self._unanswered or self._link is not link)
                link.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
            if other_tools:
                self._emit(wire.encode({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}))
        return link

    def _carry_replies(self, link: Link) -> None:
        with suppress(OSError):
            for line in link.lines:
                if (message := wire.decode(line)) is not None:
                    self._deliver(None if "method" in message else wire.request_id(message), line)
                    self._hang_up_if_done(link)
        cause = _FROZEN if link.frozen else _LOST
        with self._changed:
            if self._link is link:
                self._link = None
            for request_id in [
                request_id for request_id, sent_on in self._unanswered.items() if sent_on is link
            ]:
                self._deliver(request_id, wire.encode(wire.rpc_error(request_id, wire.INTERNAL_ERROR, cause)))
            self._changed.notify_all()
        link.close()

    def _deliver(self, request_id: int | str | None, line: bytes) -> None:
        with self._changed:
            if request_id != _REPLAY_ID:
                self._emit(line)
            if request_id is not None:
                self._unanswered.pop(request_id, None)
            self._changed.notify_all()

    def _emit(self, line: bytes) -> None:
        with self._changed, suppress(BrokenPipeError):
            self._output.write(line)
            self._output.flush()
