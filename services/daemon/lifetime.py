"""Runs the system: as the daemon until told to stop, or standalone for one agent."""

import faulthandler
import logging
import signal
import socket
import threading
from collections.abc import Callable

import anyio
from anyio.abc import UNIXSocketStream

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.wire import RELEASE, Hello
from elbowroom.services.client.link import EXIT_DEADLINE, PROBE_SIGNAL, Link
from elbowroom.services.daemon.listener import serve_connection
from elbowroom.services.daemon.ownership import OwnedFile
from elbowroom.services.daemon.probe import probe, probe_after_scans
from elbowroom.services.daemon.system import System
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.setup.agents import ClaudeCode
from elbowroom.services.setup.launch import SERVER_NAME
from elbowroom.services.setup.skill import refresh_skill
from elbowroom.services.storage.home import Home

log = logging.getLogger(__name__)

_LOCK_CHECK_INTERVAL = 2.0


async def run_daemon(home: Home, lock: OwnedFile, idle_exit: float | None, ready: Callable[[], None]) -> None:
    system = System(home, Mesh())
    stop = system.supervisor.stop_requested

    async def leave_when_idle(seconds: float) -> None:
        await system.client_counter.wait_until_empty_for(seconds)
        log.info("No client for %g s", seconds)
        stop.set()

    async def leave_when_lock_is_lost() -> None:
        while await anyio.to_thread.run_sync(lock.is_in_place, abandon_on_cancel=True):  # noqa: ASYNC110
            await anyio.sleep(_LOCK_CHECK_INTERVAL)
        log.warning("%s was deleted, so another daemon can start; stopping", lock.path)
        stop.set()

    async def obey_signals() -> None:
        async for number in signals:
            if number == PROBE_SIGNAL:
                await probe(system.mesh, home.socket, lock)
            else:
                stop.set()

    await anyio.to_thread.run_sync(_refresh_skill, home)
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, PROBE_SIGNAL) as signals:
        async with system.supervisor.running(system.daemon_actors()), anyio.create_task_group() as tasks:
            tasks.start_soon(obey_signals)
            tasks.start_soon(probe_after_scans, system.mesh, home.socket, lock)
            tasks.start_soon(leave_when_lock_is_lost)
            if idle_exit is not None:
                tasks.start_soon(leave_when_idle, idle_exit)
            log.info("Release %s is listening on %s", RELEASE, home.socket)
            ready()
            await stop.wait()
            # A blocked thread cannot be ended, so this ends the process, and prints where each thread was.
            faulthandler.dump_traceback_later(EXIT_DEADLINE, exit=True)
            tasks.cancel_scope.cancel()
    log.info("Stopped")
    for actor in system.supervisor.health()["actors"]:
        if actor["name"] == "socket" and actor["state"] == "failed":
            raise Refusal(f"The socket {home.socket} cannot be served: {actor['last_error']}")


def _refresh_skill(home: Home) -> None:
    folder = ClaudeCode().skills / SERVER_NAME
    try:
        if refresh_skill(home, folder):
            log.info("Refreshed the skill in %s", folder)
    except (OSError, Refusal) as error:
        log.warning("The skill in %s was not refreshed: %s", folder, error)


def start_standalone(home: Home, hello: Hello, because: str) -> Link:
    """Starts a private system on a thread and returns a link to it. Closing the link stops it."""
    ours, theirs = socket.socketpair()
    threading.Thread(target=anyio.run, args=(_run_standalone, home, theirs, because), daemon=True).start()
    return Link(ours, hello, timeout=None)


async def _run_standalone(home: Home, connection: socket.socket, because: str) -> None:
    mesh = Mesh(when_absent=f"This needs the daemon, and this server is standalone: {because}")
    system = System(home, mesh, because)
    async with system.supervisor.running(system.standalone_actors()):
        await serve_connection(await UNIXSocketStream.from_socket(connection), system.roles())
