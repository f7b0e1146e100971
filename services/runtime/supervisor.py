"""Starts actors in order, restarts those that crash or get stuck, and stops them in reverse.

A fault restarts that actor alone. One that keeps failing is marked failed, and the rest go on. No step
waits for an actor without a limit: one that will not end is abandoned, and ends whenever it can.
"""

import logging
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Literal

import anyio
from anyio.abc import TaskGroup
from attrs import frozen

from elbowroom.protocol.wire import Json
from elbowroom.services.runtime.actor import Actor
from elbowroom.services.runtime.mailbox import Mailbox
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.runtime.workload import Workload

log = logging.getLogger(__name__)

# Doubles with each recent crash. The whole series fits inside one request's default deadline.
FIRST_BACKOFF = 0.1
MAX_RESTARTS = 5
RESTART_WINDOW = 60.0

# `health` shows a stuck actor for this many seconds, in which a slow disk may yet answer.
RESTART_WHEN_STUCK_FOR = 15

# How long the next actor waits for one to start, and how long one gets to stop.
START_WAIT = 5.0
STOP_WAIT = 3.0

# Each abandoned instance holds threads that cannot be killed.
MAX_ABANDONED = 3

State = Literal["starting", "running", "stuck", "restarting", "failed", "stopped"]


@frozen
class Child:
    """A child declares one actor to supervise.

    `name` is the `to` of the requests that it answers. If an `essential` child fails for good, all stop.
    """

    name: str
    build: Callable[[], Actor]
    essential: bool = False


class _Instance:
    """An instance is one life of an actor, from its start until it crashes or is stopped."""

    def __init__(self, child: Child) -> None:
        self._child = child
        self.actor: Actor | None = None  # Set once it has started.
        self.workload = Workload()
        self.error: str | None = None
        self.ended = anyio.Event()
        # Shielded, so that even a cancelled supervisor stops its children one by one.
        self._scope = anyio.CancelScope(shield=True)
        self._watching = anyio.CancelScope()

    async def run(self, mailbox: Mailbox, on_ready: Callable[[], None]) -> None:
        def ready() -> None:
            self.actor = actor
            on_ready()

        try:
            with self._scope:
                actor = self._child.build()
                await actor.run(mailbox, self.workload, ready)
        except Exception as error:
            log.exception("The %s actor crashed", self._child.name)
            self.error = self.error or _first_cause(error)
        finally:
            self.actor = None
            self.ended.set()
            self._watching.cancel()

    async def wait_for_fault(self) -> None:
        """Returns once the actor has crashed, or has been stuck for too long. `error` then says which."""
        with self._watching:
            job = await self.workload.wait_until_stuck_for(RESTART_WHEN_STUCK_FOR)
            log.error("The %s actor is stuck on %s", self._child.name, job)
            self.error = f"it was stuck on {job}"

    async def stop(self) -> None:
        self._scope.cancel()
        with anyio.move_on_after(STOP_WAIT, shield=True):
            await self.ended.wait()
            return
        log.error("The %s actor did not stop within %g s, and is abandoned", self._child.name, STOP_WAIT)
        # Its blocked threads must not use up the pool that all actors share.
        anyio.to_thread.current_default_thread_limiter().total_tokens += len(self.workload)

    @property
    def state(self) -> State:
        if self.workload.stuck_on:
            return "stuck"
        if self.actor is None:
            return "starting"
        # An actor that has crashed may still be winding down its tasks.
        return "restarting" if self.actor.tasks.cancel_scope.cancel_called else "running"


class _SupervisedChild:
    """Tracks the life of one child, across its restarts."""

    def __init__(self, child: Child, mesh: Mesh) -> None:
        self.child = child
        self.tried = anyio.Event()
        self.ended = anyio.Event()
        self.scope = anyio.CancelScope(shield=True)
        self._mailbox = mesh.open_mailbox(child.name)
        self._instance: _Instance | None = None
        self._state_without_instance: State = "starting"
        self._restarts = 0
        self._last_error: str | None = None

    async def keep_running(self, tasks: TaskGroup, give_up: Callable[[], None]) -> None:
        try:
            with self.scope:
                await self._restart_until_limit(tasks)
                self._state_without_instance = "failed"
                self._mailbox.close(
                    f"The {self.child.name} actor keeps crashing ({self._last_error}). Once the cause is "
                    "mended, `elbowroom stop` lets it start again. The log has the details."
                )
                if self.child.essential:
                    give_up()
                return
            self._state_without_instance = "stopped"
            self._mailbox.close("Elbowroom is stopping. Try again.")
        finally:
            self.ended.set()

    async def _restart_until_limit(self, tasks: TaskGroup) -> None:
        faults: deque[float] = deque()
        abandoned: list[_Instance] = []
        while True:
            instance = self._instance = _Instance(self.child)
            tasks.start_soon(instance.run, self._mailbox, self.tried.set)
            try:
                await instance.wait_for_fault()
                self._last_error = instance.error
            finally:
                self._instance, self._state_without_instance = None, "restarting"
                await instance.stop()
            self.tried.set()
            abandoned = [each for each in (*abandoned, instance) if not each.ended.is_set()]
            faults.append(anyio.current_time())
            while faults[0] < faults[-1] - RESTART_WINDOW:
                faults.popleft()
            if len(faults) > MAX_RESTARTS or len(abandoned) > MAX_ABANDONED:
                return
            await anyio.sleep(FIRST_BACKOFF * 2 ** (len(faults) - 1))
            self._restarts += 1

    def report(self) -> Json:
        instance = self._instance
        state = instance.state if instance else self._state_without_instance
        return {
            "name": self.child.name,
            "state": "restarting" if state == "starting" and self._restarts else state,
            "restarts": self._restarts,
            "queued": self._mailbox.waiting,
            **(instance.workload.report() if instance else {"in_flight": 0}),
            **({"last_error": self._last_error} if self._last_error else {}),
            **self.report_of_actor(),
        }

    def report_of_actor(self) -> Json:
        return self._instance.actor.report() if self._instance and self._instance.actor else {}


class Supervisor:
    """The supervisor runs a list of actors, and reports their health."""

    def __init__(self, mesh: Mesh) -> None:
        self._mesh = mesh
        self._children: list[_SupervisedChild] = []
        self.stop_requested = anyio.Event()

    @asynccontextmanager
    async def running(self, children: Sequence[Child]) -> AsyncIterator[None]:
        """Runs the children for the length of the block.

        Leaving it stops them all, and then waits for any that was abandoned: only the end of the process
        can end a blocked thread.
        """
        self._children = [_SupervisedChild(child, self._mesh) for child in children]
        started = []
        async with anyio.create_task_group() as tasks:
            try:
                for supervised in self._children:
                    tasks.start_soon(supervised.keep_running, tasks, self.stop_requested.set)
                    started.append(supervised)
                    with anyio.move_on_after(START_WAIT):
                        await supervised.tried.wait()
                yield
            finally:
                with anyio.CancelScope(shield=True):
                    for supervised in reversed(started):
                        supervised.scope.cancel()
                        await supervised.ended.wait()

    def report_of(self, name: str) -> Json:
        """Returns what one actor says of its own area, or nothing while it is not running."""
        return next(each for each in self._children if each.child.name == name).report_of_actor()

    def health(self) -> Json:
        actors = [supervised.report() for supervised in self._children]
        healthy = all(actor["state"] == "running" and "problem" not in actor for actor in actors)
        return {"status": "ok" if healthy else "degraded", "actors": actors}


def _first_cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"{type(error).__name__}: {error}"
