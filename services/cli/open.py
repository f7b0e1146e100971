"""`elbowroom open`: shows the map in a browser."""

import os
import shlex

import click

from elbowroom.protocol.text import escape
from elbowroom.protocol.views.disk import BRIEFING
from elbowroom.protocol.views.screen import ADDRESS, CROSS_MOUNTS, SHOW
from elbowroom.services.cli.options import check_can_cross_mounts, cross_mounts_option
from elbowroom.services.client.roots import hello_from_here
from elbowroom.services.client.starting import connect_or_start
from elbowroom.services.client.view_client import ViewClient
from elbowroom.services.host.desktop import has_desktop
from elbowroom.services.storage.home import Home

# Enough to see where the space is, and still fit a terminal.
_BRIEFING_LINES = 20


@click.command("open")
@click.argument("path", type=click.Path(readable=False), required=False)
@click.option("--no-browser", is_flag=True, help="Print the address, and open nothing.")
@cross_mounts_option
def command(path: str | None, no_browser: bool, cross_mounts: bool | None) -> None:
    """Scan PATH and show the map. Without PATH, show what was last on screen, or your volumes.

    Where there is no desktop, a short briefing follows the address, and `elbowroom browse` shows the map.

    \b
    Examples:
      elbowroom open ~
      elbowroom open /var --no-browser
    """
    hello = hello_from_here("view", path)
    if cross_mounts:
        check_can_cross_mounts(hello.root)
    with connect_or_start(Home.locate(), hello) as link:
        view = ViewClient(link)
        if hello.root:
            view.ask(CROSS_MOUNTS(path=hello.root, enabled=cross_mounts))
            if failure := view.ask(SHOW(path=hello.root)).refresh_failure:
                click.echo(f"{failure} The map shows an old scan.", err=True)
        address = view.ask(ADDRESS())
        click.echo(address.url)
        if not no_browser and _can_browse():
            _launch_browser(address.once)
        elif not _can_browse():
            _explain_without_desktop(view, hello.root)


def _explain_without_desktop(view: ViewClient, root: str | None) -> None:
    if root:
        click.echo("\n" + view.ask(BRIEFING(max_nodes=_BRIEFING_LINES)).text)
    browse = f"elbowroom browse {escape(shlex.quote(root))}" if root else "elbowroom browse"
    click.echo(f"\nThere is no desktop here. To see the map in this terminal: {browse}", err=True)


def _can_browse() -> bool:
    """With no desktop, `webbrowser` would fall back on a text browser, which takes over the terminal."""
    return has_desktop() or bool(os.environ.get("BROWSER"))


def _launch_browser(url: str) -> None:
    import webbrowser

    if not webbrowser.open(url):
        click.echo("No browser could be started. Open that address in one.", err=True)
