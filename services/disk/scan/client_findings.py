"""Gives each client of a shared scan the findings for its own variables, such as `CARGO_HOME`."""

from functools import lru_cache

import anyio
from attrs import evolve

from elbowroom.protocol.messages.disk import Scan
from elbowroom.services.cleanup.catalogue.loading import Catalogue
from elbowroom.services.cleanup.catalogue.rules import LOCATION, Cache, Managed, Protection
from elbowroom.services.cleanup.finding.inspection import Inspection, inspected, with_catalogue
from elbowroom.services.host.environment import environment

# These say where commands are installed, and so which folders their launchers still need.
_COMMAND_FOLDERS = ("PATH", "PNPM_HOME")

_ENVIRONMENTS_KEPT = 8


class ClientFindings:
    """This holds one scan's inspections. Make it on behalf of the client that the scan was inspected for."""

    def __init__(self, scan: Scan) -> None:
        self._by_values = {_values(scan): Inspection.of(scan)}
        self._inspecting = anyio.Lock()

    async def attached_to(self, scan: Scan) -> Scan:
        """Returns the scan with the current client's findings, which are computed on its first request."""
        shared, values = Inspection.of(scan), _values(scan)
        if not scan.local or shared.findings is None:
            return scan
        if values not in self._by_values:
            async with self._inspecting:
                if values not in self._by_values:
                    blank = with_catalogue(scan, shared.catalogue, shared.git_answers)
                    own = await anyio.to_thread.run_sync(inspected, blank, abandon_on_cancel=True)
                    if len(self._by_values) >= _ENVIRONMENTS_KEPT:
                        self._by_values.popitem()
                    self._by_values[values] = Inspection.of(own)
        inspection = self._by_values[values]
        return scan if inspection is shared else evolve(scan, inspection=inspection)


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
