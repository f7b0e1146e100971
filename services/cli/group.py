"""Finds the subcommand, and turns a refusal into a one-line error."""

from importlib import import_module
from typing import Any

import click

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.wire import RELEASE

# Each names a module here that defines `command`.
COMMANDS = (
    "open",
    "browse",
    "scan",
    "clean",
    "map",
    "setup",
    "mcp",
    "extension",
    "call",
    "serve",
    "stop",
    "health",
    "completion",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__package__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (Refusal, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(RELEASE, prog_name="elbowroom", message="%(prog)s %(version)s")
def elbowroom() -> None:
    """Let an AI agent understand a disk, a repository or a thousand tabs, within a token budget.

    \b
    Examples:
      elbowroom setup         Connect your agent.
      elbowroom open ~        See the map of your home folder.
      elbowroom scan /var     Print a briefing.
      elbowroom map           Outline the repository that you are in.
    """
