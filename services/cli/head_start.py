"""Starts the walk of `elbowroom scan PATH` before click, attrs and the catalogue load.

Those take a third of a short scan, during which the other cores would be idle. The walk is a guess: the
command uses it only if it then plans the very same walk.
"""

import os
import time
from contextlib import suppress

from elbowroom.native.mounts import read_mounts
from elbowroom.native.plan import WalkPlan, plan_walk
from elbowroom.native.walker import NativeWalker, TreeWalker, start_walk, why_not_native
from elbowroom.protocol.errors import Refusal
from elbowroom.services.client.roots import canonical_root
from elbowroom.services.storage.home import Home

# At this niceness the walker's threads leave the imports a core, so both end together. On a busy machine
# they still get more time than one ordinary thread.
BESIDE_IMPORTS = 6


class HeadStart:
    """A walk that keeps every file until it is told which ones the catalogue looks for."""

    def __init__(self, plan: WalkPlan) -> None:
        self.began = time.time()
        self._plan = plan
        self._walker: NativeWalker | None = NativeWalker(plan)

    def start_walk(self, plan: WalkPlan) -> TreeWalker:
        """Returns the running walk if it fits the plan, and otherwise cancels it and starts another."""
        walker, self._walker = self._walker, None
        if walker and plan._replace(notable=frozenset(), large=0) == self._plan:
            walker.narrow(plan)
            return walker
        if walker:
            walker.cancel()
        return start_walk(plan)


def begin_scan(words: list[str]) -> HeadStart | None:
    """Takes the words after `scan`. Anything unusual or wrong is left for the command to deal with."""
    if not words or words[0].startswith("-") or {"-h", "--help"} & set(words) or why_not_native():
        return None
    with suppress(OSError, ValueError, RecursionError, Refusal):
        root, exclude = canonical_root(words[0]), _configured_exclusions(Home.locate())
        if os.path.isdir(root):
            plan = plan_walk(root, exclude, mounts=[mount.point for mount in read_mounts()])
            return HeadStart(plan._replace(large=0, niceness=BESIDE_IMPORTS))
    return None


def _configured_exclusions(home: Home) -> list[str]:
    """Reads just the `exclude` setting, which binds even a guess: an excluded mount may hang a walk."""
    try:
        text = home.config_file.read_text("utf-8-sig")
    except FileNotFoundError:
        return []
    import tomllib

    exclude = tomllib.loads(text).get("exclude", [])
    if not isinstance(exclude, list) or not all(isinstance(pattern, str) for pattern in exclude):
        raise Refusal("Only the full reading of the settings understands this.")
    return exclude
