"""`elbowroom serve`: runs the daemon."""

import gc
import os
import sys

import click

from elbowroom.services.client.handover import retire_earlier_daemon
from elbowroom.services.client.link import IDLE_EXIT_SECONDS
from elbowroom.services.storage.home import Home


@click.command("serve")
@click.option("--backend", type=click.Choice(["asyncio", "trio"]), default="asyncio", show_default=True)
@click.option("--detached", is_flag=True, hidden=True, help="Started by a client: exit when idle.")
@click.option("--stay", is_flag=True, hidden=True, help="Do not exit when idle, though started by a client.")
def command(backend: str, detached: bool, stay: bool) -> None:
    """Run the daemon in the foreground.

    You rarely need to: `open`, `mcp` and `call` start one when none runs.

    \b
    Example:
      elbowroom serve --backend trio
    """
    from elbowroom.services.daemon.ownership import daemon_lock

    home = Home.locate()

    def announce() -> None:
        if detached:
            os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # Closes the pipe that the starter waits on.
        else:
            click.echo(f"Listening on {home.socket}. The log is {home.log_file}.", err=True)

    if not detached:
        retire_earlier_daemon(home)
    with daemon_lock(home) as lock:
        # Only the winner of the lock pays for these imports, which make many objects and no garbage.
        gc.disable()
        import anyio

        from elbowroom.services.daemon.lifetime import run_daemon
        from elbowroom.services.runtime.memory import limit_heaps
        from elbowroom.services.storage.files import load_config

        limit_heaps()
        # While a thread computes, the event loop waits this long for the interpreter after each system call.
        sys.setswitchinterval(0.001)
        gc.freeze()  # Or each full collection stops every client to walk the imported modules.
        gc.enable()
        load_config(home)  # With no good settings to fall back on, a broken file must stop the start.
        idle_exit = IDLE_EXIT_SECONDS if detached and not stay else None
        anyio.run(run_daemon, home, lock, idle_exit, announce, backend=backend)
