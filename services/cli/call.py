"""`elbowroom call`: calls one tool, as an agent would."""

import sys

import click

from elbowroom.services.client.roots import hello_from_here
from elbowroom.services.client.starting import connect_or_start
from elbowroom.services.storage.home import Home


@click.command("call")
@click.argument("tool")
@click.argument("pairs", metavar="[KEY=VALUE]...", nargs=-1)
@click.option("--root", type=click.Path(), help="What to scan. Default: the root on screen, else your home.")
def command(tool: str, pairs: tuple[str, ...], root: str | None) -> None:
    """Call any tool, and print what an agent would read.

    \b
    Examples:
      elbowroom call top kind=files min_size=1GB
      elbowroom call find pattern=node_modules --root ~/code
    """
    arguments = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.UsageError(f"{pair!r} is not KEY=VALUE.")
        if key in arguments:
            raise click.UsageError(f'{key} is given twice. Write a list as {key}=\'["a","b"]\'.')
        arguments[key] = value
    with connect_or_start(Home.locate(), hello_from_here("control", root)) as link:
        outcome = link.request({"command": "call", "tool": tool, "arguments": arguments})
    click.echo(outcome["text"], err=outcome["is_error"])
    sys.exit(1 if outcome["is_error"] else 0)
