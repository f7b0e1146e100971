"""Finds the agents that have a CLI. Their settings are read here, and changed only by that CLI."""

import json
import os
import shutil
import tomllib
from abc import ABC, abstractmethod
from pathlib import Path

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.wire import Json
from elbowroom.services.host.environment import environment
from elbowroom.services.setup.launch import SERVER_NAME, Launch

# A daemon that a desktop session or a service started has few of these on its PATH.
USUAL_FOLDERS = (
    "~/.local/bin",
    "~/.claude/local",
    "~/.npm-global/bin",
    "~/.bun/bin",
    "~/.volta/bin",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/usr/local/bin",
)


class Agent(ABC):
    """An agent is a program whose `mcp add` and `mcp remove` commands edit its list of servers."""

    title: str
    cli: str
    reconnect: str
    """This tells the user how a session that is already open gets the tools."""
    servers_key = "mcpServers"
    scope: tuple[str, ...] = ("-s", "user")

    def __init__(self) -> None:
        folders = [*os.get_exec_path(environment()), *map(os.path.expanduser, USUAL_FOLDERS)]
        self.program = shutil.which(self.cli, path=os.pathsep.join(folders))

    @property
    @abstractmethod
    def settings(self) -> Path:
        """The file that lists the user's servers."""

    @property
    def skills(self) -> Path | None:
        """The folder that the skill is copied into, if it is installed for this agent."""
        return None

    def has_plugin(self) -> bool:
        """Says whether Elbowroom is enabled as a plugin, which brings both the server and the skill."""
        return False

    @abstractmethod
    def add_command(self, launch: Launch) -> list[str]:
        """Returns the command that registers the server."""

    def remove_command(self) -> list[str]:
        return [*self._command("remove"), SERVER_NAME]

    def registration(self) -> Json | None:
        """Returns Elbowroom's entry in the settings, if any.

        It reads the file, because `mcp list` would contact every server that the user has.
        """
        entry = self._table(self.settings, self.servers_key).get(SERVER_NAME)
        return entry if isinstance(entry, dict) else None

    def _table(self, file: Path, key: str) -> Json:
        try:
            settings = self._parse(file.read_text("utf-8-sig"))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            raise Refusal(f"{self.title}'s settings, {file}, cannot be read: {error}") from None
        table = settings.get(key) if isinstance(settings, dict) else None
        return table if isinstance(table, dict) else {}

    def _parse(self, text: str) -> object:
        return json.loads(text)

    def _command(self, verb: str) -> list[str]:
        return [self.program or self.cli, "mcp", verb, *self.scope]


class ClaudeCode(Agent):
    """Claude Code also gets the skill."""

    title = "Claude Code"
    cli = "claude"
    reconnect = "A Claude Code session that is already open must reconnect: type /mcp there, or restart it."

    @property
    def settings(self) -> Path:
        return _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"

    @property
    def skills(self) -> Path:
        return _folder("CLAUDE_CONFIG_DIR", ".claude") / "skills"

    def has_plugin(self) -> bool:
        plugins = self._table(self.skills.with_name("settings.json"), "enabledPlugins")
        return any(enabled for name, enabled in plugins.items() if name.startswith(f"{SERVER_NAME}@"))

    def add_command(self, launch: Launch) -> list[str]:
        variables = _variables("-e", launch)
        return [*self._command("add"), SERVER_NAME, *variables, "--", launch.command, *launch.args]


class Codex(Agent):
    """Codex has one list of servers, in TOML."""

    title = "Codex"
    cli = "codex"
    reconnect = "Restart any Codex session that is already open."
    servers_key = "mcp_servers"
    scope = ()

    @property
    def settings(self) -> Path:
        return _folder("CODEX_HOME", ".codex") / "config.toml"

    def has_plugin(self) -> bool:
        plugins = self._table(self.settings, "plugins")
        ours = (entry for name, entry in plugins.items() if name.startswith(f"{SERVER_NAME}@"))
        return any(isinstance(entry, dict) and entry.get("enabled") for entry in ours)

    def add_command(self, launch: Launch) -> list[str]:
        variables = _variables("--env", launch)
        return [*self._command("add"), SERVER_NAME, *variables, "--", launch.command, *launch.args]

    def _parse(self, text: str) -> object:
        return tomllib.loads(text)


class Gemini(Agent):
    """Gemini CLI allows comments in its settings."""

    title = "Gemini CLI"
    cli = "gemini"
    reconnect = (
        "Restart any Gemini CLI session that is already open. It starts servers only in trusted folders."
    )

    @property
    def settings(self) -> Path:
        return _folder("GEMINI_CLI_HOME", "") / ".gemini" / "settings.json"

    def add_command(self, launch: Launch) -> list[str]:
        variables = _variables("-e", launch)
        return [*self._command("add"), *variables, SERVER_NAME, launch.command, "--", *launch.args]

    def _parse(self, text: str) -> object:
        import json5  # Only here, since the daemon imports this module.

        return json5.loads(text)


AGENTS_WITH_CLI: dict[str, type[Agent]] = {"claude-code": ClaudeCode, "codex": Codex, "gemini": Gemini}


def _folder(variable: str, under_home: str) -> Path:
    return Path(environment().get(variable) or Path.home() / under_home)


def _variables(option: str, launch: Launch) -> list[str]:
    return [word for name, value in launch.env.items() for word in (option, f"{name}={value}")]
