"""Writes what to paste into the settings of an agent."""

import json

import tomlkit

from elbowroom.protocol.wire import Json
from elbowroom.services.setup.launch import SERVER_NAME, Launch

AGENTS = {
    "codex": "Codex: add this to ~/.codex/config.toml",
    "cursor": "Cursor: merge this into ~/.cursor/mcp.json, or a project's .cursor/mcp.json",
    "vscode": "VS Code: merge this into a workspace's .vscode/mcp.json, or your profile's mcp.json",
    "gemini": "Gemini CLI: merge this into ~/.gemini/settings.json",
    "claude-desktop": "Claude Desktop: merge this into the file under Settings > Developer > Edit Config",
}

# VS Code refuses that variable unless exactly one folder is open. A server at home asks it for its folders.
_WORKSPACES = {"cursor": "${workspaceFolder}", "vscode": "~"}


def snippet(agent: str, launch: Launch) -> str:
    entry = launch.as_entry()
    if agent == "codex":
        return _toml(entry)
    if workspace := _WORKSPACES.get(agent):
        entry = {"type": "stdio", **entry, "args": [*launch.args, "--workspace", workspace]}
    return _json("servers" if agent == "vscode" else "mcpServers", entry)


def http_snippet(url: str, token: str) -> str:
    return _json("mcpServers", {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {token}"}})


def _json(key: str, entry: Json) -> str:
    return json.dumps({key: {SERVER_NAME: entry}}, indent=2, ensure_ascii=False)


def _toml(entry: Json) -> str:
    return tomlkit.dumps({"mcp_servers": {SERVER_NAME: entry}}).rstrip()
