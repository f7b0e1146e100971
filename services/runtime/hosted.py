"""Runs an actor in a process of its own, which starts at the first request and ends when idle.

Its work then takes nothing from the daemon's interpreter lock, and its memory goes back to the system.
"""

import logging
import os
import pickle
import socket
import struct
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar, cast

import anyio
from anyio.abc import UNIXSocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from elbowroom.protocol.errors import Refusal, Unavailable
from elbowroom.protocol.messages import Request
from elbowroom.protocol.requester import Requester, current_requester, on_behalf_of
from elbowroom.protocol.wire import Json
from elbowroom.services.runtime.actor import Actor
from elbowroom.services.runtime.condition import Condition
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.runtime.supervisor import Child, Supervisor

log = logging.getLogger(__name__)

Reply = TypeVar("Reply")

# A process that is sent this many pings, a second apart, and uses no CPU meanwhile is suspended.
FROZEN_AFTER_PINGS = 4

_LENGTH = struct.Struct("<Q")
_CLOSED = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError)


class ProcessEnded(Unavailable):
    """The process of a hosted actor ended before it answered, or could not start."""


class _Pipe:
    """Carries pickled values both ways over a socket. Sending to a peer that has gone does nothing."""

    def __init__(self, stream: UNIXSocketStream) -> None:
        self._stream = stream
        self._sending = anyio.Lock(fast_acquire=True)

    async def send(self, value: object) -> None:
        """Sends one value. Cancelling this can leave half a frame, so do that only to close the pipe."""
        payload = pickle.dumps(value)
        async with self._sending:
            with suppress(*_CLOSED):
                await self._stream.send(_LENGTH.pack(len(payload)) + payload)

    async def __aiter__(self) -> AsyncIterator[Any]:
        buffered = BufferedByteReceiveStream(self._stream)
        with suppress(*_CLOSED):
            while True:
                (length,) = _LENGTH.unpack(await buffered.receive_exactly(_LENGTH.size))
                yield pickle.loads(await buffered.receive_exactly(length))


class _Host:
    """One life of the process, and the requests that wait for it."""

    def __init__(self) -> None:
        self.lifetime = anyio.CancelScope()
        self.pipe: _Pipe | None = None
        self.replies: dict[int, object] = {}
        self.waiting: set[int] = set()
        self.changed = Condition()
        self.report: Json = {}
        self.unanswered_pings = 0
        self.ended_because = ""


class HostedActor(Actor):
    """Stands in for an actor that `command` serves with `serve_hosted`. Its handlers call `forward`."""

    def __init__(self, command: Sequence[str], idle_limit: float) -> None:
        self._command = command
        self._idle_limit = idle_limit
        self._host: _Host | None = None
        self._numbers = count()

    def report(self) -> Json:
        return self._host.report if self._host else {}

    async def end_process(self) -> None:
        """Ends the process, if it runs. The requests that it was on raise `ProcessEnded`."""
        if host := self._host:
            self._forget(host)
            host.lifetime.cancel()
            await host.changed.wait_for(lambda: host.ended_because)

    async def forward(self, request: Request[Reply]) -> Reply:
        """Returns the hosted actor's reply, or raises its `Refusal`, or `ProcessEnded`."""
        if self._host is None:
            self._host = _Host()
            self.tasks.start_soon(self._run_process, self._host)
        host, number = self._host, next(self._numbers)
        host.waiting.add(number)
        host.changed.notify_all()
        try:
            await host.changed.wait_for(lambda: host.pipe or host.ended_because)
            if host.pipe:
                self.tasks.start_soon(host.pipe.send, (number, current_requester(), request))
            await host.changed.wait_for(lambda: number in host.replies or host.ended_because)
            if number not in host.replies:
                raise ProcessEnded(f"The {request.to} process {host.ended_because}. Try again.")
            if isinstance(reply := host.replies[number], Refusal):
                raise reply
            return cast(Reply, reply)
        finally:
            host.waiting.remove(number)
            host.replies.pop(number, None)
            host.changed.notify_all()

    async def _run_process(self, host: _Host) -> None:
        ours, theirs = socket.socketpair()
        because = "ended during this request"
        try:
            async with await UNIXSocketStream.from_socket(ours) as stream:
                with theirs:
                    process = await anyio.open_process(
                        self._command,
                        stdin=theirs.fileno(),
                        stdout=subprocess.DEVNULL,
                        stderr=None,
                        cwd="/",
                        start_new_session=True,
                    )
                try:
                    with host.lifetime:
                        await self._talk(host, _Pipe(stream), process.pid)
                finally:
                    self._forget(host)
                    with anyio.CancelScope(shield=True), suppress(ProcessLookupError):
                        process.kill()
                        await process.wait()
        except OSError as error:
            because = f"could not be started ({error})"
        finally:
            self._forget(host)
            host.ended_because = because
            host.changed.notify_all()

    def _forget(self, host: _Host) -> None:
        """Makes the next request start a new process, rather than join one that is ending."""
        if self._host is host:
            self._host = None

    async def _talk(self, host: _Host, pipe: _Pipe, pid: int) -> None:
        """Takes the process's replies until it ends, is frozen or has been idle for too long."""

        async def end_when_frozen_or_idle() -> None:
            await self._wait_until_frozen_or_idle(host, pipe, pid)
            host.lifetime.cancel()

        host.pipe = pipe
        host.changed.notify_all()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(end_when_frozen_or_idle)
            async for number, reply, report in pipe:
                host.report, host.unanswered_pings = {"pid": pid, **report}, 0
                if number in host.waiting:
                    host.replies[number] = reply
                    host.changed.notify_all()
            host.lifetime.cancel()

    async def _wait_until_frozen_or_idle(self, host: _Host, pipe: _Pipe, pid: int) -> None:
        """Counts pings rather than reading the clock, so time that the daemon spent suspended is free."""
        import psutil  # Imported late, since the hosted process has no use for it.

        cpu_before = 0.0
        while host.unanswered_pings < FROZEN_AFTER_PINGS:
            with anyio.move_on_after(self._idle_limit):
                await host.changed.wait_for(lambda: host.waiting or host.unanswered_pings)
            if not (host.waiting or host.unanswered_pings):
                self._forget(host)
                return
            await anyio.sleep(1)
            if host.waiting or host.unanswered_pings:
                with suppress(psutil.Error):
                    cpu = sum(psutil.Process(pid).cpu_times()[:2])
                    host.unanswered_pings = host.unanswered_pings + 1 if cpu == cpu_before else 0
                    cpu_before = cpu
                self.tasks.start_soon(pipe.send, (None, None, None))
        log.error("The process %d does not answer, and is ended", pid)


async def serve_hosted(child: Child) -> None:
    """Answers a `HostedActor`'s requests over the socket that is stdin, and exits when that closes."""
    mesh = Mesh()
    supervisor = Supervisor(mesh)
    pipe = _Pipe(await UNIXSocketStream.from_socket(os.dup(0)))

    async def answer(number: int | None, requester: Requester, request: Request[object] | None) -> None:
        try:
            with on_behalf_of(requester):
                reply = await mesh.ask(request) if request else None
        except Refusal as refusal:
            reply = refusal
        await pipe.send((number, reply, supervisor.report_of(child.name)))

    async with supervisor.running([child]), anyio.create_task_group() as tasks:
        async for message in pipe:
            tasks.start_soon(answer, *message)
        os._exit(0)  # Nobody is left to want the work, which may be in a thread that cannot be stopped.
