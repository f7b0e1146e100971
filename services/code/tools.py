"""The `repo_map` tool."""

import time

from anyio import to_thread
from attrs import evolve, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.fields import argument
from elbowroom.protocol.messages.code import DEFAULT_TOKENS, DrawMap, Indexing, check_anchor_count
from elbowroom.protocol.messages.settings import GetSettings
from elbowroom.services.code.files.project_root import locate_project
from elbowroom.services.host.exclusions import client_exclusions
from elbowroom.services.toolkit.budget import budget_argument
from elbowroom.services.toolkit.tool import MAX_WAIT_SECONDS, Call, tool

_PROGRESS_EVERY = 0.5

# Room for a long issue with its logs.
MAX_QUERY_CHARACTERS = 200_000

# The longest path that Linux opens, and room for a hundred seeds or globs that are long paths.
_LONGEST_PATH = 4096
_LONGEST_LIST = 40_000


@frozen
class MapArguments:
    project: str | None = argument("Folder. Default: your working directory.", None)
    seed_anchors: tuple[str, ...] = argument("Names, Class.method, paths, or path:line.", ())
    query: str | None = argument("A task's words, or a whole issue with its traces.", None)
    changed: str | None = argument("A git range, or HEAD for uncommitted work.", None)
    exclude: tuple[str, ...] = argument("Globs of files to leave out.", ())
    outline: bool = argument("Only list the seeded files' symbols, in order.", False)
    token_budget: int | None = budget_argument(DEFAULT_TOKENS)


@tool("code")
async def repo_map(arguments: MapArguments, call: Call) -> str:
    """A codebase's key symbols, ranked, as `path: signature`. With query: the lines to change, in code,
    config or docs. With seed_anchors: their callers' lines, callees and tests. With changed: what an edit
    breaks, and the tests to run. Always current."""
    exclude = client_exclusions((await call.mesh.ask(GetSettings())).config.exclude)
    return await map_project(arguments, call, exclude, MAX_WAIT_SECONDS)


async def map_project(
    arguments: MapArguments, call: Call, exclude: tuple[str, ...], partial_after: float
) -> str:
    """Returns the whole map, or a partial one if indexing takes over `partial_after` seconds.

    `exclude` holds the patterns of the user's setting.
    """
    _check(arguments)
    since = time.monotonic()
    root = await to_thread.run_sync(locate_project, arguments.project, call.client, exclude)
    request = DrawMap(
        root,
        since,
        _PROGRESS_EVERY,
        private=exclude,
        anchors=arguments.seed_anchors,
        token_budget=arguments.token_budget,
        query=arguments.query or "",
        changed=arguments.changed or "",
        exclude=arguments.exclude,
        outline=arguments.outline,
    )
    reported = -1
    while isinstance(reply := await call.mesh.ask(request), Indexing):
        if reply.done > reported:
            reported = reply.done
            message = f"Indexed {reply.done:,} of {reply.files:,} files" if reply.files else "Listing files"
            await call.progress(reply.done, message)
        if time.monotonic() - since >= partial_after:
            request = evolve(request, wait=0, may_be_partial=True)
    return reply


def _check(arguments: MapArguments) -> None:
    """Refuses arguments that are too long or that conflict, before anything is indexed."""
    check_anchor_count(arguments.seed_anchors)
    for name, texts, limit in (
        ("project", [arguments.project or ""], _LONGEST_PATH),
        ("seed_anchors", arguments.seed_anchors, _LONGEST_LIST),
        ("query", [arguments.query or ""], MAX_QUERY_CHARACTERS),
        ("changed", [arguments.changed or ""], _LONGEST_PATH),
        ("exclude", arguments.exclude, _LONGEST_LIST),
    ):
        if (length := sum(map(len, texts))) > limit:
            raise Refusal(f"{name}: at most {limit:,} characters, not {length:,}.")
    if arguments.outline and (arguments.query or "").strip():
        raise Refusal("outline: lists whole files, so it takes no query. Find the file first, then seed it.")
