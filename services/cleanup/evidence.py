"""Gathers the case for and against removing a place, for `explain`, `annotate` and the user's review."""

import re

from attrs import frozen

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.text import escape
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.units import DAY
from elbowroom.services.cleanup.finding.findings import Findings, ProtectedPath, Surroundings, Target

# A project untouched for longer than a holiday will not miss its build tomorrow.
ACTIVE_WITHIN = 30 * DAY

# How the name of a folder ends while Elbowroom deletes it, and so after an interruption.
HALF_DELETED = re.compile(r"\.half-deleted-\d+(?=/|$)")

RETURNS = {
    "itself": "Comes back by itself",
    "on-command": "Comes back only on command",
    "never": "Does not come back",
}


@frozen
class Evidence:
    """Evidence is what a scan and the catalogue say of one place, apart from any marks."""

    path: str
    target: Target | None
    """The cleanup target that the place is, or lies in."""
    protected_path: ProtectedPath | None
    """The most strictly protected path that the place is, lies in or contains."""
    about_contents: tuple[str, ...]
    """The doubts that all of the place would come back.

    An agent sees no contents, so cannot answer them.
    """
    about_use: tuple[str, ...]
    """The doubts that the place can be spared just now."""

    @classmethod
    def of(cls, scan: Scan, findings: Findings, place: Place, now: float) -> "Evidence":
        tree = scan.tree
        clone = findings.clones.get(place.folder) if place.file is None else None
        if place.file is None and (itself := clone or findings.targets.get(place.folder)):
            path, (target, around) = itself.path, Surroundings(itself)
        else:
            path, (target, around) = tree.path(*place), findings.surroundings(tree, place)
            target = findings.leftovers.get(place, target)
        held = [each for each in findings.contained(tree, place) if not (clone and clone.has_on_remote(each))]
        own = [target.protected] if target and target.protected else []
        protected = (*around, *held, *own)
        protected_path = max(protected, key=lambda protected_path: protected_path.absolute, default=None)

        about_use = []
        if target and target.project_written == 0:
            about_use.append("Its project's last activity is unknown.")
        elif target and target.project_written and now - target.project_written < ACTIVE_WITHIN:
            about_use.append("Its project is active.")
        doubts = list(target.doubts if target else ())
        if HALF_DELETED.search(path):
            doubts.append("It is half deleted: a removal was interrupted.")
        if target and target.path != path:
            doubts.append("Removing only a part can leave the rest unusable.")
        if place.file is None:
            if place.folder in findings.lookalikes:
                doubts.append(findings.lookalikes[place.folder])
            if tree.gaps[place.folder]:
                doubts.append("Part of it was not read.")
        return cls(path, target, protected_path, tuple(doubts), tuple(about_use))

    @property
    def doubts(self) -> tuple[str, ...]:
        return self.about_contents + self.about_use

    @property
    def regenerates(self) -> bool:
        return self.target is not None and self.target.regenerates

    @property
    def protection(self) -> str | None:
        return self.protected_path.seen_from(self.path) if self.protected_path else None


def consequences(target: Target) -> str:
    rule = target.rule
    command = escape(target.command) or rule.clean
    return f"{RETURNS[rule.returns]}. {rule.cost}" + (f" Its own command: {command}" if command else "")
