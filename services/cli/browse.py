"""`elbowroom browse`: shows the map in a terminal."""

import gc
import os
import sys
from typing import TYPE_CHECKING

import click

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.views.screen import CROSS_MOUNTS, SCREEN, SHOW
from elbowroom.services.cli.options import check_can_cross_mounts, cross_mounts_option
from elbowroom.services.client.roots import hello_from_here
from elbowroom.services.client.starting import connect_or_start
from elbowroom.services.client.view_client import ViewClient
from elbowroom.services.storage.home import Home

if TYPE_CHECKING:
    from elbowroom.services.browse.app import BrowseApp


@click.command("browse")
@click.argument("path", type=click.Path(readable=False), required=False)
@cross_mounts_option
def command(path: str | None, cross_mounts: bool | None) -> None:
    """Scan PATH and show the map in this terminal, with ncdu's keys. Press ? for them.

    PATH is by default the root on screen, else your home folder.

    \b
    Examples:
      elbowroom browse .
      elbowroom browse / --cross-mounts
      elbowroom browse server.json.gz
    """
    home, hello = Home.locate(), hello_from_here("view", path)
    if cross_mounts:
        check_can_cross_mounts(hello.root)
    if not all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise Refusal(
            "browse needs a terminal. With ssh, add -t. `elbowroom scan` prints a briefing instead."
        )

    app_class = _load_app()  # Before the scan takes every core.
    with connect_or_start(home, hello) as link:
        root = _put_on_screen(ViewClient(link), hello.root, cross_mounts)
    app = app_class(home, root)
    app.run()
    sys.exit(app.return_code)


def _load_app() -> "type[BrowseApp]":
    """Imports Textual, which `elbowroom --help` must not pay for, set up to answer a key quickly."""
    # Textual draws only after a change, but then waits for the next frame: 17 ms, at its usual rate.
    os.environ.setdefault("TEXTUAL_FPS", "250")
    # Modules are never garbage, and to search them for it slows the start and then pauses a key.
    gc.disable()
    from elbowroom.services.browse.app import BrowseApp

    gc.freeze()
    gc.enable()
    return BrowseApp


def _put_on_screen(view: ViewClient, root: str | None, cross_mounts: bool | None) -> str:
    """Returns the root to show. As with `open`, it becomes the one that agents work on by default."""
    if root:
        view.ask(CROSS_MOUNTS(path=root, enabled=cross_mounts))
    elif (screen := view.ask(SCREEN())).root:
        return screen.root
    return view.ask(SHOW(path=root or screen.home)).root
