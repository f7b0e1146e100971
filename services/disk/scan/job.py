"""Runs one scan, from its start to its `Scan`. It blocks, and serves the scanner and `elbowroom scan`."""

import os
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from elbowroom.native.mounts import mount_of, read_mounts
from elbowroom.native.plan import WalkPlan, plan_walk
from elbowroom.native.real_paths import name_aliases, real_home
from elbowroom.native.walker import TreeWalker
from elbowroom.protocol.config import Config
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.remote import Remote, is_remote
from elbowroom.protocol.text import quoted
from elbowroom.protocol.tree.terms import LARGE_FILE
from elbowroom.services.cleanup.catalogue.loading import Catalogue
from elbowroom.services.disk.scan.boundaries import BoundaryRules
from elbowroom.services.disk.scan.spanning import SpanningWalker, Starter

if TYPE_CHECKING:
    from elbowroom.protocol.messages.disk import Crossing, Scan, Volume
    from elbowroom.services.disk.sources.walker import ForeignWalker


class ScanJob:
    """A job is one running scan. With `every_file`, each file gets a full entry, as an export needs.

    Without `keeps_small`, files under 1 MiB are only added up. With `piped`, the root is a pipe that carries
    an export. `start` may supply a walk that has been running since `started`.
    """

    def __init__(
        self,
        root: str,
        config: Config,
        catalogue: Catalogue,
        *,
        every_file: bool = False,
        keeps_small: bool = True,
        piped: bool = False,
        niceness: int = 0,
        start: Starter | None = None,
        started: float | None = None,
    ) -> None:
        self._root = root
        self._catalogue = catalogue
        self._exclude = tuple(config.exclude)
        self._started = started or time.time()
        self._clock = time.monotonic() - (time.time() - self._started)
        self._cross_mounts = config.cross_mounts
        self._mounts = read_mounts()

        def plan(folder: str, stops: Iterable[str]) -> WalkPlan:
            planned = plan_walk(folder, config.exclude, catalogue.notable, stops)
            return planned._replace(
                large=0 if every_file else LARGE_FILE,
                keeps_small=keeps_small and not every_file,
                niceness=niceness,
            )

        try:
            is_foreign = piped or is_remote(root) or os.path.isfile(root)
            self._foreign = _start_foreign_walk(plan(root, ())) if is_foreign else None
            self.walker: TreeWalker = self._foreign or SpanningWalker(
                root, plan, BoundaryRules(root, self._mounts, config.cross_mounts), start
            )
        except OSError as error:
            raise Refusal(f"Cannot scan {quoted(root)}: {error.strerror}.") from None

    def so_far(self) -> "Scan":
        """Returns what has been found. A finished scan that knows every file also has its series."""
        # Imported late, so that `elbowroom scan` is already walking while numpy loads.
        from elbowroom.protocol.messages.disk import Scan
        from elbowroom.protocol.tree.measured import Tree
        from elbowroom.protocol.tree.series import with_series
        from elbowroom.services.cleanup.finding.inspection import Inspection

        ended = self.walker.wait(0)
        seconds = time.monotonic() - self._clock
        walk, foreign = self.walker.result(), self._foreign
        tree = Tree(foreign.folder if foreign else self._root, walk)
        return Scan(
            self._root,
            Tree(tree.root, with_series(tree)) if ended and tree.knows_every_file else tree,
            foreign.measured if foreign else self._started,
            seconds,
            self.walker.name,
            "done" if ended else "scanning",
            foreign.volume if foreign else _volume_of(self._root),
            local=foreign is None,
            cross_mounts=self._cross_mounts,
            crossings=self._crossings(),
            home=None if foreign else real_home(),
            root_aliases=() if foreign else name_aliases(self._root),
            exclude=self._exclude,
            inspection=Inspection(self._catalogue),
        )

    def _crossings(self) -> "tuple[Crossing, ...]":
        from elbowroom.protocol.messages.disk import Crossing

        entered = list(self.walker.entered) if isinstance(self.walker, SpanningWalker) else []
        own = mount_of(self._root, self._mounts)
        tops = {own.device: self._root} if own else {}
        for boundary in entered:
            tops.setdefault(boundary.mount.device, boundary.path)
        return tuple(
            Crossing(each.path, each.mount.file_system, tops[each.mount.device], _volume_of(each.path))
            for each in sorted(entered, key=lambda boundary: boundary.path)
        )


def _start_foreign_walk(plan: WalkPlan) -> "ForeignWalker":
    """Starts reading an export or an ssh folder, keeping the same files by name as a local walk.

    Exclusions describe this machine, so they do not apply.
    """
    from elbowroom.native.builder import WalkBuilder
    from elbowroom.services.disk.sources.ncdu_import import ImportWalker
    from elbowroom.services.disk.sources.ssh import SshWalker

    builder = WalkBuilder(plan.notable, plan.large)
    if is_remote(plan.root):
        return SshWalker(Remote.parse(plan.root), builder)
    return ImportWalker(plan.root, builder)


def with_fresh_volumes(scan: "Scan") -> "Scan":
    """Measures again the space on each file system that a local scan covers."""
    from attrs import evolve

    crossings = tuple(evolve(crossing, volume=_volume_of(crossing.path)) for crossing in scan.crossings)
    return evolve(scan, volume=_volume_of(scan.root), crossings=crossings)


def _volume_of(path: str) -> "Volume | None":
    from elbowroom.protocol.messages.disk import Volume
    from elbowroom.services.host.volumes import read_space

    try:
        space = read_space(path)
    except OSError:
        return None
    return Volume(space.total, space.used, space.free)
