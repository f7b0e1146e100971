"""`elbowroom setup`: connects an agent."""

import sys
from textwrap import indent

import click

from elbowroom.protocol.errors import Refusal
from elbowroom.services.setup.agents import AGENTS_WITH_CLI, Agent, ClaudeCode
from elbowroom.services.setup.launch import Launch
from elbowroom.services.setup.plan import plan_setup
from elbowroom.services.setup.snippets import AGENTS, http_snippet, snippet
from elbowroom.services.storage.home import Home

_CLAUDE_CODE = "claude-code"


@click.command("setup")
@click.argument(
    "agent",
    metavar="[AGENT]",
    type=click.Choice([_CLAUDE_CODE, *AGENTS, "http"], case_sensitive=False),
    default=_CLAUDE_CODE,
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--print", "only_print", is_flag=True, help="Change nothing: show the plan and every snippet.")
@click.option("--remove", is_flag=True, help="Undo the set-up of Claude Code, Codex or Gemini CLI.")
def command(agent: str, yes: bool, only_print: bool, remove: bool) -> None:
    """Connect an agent to Elbowroom.

    For claude-code, the default, and for codex and gemini, this shows what it will write and run,
    and then asks. For cursor, vscode, claude-desktop and http, it prints the settings for you to
    paste. So it does for codex and gemini without their CLI, or with neither a terminal nor --yes.

    \b
    Examples:
      elbowroom setup
      elbowroom setup codex
      elbowroom setup cursor
      elbowroom setup --remove
    """
    if agent == _CLAUDE_CODE:
        _set_up(ClaudeCode(), yes=yes, only_print=only_print, remove=remove)
        if only_print and not remove:
            for other, where in AGENTS.items():
                click.echo(f"\n{where}\n{snippet(other, Launch.of_this_installation())}")
        elif not remove:
            click.echo(f"For another agent: elbowroom setup {'|'.join(AGENTS)}")
        return
    found = AGENTS_WITH_CLI[agent]() if agent in AGENTS_WITH_CLI else None
    # A script that captures the snippet must not meet a question.
    may_register = not only_print and (yes or (sys.stdin.isatty() and sys.stdout.isatty()))
    if found and found.program and (remove or may_register):
        _set_up(found, yes=yes, only_print=only_print, remove=remove)
    elif remove:
        raise Refusal(f"setup changes nothing for {agent}. Delete the entry that you pasted.")
    elif agent == "http":
        _print_http_settings(Home.locate())
    else:
        click.echo(AGENTS[agent], err=True)
        click.echo(snippet(agent, Launch.of_this_installation()))
        if found and found.program:
            click.echo(f"Or have {found.title} add it: elbowroom setup {agent} --yes", err=True)


def _set_up(agent: Agent, *, yes: bool, only_print: bool, remove: bool) -> None:
    plan = plan_setup(agent, remove=remove)
    click.echo("\n".join(plan.state))
    if plan.steps:
        click.echo(f"\nThe plan:\n{indent(plan.preview(), '  ')}\n")
    if plan.steps and not only_print:
        if not yes and not _agrees():
            raise Refusal("Nothing was changed. Pass --yes to go ahead, or --print for settings to paste.")
        plan.perform()
        click.echo("Done.")
    if plan.by_hand:
        click.echo(f"\n{agent.title}'s CLI was not found. Once it is on your PATH, run:")
        click.echo(f"{plan.commands_by_hand()}\n")
    elif not plan.steps:
        click.echo("\nNothing to do.")
    if not remove and not only_print:
        click.echo(agent.reconnect)


def _agrees() -> bool:
    try:
        return click.confirm("Go ahead?")
    except click.Abort:  # As when an agent or a script runs this, with nobody to answer.
        click.echo()
        return False


def _print_http_settings(home: Home) -> None:
    from elbowroom.services.mcp.address import http_address
    from elbowroom.services.storage.files import load_config

    settings = load_config(home).http
    if not settings.enabled:
        raise Refusal(f"MCP over HTTP is off. Add these lines to {home.config_file}:\n[http]\nenabled = true")
    address = http_address(home, settings)
    click.echo("This holds a secret, and works while the daemon runs (`elbowroom serve`).", err=True)
    click.echo(http_snippet(address.url, address.token))
