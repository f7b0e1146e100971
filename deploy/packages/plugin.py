"""The manifests that make the checkout a plugin: for Claude Code, and in the Agent Plugins layout.

They are committed, since a host installs from git and builds nothing. Both run the source beside them.
"""

from deploy.packages.description import ANY_PROJECT, NAME, identity
from elbowroom.protocol.wire import Json

_SCHEMAS = "https://agent-plugins.org/schemas/1.0.0"


def plugin_manifests() -> dict[str, Json]:
    """Returns each manifest, by its path in the checkout."""
    shared = identity()
    return {
        ".claude-plugin/plugin.json": shared | {"mcpServers": {NAME: _server("${CLAUDE_PLUGIN_ROOT}")}},
        ".claude-plugin/marketplace.json": {
            "name": NAME,
            "description": shared["description"],
            "owner": shared["author"],
            "plugins": [{"name": NAME, "source": "./", "description": shared["description"]}],
        },
        "plugin.json": {"$schema": f"{_SCHEMAS}/plugin.schema.json"} | shared,
        "mcp.json": {
            "$schema": f"{_SCHEMAS}/mcp.schema.json",
            "mcpServers": {NAME: _server("${PLUGIN_ROOT}", *ANY_PROJECT)},
        },
    }


def _server(source: str, *options: str) -> Json:
    return {"type": "stdio", "command": "uvx", "args": ["--quiet", "--from", source, NAME, "mcp", *options]}
