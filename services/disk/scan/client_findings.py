"""Gives each client of a shared scan the findings for its own variables, such as `CARGO_HOME`."""

import time
from copy import copy
from functools import lru_cache
from typing import NamedTuple

import anyio
from attrs import evolve

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.services.cleanup.catalogue.loading import Catalogue
from elbowroom.services.cleanup.catalogue.rules import LOCATION, Cache, Managed, Protection
from elbowroom.services.cleanup.finding.carrying import carried
from elbowroom.services.cleanup.finding.inspection import Inspection, inspected, without_findings
from elbowroom.services.host.environment import environment

# These say where commands are installed, and so which folders their launchers still need.
_COMMAND_FOLDERS = ("PATH", "PNPM_HOME")

_ENVIRONMENTS_KEPT = 8

# In a tree of this many folders, finding everything again costs far more than following a change. The labels
# of a listing may then lag behind the tree for so many seconds.
_LARGE_TREE = 10_000
_LAG = 30


class _Known(NamedTuple):
    inspection: Inspection
    usable_until: float | None = None
    """This is set if the findings were carried over from an earlier tree."""


class ClientFindings:
    """This holds one tree's inspections. Make it on behalf of the client that the scan was inspected for."""

    def __init__(self, scan: Scan) -> None:
        self._by_values = {_values(scan): _Known(Inspection.of(scan))}
        self._inspecting = anyio.Lock()

    async def attached_to(self, scan: Scan, *, exact: bool = True) -> Scan:
        """Returns the scan with the current client's findings, which are computed on its first request."""
        values = _values(scan)
        if not scan.local or scan.status != "done":
            return scan
        if not self._will_do(values, exact):
            async with self._inspecting:
                if not self._will_do(values, exact):
                    await self._inspect(scan, values)
        inspection = self._by_values[values].inspection
        return scan if inspection is scan.inspection else evolve(scan, inspection=inspection)

    def moved_to(self, tree: Tree, numbers: Column) -> "ClientFindings":
        """Returns the findings for a changed tree, in which each earlier folder has this number. Blocking."""
        moved = copy(self)
        moved._by_values = {}
        for values, (known, usable_until) in list(self._by_values.items()):
            findings = None
            if known.tree and known.findings and len(tree) >= _LARGE_TREE:
                findings = carried(known.findings, known.tree, tree, numbers)
            inspection = evolve(known, tree=tree if findings else None, findings=findings)
            moved._by_values[values] = _Known(inspection, usable_until or time.time() + _LAG)
        return moved

    def _will_do(self, values: tuple[str | None, ...], exact: bool) -> bool:
        known = self._by_values.get(values)
        if known is None or known.inspection.findings is None:
            return False
        return known.usable_until is None or (not exact and time.time() < known.usable_until)

    async def _inspect(self, scan: Scan, values: tuple[str | None, ...]) -> None:
        known = self._by_values.get(values)
        blank = without_findings(evolve(scan, inspection=known.inspection) if known else scan)
        own = await anyio.to_thread.run_sync(inspected, blank, abandon_on_cancel=True)
        if not known and len(self._by_values) >= _ENVIRONMENTS_KEPT:
            self._by_values.popitem()
        self._by_values[values] = _Known(Inspection.of(own))


def _values(scan: Scan) -> tuple[str | None, ...]:
    return tuple(map(environment().get, _variables_read(Inspection.of(scan).catalogue)))


@lru_cache(maxsize=4)
def _variables_read(catalogue: Catalogue) -> tuple[str, ...]:
    rules: list[Cache | Managed | Protection] = [
        *catalogue.caches,
        *catalogue.managed,
        *catalogue.protections,
    ]
    starts = filter(None, (LOCATION.fullmatch(location) for rule in rules for location in rule.locations))
    return (*_COMMAND_FOLDERS, *{name for start in starts if (name := start["variable"] or start["braced"])})
