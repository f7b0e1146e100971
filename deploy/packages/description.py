"""The one description of Elbowroom from which every package's manifest is made."""

import tomllib
from pathlib import Path

from elbowroom.protocol.wire import RELEASE, TOOLSETS, Json
from elbowroom.services.daemon.system import TOOLS
from elbowroom.services.mcp.prompts import procedures_for

CHECKOUT = Path(__file__).parents[2]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]

NAME: str = PROJECT["name"]
TITLE = NAME.capitalize()

# These hosts start a server in its package's folder. From the home folder, an agent names its project.
ANY_PROJECT = ["--workspace", "~"]


def identity() -> Json:
    """Returns the keys that the plugin and bundle formats share."""
    return {
        "name": NAME,
        "version": RELEASE,
        "description": PROJECT["description"],
        "author": PROJECT["authors"][0],
        "license": PROJECT["license"],
        "keywords": PROJECT["keywords"],
    }


def tools() -> list[Json]:
    return [{"name": tool.name, "description": tool.description} for tool in TOOLS]


def prompts() -> list[Json]:
    return [
        {"name": name, "description": procedure.description, "text": procedure.text()}
        for name, procedure in procedures_for(TOOLSETS).items()
    ]
