"""`elbowroom mcp`: serves an agent on stdio, by relaying to the daemon."""

import os
import sys
from contextlib import suppress

import click

from elbowroom.protocol.text import quoted
from elbowroom.protocol.wire import TOOLSETS, Hello, is_earlier_release
from elbowroom.services.client.link import Link, NoDaemon
from elbowroom.services.client.relay import Relay
from elbowroom.services.client.roots import canonical_root, hello_from_here
from elbowroom.services.client.starting import connect_or_start
from elbowroom.services.storage.home import Home

# Each call waits this long for a daemon that did not answer before.
_RETRY_DEADLINE = 1.0

# An agent will not wait for a long removal, so the earlier release's daemon serves it until a later call.
_HANDOVER_PATIENCE = 2.0


def _parse_toolsets(context: click.Context, option: click.Parameter, given: str) -> tuple[str, ...]:
    names = tuple(given.lower().replace(",", " ").split())
    if not names or not set(names) <= set(TOOLSETS):
        raise click.BadParameter(f"{given!r} is not a list of: {', '.join(TOOLSETS)}.")
    return names


@click.command("mcp")
@click.argument("path", type=click.Path(), required=False)
@click.option("--tools", default=",".join(TOOLSETS), show_default=True, callback=_parse_toolsets)
@click.option("--standalone", is_flag=True, help="Serve from this process, with no daemon, marks or tabs.")
@click.option("--workspace", metavar="FOLDER", help="What repo_map maps. Default: the working directory.")
def command(path: str | None, tools: tuple[str, ...], standalone: bool, workspace: str | None) -> None:
    """Serve MCP on stdio, for an agent.

    The disk tools see nothing outside PATH: by default the root on screen, else your home folder.

    \b
    Examples:
      elbowroom mcp
      elbowroom mcp ~/code --tools disk,code
    """
    home = Home.locate()
    hello = hello_from_here("mcp", path, tools)
    if workspace:
        hello = _in_workspace(hello, workspace)
    # The protocol keeps private copies, so no library or child process can print to it or read from it.
    with open(os.dup(0), "rb") as source, open(os.dup(1), "wb") as output, open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        servers = _Servers(home, hello, standalone)
        Relay(servers.connect, servers.daemon_instead_of, output).run(source)
        sys.stderr.flush()
        os._exit(0)  # A standalone scan's threads are not worth waiting for.


def _in_workspace(hello: Hello, workspace: str) -> Hello:
    """An editor with no folder open leaves its variable unexpanded, and the other tools must still work."""
    folder = canonical_root(workspace)
    if os.path.isdir(folder):
        return hello._replace(cwd=folder)
    click.echo(f"--workspace {quoted(workspace)} is not a folder, so it is ignored.", err=True)
    return hello


class _Servers:
    """This class chooses who serves an agent: the daemon if it can be reached, or else this process."""

    def __init__(self, home: Home, hello: Hello, standalone: bool) -> None:
        self._home = home
        self._hello = hello
        self._standalone = standalone
        self._fallback: Link | None = None

    def connect(self) -> Link:
        if self._standalone:
            return self._start_standalone("it was started with --standalone.")
        try:
            return connect_or_start(self._home, self._hello, patience=_HANDOVER_PATIENCE)
        except NoDaemon as absence:
            because = f"{str(absence).rstrip('.')}."
            if absence.trouble != "not-running":
                because += " Elbowroom may well be open: do not tell the user that the app is closed."
        self._fallback = self._start_standalone(because)
        return self._fallback

    def daemon_instead_of(self, link: Link) -> Link | None:
        """Returns a link to this release's daemon, if `link` stood in for it and it can now be reached."""
        if link is self._fallback or is_earlier_release(link.welcome.get("release")):
            with suppress(NoDaemon):
                found = connect_or_start(self._home, self._hello, _RETRY_DEADLINE, _HANDOVER_PATIENCE)
                if found.welcome != link.welcome:
                    return found
                found.close()
        return None

    def _start_standalone(self, because: str) -> Link:
        from elbowroom.services.daemon.lifetime import start_standalone

        return start_standalone(self._home, self._hello, because)
