"""Defines the Unix socket's format: JSON, one message a line, opened by a `Hello`.

The relay and the health probe must start fast, so this module uses the standard library alone.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

RELEASE = "0.3.0"

# Changes only when a client of the old version could be given a wrong answer.
PROTOCOL_VERSION = 1

# The longest real request, ten thousand tab ids, is about 60 kB.
MAX_LINE_BYTES = 4 * 1024 * 1024
LINE_TOO_LONG = f"A message may be at most {MAX_LINE_BYTES // 2**20} MiB long."

TOOLSETS = ("disk", "code", "tabs")

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
INTERNAL_ERROR = -32603

Json = dict[str, Any]
Role = Literal["mcp", "view", "control"]


class Hello(NamedTuple):
    """A hello is a client's first line. `root` confines the disk tools; None means the root on screen."""

    role: Role
    cwd: str = "/"
    root: str | None = None
    toolsets: tuple[str, ...] = TOOLSETS
    version: int = PROTOCOL_VERSION
    shows_map: bool = False
    """Whether a view client shows its own `root` to the user, so that an agent's `focus` should reach it."""
    variables: Mapping[str, str] | None = None
    """The client's environment, which its requests run with. None means the daemon's."""


def is_earlier_release(release: object) -> bool:
    """Says whether this is the number of a release before the one that is running."""
    theirs, ours = ([int(part) for part in re.findall(r"\d+", str(each))[:3]] for each in (release, RELEASE))
    return bool(theirs) and theirs < ours


def encode(message: Json) -> bytes:
    """Encodes a message as one line. ASCII escapes safely carry the surrogates of undecodable file names."""
    return json.dumps(message, separators=(",", ":")).encode("ascii") + b"\n"


def decode(line: bytes | str) -> Json | None:
    """Returns the JSON object on a line, or None if the line holds anything else."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None


def request_id(message: Json) -> int | str | None:
    """Returns the id of a JSON-RPC message, if it has a legal one."""
    found = message.get("id")
    return found if type(found) in (int, str) else None


def rpc_error(to: int | str | None, code: int, message: str) -> Json:
    return {"jsonrpc": "2.0", "id": to, "error": {"code": code, "message": message}}
