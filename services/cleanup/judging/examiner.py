"""Gathers the facts about the places of one scan, and lists them as items. Blocking."""

import math
import time
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from weakref import WeakKeyDictionary

from attrs import evolve, field, frozen

from elbowroom.protocol.marks import MarkIndex
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.paths import lineage
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Table, enclosed_links, outward_links
from elbowroom.protocol.units import format_size
from elbowroom.services.cleanup.finding.backups import named_like_a_backup
from elbowroom.services.cleanup.finding.findings import Findings, ManagedItem
from elbowroom.services.cleanup.finding.index import within
from elbowroom.services.cleanup.finding.inspection import findings_of
from elbowroom.services.cleanup.finding.mounts import note_on_mounts
from elbowroom.services.cleanup.finding.parts import parts_of
from elbowroom.services.cleanup.judging.facts import Facts, Proof
from elbowroom.services.cleanup.judging.item import NOTICEABLE, Item, ranked
from elbowroom.services.cleanup.judging.judge import judge
from elbowroom.services.cleanup.judging.needs.dependence import Dependence
from elbowroom.services.cleanup.judging.needs.links import Links, links_into
from elbowroom.services.cleanup.judging.needs.usage import LATEST_USAGE, Usage
from elbowroom.services.cleanup.judging.proof.claims import IN_PASSING, Patience, Proofs
from elbowroom.services.cleanup.judging.proof.prover import PROVER, Prover
from elbowroom.services.cleanup.judging.reach import why_out_of_reach
from elbowroom.services.host.shared_blocks import NO_SHARES, unfreed_bytes

# The parts of each target that has had a fault, by the target's path.
_PARTS: WeakKeyDictionary[Findings, dict[str, list[tuple[int, str]]]] = WeakKeyDictionary()


@frozen(eq=False)
class Examiner:
    """Gathers the facts about the places of one scan, at one moment, for the judge."""

    scan: Scan
    now: float
    marks: tuple[Mark, ...]
    """A `keep` among these marks applies even if the tree does not have its path."""
    known_usage: Usage | None = None
    """A recent reading of the processes, given to save another."""
    asked: float = field(factory=time.monotonic)
    """Without `known_usage`, the processes are read after this time."""
    patience: Patience = IN_PASSING
    prover: Prover = PROVER
    confirmed: float | None = None
    """Set by the last check: proofs made since this time stand, and no link is sought beyond the scan."""

    @cached_property
    def proofs(self) -> Proofs:
        return Proofs(self.scan, self.findings, self.prover, self.patience, self.confirmed)

    @cached_property
    def findings(self) -> Findings:
        return findings_of(self.scan)

    @cached_property
    def usage(self) -> Usage:
        """What processes use. The first call blocks to read that, and later calls reuse it."""
        return self.known_usage or (LATEST_USAGE.since(self.asked) if self.scan.local else Usage())

    @property
    def notes(self) -> list[str]:
        """Lists sentences on what could not be checked."""
        return [*self.not_looked_at(), *filter(None, [self.usage.caveat])]

    def not_looked_at(self, top: int = 0) -> list[str]:
        """Lists sentences on the places in or around a folder where more might go than was found."""
        end = self.scan.tree.end
        mounts = note_on_mounts(self.scan.tree, self.findings, top)
        notes = [
            note.text
            for note in self.findings.notes
            if any(top <= folder < end[top] or folder <= top < end[folder] for folder in note.folders)
        ]
        return [*notes, mounts] if mounts else notes

    def managed(self, top: int = 0) -> list[ManagedItem]:
        """Lists what owners' commands would free in a folder, most first, but nothing that a keep binds."""
        span = range(top, self.scan.tree.end[top])
        items = [item for item in self.findings.managed if item.folder in span]
        folders = {item.folder for item in items}
        kept = {folder for folder in folders if self._mark_index.keep_against(self.scan.tree.path(folder))}
        return sorted(
            (item for item in items if item.folder not in kept), key=lambda item: (-item.freed, item.command)
        )

    def targets(self, top: int = 0) -> list[Item]:
        """Lists the cleanup targets in a folder, by the bytes that each would free, most first."""
        self.check(top)
        span = range(top, self.scan.tree.end[top])
        wholes = [self.item(Place(folder)) for folder in self.findings.targets if folder in span]
        # Whoever scans one clone wants to hear of what is in it.
        clones = (self.item(Place(folder)) for folder in self.findings.clones if folder and folder in span)
        parts = (part for whole in wholes for part in self._sound_parts(whole))
        return ranked((*wholes, *parts, *(clone for clone in clones if not clone.facts.borrower)))

    def check(self, top: int = 0, patience: Patience | None = None) -> None:
        """Has the files of the targets in a folder checked, and waits as long as `patience` allows."""
        span = range(top, self.scan.tree.end[top])
        self.proofs.gather(
            (each for folder, each in self.findings.targets.items() if folder in span), patience
        )

    def _sound_parts(self, whole: Item) -> Iterator[Item]:
        """Yields the outermost parts of a doubted target that have fewer kinds of fault than it has."""
        tree, target = self.scan.tree, whole.facts.target
        if not (target and target.rule.parts and (faults := _faults(whole.facts))):
            return
        known = _PARTS.setdefault(self.findings, {})
        if whole.path not in known:
            known[whole.path] = list(parts_of(tree, whole.place.folder, target.rule.parts))
        listed: set[str] = set()
        for folder, name in known[whole.path]:
            path = f"{whole.path}/{name}"
            proof = self.proofs.of(target, path)
            if not (proof and proof.strangers) and listed.isdisjoint(lineage(path)):
                part = self.item(Place(folder))
                if not part.facts.protected and _faults(part.facts) < faults:
                    listed.add(path)
                    yield part

    def leftovers(self, top: int = 0) -> list[Item]:
        """Returns the leftover files and series in a folder, by the bytes that each would free."""
        span = range(top, self.scan.tree.end[top])
        return ranked(self.item(place) for place in self.findings.leftovers if place.folder in span)

    def suggestions(self, top: int = 0) -> list[Item]:
        """Returns the targets and the leftovers in a folder, in one ranking."""
        return ranked((*self.targets(top), *self.leftovers(top)))

    def removable(self) -> list[Item]:
        """Lists the cleanup targets, and whatever else is marked safe."""
        marked = (self.scan.tree.find(mark.path) for mark in self.marks if mark.verdict == "safe")
        listed = self.suggestions()
        return ranked((*listed, *map(self.item, set(filter(None, marked)) - {item.place for item in listed})))

    def item(self, place: Place) -> Item:
        """Gathers all that bears on removing a place. The first call blocks, to read processes and links."""
        tree, facts = self.scan.tree, self._apart_from_links(place)
        target = (
            facts.target
            if facts.target and facts.target.regenerates and facts.target.path == facts.path
            else None
        )
        links = (self._dependence.on(path, target) for path in self._paths(place, facts.path))
        if link := next(filter(None, links), None):
            facts = evolve(facts, link=link, borrower=self._dependence.borrower(facts.path))
        if place.file is None:
            freed = tree.freed[place.folder]
        else:
            entry = tree.entry(place.file)
            freed = entry["bytes"] if entry["links"] <= 1 else 0
        unfreed = self._unfreed([place])
        return Item(place, facts, int(freed) - unfreed, unfreed)

    def _apart_from_links(self, place: Place) -> Facts:
        scan, marks = self.scan, self._mark_index
        path, target, protected = self.findings.at(scan.tree, place)
        is_folder, written = place.file is None, target.project_written if target else 0
        return Facts(
            path=path,
            target=target,
            proof=self.proofs.of(target, path) if target else None,
            links_pending=self._links.unfinished,
            lookalike=self.findings.lookalikes.get(place.folder) if is_folder else None,
            partly_unread=is_folder and bool(scan.tree.gaps[place.folder]),
            project_idle=self.now - written if written else None,
            in_use=next(filter(None, map(self.usage.of, self._paths(place, path))), None),
            backup=named_like_a_backup(path, scan.home or "/"),
            protected=protected,
            out_of_reach=why_out_of_reach(scan, place, path),
            mark=marks.on(path),
            keep=marks.keep_against(path),
            review=marks.review_against(path),
        )

    def _paths(self, place: Place, path: str) -> list[str]:
        """Returns what would be removed: each file of a series, or else the place itself."""
        tree = self.scan.tree
        return [tree.path(place.folder, file) for file in tree.members(place).tolist()] or [path]

    def freed(self, items: Iterable[Item]) -> int:
        """Returns the bytes freed by removing these items together.

        That exceeds the sum of each one's where hard links or shared blocks join them, as between a store
        and its users.
        """
        tree, items = self.scan.tree, list(items)
        folders = frozenset(each.place.folder for each in items if each.place.file is None)
        # A clone is listed beside the targets and leftovers in it, which must not count twice.
        outermost = [
            each for each in items if not any(step.folder in folders for step in tree.above(each.place))
        ]
        in_files = sum(each.freed + each.unfreed for each in outermost if each.place.file is not None)
        return _freed_together(tree, folders) + in_files - self._unfreed([each.place for each in outermost])

    def shares(self, place: Place) -> Table:
        """Returns a place's holds on shared blocks. The first call blocks, to ask the disk."""
        blocks = self.findings.shared_blocks
        return blocks.within(self.scan.tree, place) if blocks else NO_SHARES

    def _unfreed(self, places: list[Place]) -> int:
        tree = self.scan.tree
        entries = [tree.entries_of(place) for place in places]
        return unfreed_bytes(list(map(self.shares, places)), entries)

    def shared(self, item: Item) -> int:
        """Returns the bytes that hard links elsewhere would keep on disk, or 0 if too few to mention."""
        tree = self.scan.tree
        shared = int(outward_links(tree.entries_of(item.place))["bytes"].sum())
        return shared if shared > item.freed * NOTICEABLE else 0

    def amount(self, freed: int) -> str:
        """Words a number of freed bytes, as an upper bound where files may be clones of each other."""
        return ("at most " if self.findings.may_clone and freed else "") + format_size(freed)

    @cached_property
    def _links(self) -> Links:
        if not self.scan.local:
            return Links()
        seconds = None if self.patience.at_most == math.inf else self.patience.at_most
        return links_into(self.scan, self.findings, seconds, beyond=self.confirmed is None)

    @cached_property
    def _dependence(self) -> Dependence:
        starred = cache(lambda folder: judge(self._apart_from_links(Place(folder))).verdict == "safe")
        return Dependence(self.scan, self.findings, self._links.found, starred)

    @cached_property
    def _mark_index(self) -> MarkIndex[Mark]:
        return MarkIndex(self.marks)


def _faults(facts: Facts) -> set[str]:
    proof = facts.proof or Proof()
    found = {"protected": facts.protected, "strangers": proof.strangers, "gaps": proof.gaps}
    return {name for name, fault in found.items() if fault}


def _freed_together(tree: Tree, folders: frozenset[int]) -> int:
    going = within(tree, folders)
    entries = tree.walk.entries
    linked = enclosed_links(entries[(entries["links"] > 1) & going[entries["folder"]]])
    return int(tree.walk.folders["bytes"][going].sum() + linked["bytes"].sum())
