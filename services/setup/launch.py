"""Works out how an agent starts this very installation, whatever its own PATH and environment."""

import json
import os
import sys
from pathlib import Path

from attrs import frozen

from elbowroom.protocol.wire import RELEASE, Json
from elbowroom.services.client.link import own_command
from elbowroom.services.storage.home import Home

SERVER_NAME = "elbowroom"


@frozen
class Launch:
    """A launch is the command, arguments and environment that start the MCP server."""

    command: str
    args: list[str]
    env: dict[str, str]

    @classmethod
    def of_this_installation(cls) -> "Launch":
        command, *arguments = _program()
        return cls(command, [*arguments, "mcp"], _folder_settings())

    def as_entry(self) -> Json:
        return {"command": self.command, "args": self.args, **({"env": self.env} if self.env else {})}

    def is_started_by(self, entry: Json) -> bool:
        """Says whether an entry starts this installation, even if the user has added arguments to it."""
        match entry:
            case {"command": self.command, "args": list(arguments)}:
                settings = entry.get("env") or {}
                same_folders = all(settings.get(name) == value for name, value in self.env.items())
                return same_folders and arguments[: len(self.args)] == self.args
        return False


def _program() -> list[str]:
    if getattr(sys, "frozen", False):
        # The single binary itself, not its unpacked copy, which an upgrade replaces.
        return [os.environ.get("ELBOWROOM_BINARY", sys.executable)]
    if source := _uvx_source():
        return [os.environ["UV"], "tool", "run", "--quiet", "--from", source, SERVER_NAME]
    script = Path(sys.executable).with_name("elbowroom")
    return [str(script)] if script.is_file() else own_command()


def _uvx_source() -> str | None:
    """Returns where uvx took Elbowroom from, if it did. It runs it from uv's cache, which may be emptied."""
    if "UV" not in os.environ or not Path(sys.prefix).resolve().parent.name.startswith("archive-v"):
        return None
    from importlib.metadata import distribution

    origin = json.loads(distribution(SERVER_NAME).read_text("direct_url.json") or "{}")
    if repository := origin.get("vcs_info"):
        revision = repository.get("requested_revision")
        return f"{repository['vcs']}+{origin['url']}" + (f"@{revision}" if revision else "")
    return str(origin.get("url", f"{SERVER_NAME}=={RELEASE}"))


def _folder_settings() -> dict[str, str]:
    """Returns the variables that locate the state folder.

    Many agents pass on little of the environment, and would otherwise reach a different daemon.
    """
    if os.environ.get("ELBOWROOM_HOME"):
        return {"ELBOWROOM_HOME": str(Home.locate().config)}
    return {name: value for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME") if (value := os.environ.get(name))}
