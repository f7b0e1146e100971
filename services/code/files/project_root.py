"""Resolves the `project` argument to a folder, and checks that the caller may map it."""

import os
from collections.abc import Sequence
from pathlib import Path

from elbowroom.native.real_paths import real_path
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.remote import is_remote
from elbowroom.protocol.requester import current_requester
from elbowroom.protocol.text import escape, quoted, unescape
from elbowroom.protocol.wire import Hello
from elbowroom.services.code.files.private import PrivatePaths


def locate_project(given: str | None, client: Hello, exclude: Sequence[str] = ()) -> str:
    """Returns the project's canonical path, which must lie in the client's folders or its root.

    Symbolic links are resolved first, so none can lead outside those boundaries, or into a folder that
    the patterns in `exclude` cover.
    """
    folders, own = current_requester().folders, _boundaries(client)
    if len(folders) > 1 and not given:
        listed = ", ".join(map(escape, folders))
        raise Refusal(f"The workspace has several folders. Pass one as project: {listed}.")
    boundaries = [*folders, *own]
    named = [folder for folder in folders if os.path.basename(folder) == (given or "").partition("/")[0]]
    starts = [*map(os.path.dirname, named), *boundaries]
    if given and _holds_home(own[0]):
        starts.append(os.path.realpath(Path.home()))
    try:
        candidates = [
            os.path.realpath(os.path.join(start, os.path.expanduser(spelling)))
            for spelling in (given or "", unescape((given or "").strip()))
            for start in starts
        ]
    except ValueError:
        raise Refusal(f"project: {quoted(given)} is not a path.") from None
    allowed = [
        path for path in candidates if any(Path(path).is_relative_to(boundary) for boundary in boundaries)
    ]
    if not allowed:
        raise Refusal(
            f"project: {quoted(given)} is outside {' and '.join(map(escape, dict.fromkeys(boundaries)))}. "
            "The user can allow a folder by starting the server as `elbowroom mcp FOLDER`."
        )
    root = next(filter(os.path.exists, allowed), allowed[0])
    # Said before anything else, which would tell what an excluded folder holds.
    if PrivatePaths(real_path(root) if exclude else root, exclude).covers_root:
        raise Refusal("project: that folder is excluded by the user's settings, so nothing in it was read.")
    if not os.path.exists(root):
        raise Refusal(f"project: {escape(root)} does not exist.")
    if not os.path.isdir(root):
        raise Refusal(f"project: {escape(root)} is a file. Pass its folder, and the file in seed_anchors.")
    if _holds_home(root):
        raise Refusal(
            f"{escape(root)} is or holds the home folder, so nothing was indexed. "
            "Pass a repository's folder as project."
        )
    return root


def _holds_home(folder: str) -> bool:
    return Path(os.path.realpath(Path.home())).is_relative_to(folder)


def _boundaries(client: Hello) -> list[str]:
    """Returns the client's folders. It named them by their real paths, so a link there has been swapped in.

    Editors start servers in the home folder or in `/`, which must not undo the confinement to a root.
    """
    working = None if client.root and _holds_home(os.path.normpath(client.cwd)) else client.cwd
    named = [os.path.normpath(each) for each in (working, client.root) if each and not is_remote(each)]
    if not named:
        raise Refusal(f"This server is confined to {quoted(client.root)}, and only local code can be mapped.")
    if swapped := next((folder for folder in named if os.path.realpath(folder) != folder), None):
        raise Refusal(
            f"{escape(swapped)} now leads through a symbolic link, which is not followed. "
            "Start the server again to map the folder that it leads to."
        )
    return named
