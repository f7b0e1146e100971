"""Combines evidence and marks, to say what could be removed and what stands in the way."""

import posixpath
import time
from collections.abc import Iterable
from functools import cache, cached_property

from attrs import evolve, field, frozen

from elbowroom.protocol.marks import MarkIndex, objection
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import Mark, Verdict
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Table, enclosed_links, outward_links
from elbowroom.protocol.units import format_size
from elbowroom.services.cleanup.evidence import Evidence
from elbowroom.services.cleanup.files.series import members_of
from elbowroom.services.cleanup.finding.findings import Findings, ManagedItem
from elbowroom.services.cleanup.finding.index import within
from elbowroom.services.cleanup.finding.inspection import findings_of
from elbowroom.services.cleanup.finding.mounts import note_on_mounts
from elbowroom.services.cleanup.judging.needs.dependence import Dependence
from elbowroom.services.cleanup.judging.needs.usage import LATEST_USAGE, Usage
from elbowroom.services.host.shared_blocks import NO_SHARES, unfreed_bytes

# A difference smaller than this share of a size does not show in three significant figures.
_NOTICEABLE = 1 / 100

_UNVERIFIED = "Its safe mark has no record of what it held then. Mark it again if that still stands."


@frozen
class Candidate:
    """A place, with all that bears on removing it."""

    place: Place
    evidence: Evidence
    freed: int
    mark: Mark | None
    """The mark on the place itself, not an inherited one."""
    keep: str | None
    """A sentence that describes a `keep` mark on the place, above it or in it."""
    doubts: tuple[str, ...]
    """The doubts that no `safe` mark has answered."""
    needs: tuple[str, ...] = ()
    """Sentences that name the processes and links that need the place.

    No mark answers them, and they are in `doubts` too.
    """
    link: str | None = None
    """The item of `needs` that names a link or a launcher."""
    members: tuple[str, ...] = ()
    """The paths of its files, if it is a series."""
    unfreed: int = 0
    """The bytes left out of `freed`, because reflinked copies or snapshots hold the same blocks."""

    @property
    def paths(self) -> tuple[str, ...]:
        """What would be removed."""
        return self.members or (self.evidence.path,)

    @property
    def sharing_note(self) -> str | None:
        """How much removal would not free for shared blocks, if that is enough to mention."""
        if self.unfreed <= self.freed * _NOTICEABLE:
            return None
        shared = f"{format_size(self.unfreed)} of its size is shared with reflinked copies or snapshots"
        return f"{shared}, so removing it frees {'that much less' if self.freed else 'nothing'}."

    @property
    def obstacle(self) -> str | None:
        """Why the place may not be removed, if so.

        The user's `safe` mark unprotects a program or its state, but never precious or system files.
        """
        by_user = self.mark is not None and (self.mark.author, self.mark.verdict) == ("user", "safe")
        overruled = by_user and self.evidence.protected_path and not self.evidence.protected_path.absolute
        return self.keep or (None if overruled else self.evidence.protection)

    @property
    def verdict(self) -> Verdict:
        """The verdict that the evidence and marks suggest. Only what regenerates is ever safe."""
        if self.obstacle:
            return "keep"
        return "safe" if self.evidence.regenerates and not self.doubts else "review"


@frozen(eq=False)
class Appraisal:
    """An appraisal judges the places of one scan as candidates for removal."""

    scan: Scan
    now: float
    marks: tuple[Mark, ...]
    """A `keep` among these marks applies even if the tree does not have its path."""
    known_usage: Usage | None = None
    """A recent reading of the processes, given to save another."""
    asked: float = field(factory=time.monotonic)
    """Without `known_usage`, the processes are read after this time."""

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
        kept = {
            folder for folder in {item.folder for item in items} if self._apart_from_links(Place(folder)).keep
        }
        return sorted(
            (item for item in items if item.folder not in kept), key=lambda item: (-item.freed, item.command)
        )

    def targets(self, top: int = 0) -> list[Candidate]:
        """Lists the cleanup targets in a folder, by the bytes that each would free, most first."""
        span = range(top, self.scan.tree.end[top])
        return ranked(self.candidate(Place(folder)) for folder in self._listed if folder in span)

    def leftovers(self, top: int = 0) -> list[Candidate]:
        """Returns the leftover files and series in a folder, by the bytes that each would free."""
        span = range(top, self.scan.tree.end[top])
        return ranked(self.candidate(place) for place in self.findings.leftovers if place.folder in span)

    def suggestions(self, top: int = 0) -> list[Candidate]:
        """Returns the targets and the leftovers in a folder, in one ranking."""
        return ranked((*self.targets(top), *self.leftovers(top)))

    def offers(self) -> list[Candidate]:
        """Lists the cleanup targets, and whatever else is marked safe."""
        marked = (self.scan.tree.find(mark.path) for mark in self.marks if mark.verdict == "safe")
        places = {*map(Place, self._listed), *self.findings.leftovers, *filter(None, marked)}
        return ranked(map(self.candidate, places))

    def candidate(self, place: Place) -> Candidate:
        """Gathers all that bears on removing a place. The first call blocks, to read processes and links."""
        candidate = self._apart_from_links(place)
        target = self.findings.targets.get(place.folder) if place.file is None else None
        links = (self._dependence.on(path, target) for path in candidate.paths)
        if link := next(filter(None, links), None):
            return evolve(
                candidate, doubts=(link, *candidate.doubts), needs=(link, *candidate.needs), link=link
            )
        return candidate

    def _apart_from_links(self, place: Place) -> Candidate:
        tree = self.scan.tree
        evidence = Evidence.of(self.scan, self.findings, place, self.now)
        path = evidence.path
        mark = self._mark_index.on(path)
        vouched_by = mark.author if mark and mark.verdict == "safe" else None

        keep = objection(path, self._mark_index.keep_against(path))
        review = objection(path, self._mark_index.review_against(path))

        if place.file is None:
            freed = tree.freed[place.folder]
        else:
            entry = tree.walk.entries[place.file]
            freed = entry["bytes"] if entry["links"] <= 1 else 0
        unfreed = self._unfreed([place])
        unanswered = {"user": (), "agent": evidence.about_contents, None: evidence.doubts}[vouched_by]
        if mark and mark.unverified and (evidence.doubts or not evidence.regenerates):
            unanswered = (*evidence.doubts, _UNVERIFIED)
        members = tuple(
            posixpath.join(posixpath.dirname(path), name) for name, _ in members_of(self.scan, place)
        )
        needs = tuple(filter(None, map(self.usage.of, members or [path])))[:1]
        return Candidate(
            place,
            evidence,
            int(freed) - unfreed,
            mark,
            keep,
            (*needs, *filter(None, [review]), *unanswered),
            needs,
            members=members,
            unfreed=unfreed,
        )

    def freed(self, targets: Iterable[Candidate]) -> int:
        """Returns the bytes freed by removing these targets together.

        That exceeds the sum of each one's where hard links or shared blocks join them, as between a store
        and its users.
        """
        tree, candidates = self.scan.tree, list(targets)
        folders = frozenset(each.place.folder for each in candidates if each.place.file is None)
        # A clone is listed beside the targets and leftovers in it, which must not count twice.
        outermost = [
            each for each in candidates if not any(step.folder in folders for step in tree.above(each.place))
        ]
        in_files = sum(each.freed + each.unfreed for each in outermost if each.place.file is not None)
        return _freed_together(tree, folders) + in_files - self._unfreed([each.place for each in outermost])

    def shares(self, place: Place) -> Table:
        """Returns a place's holds on shared blocks. The first call blocks, to ask the disk."""
        blocks = self.findings.shared_blocks
        return blocks.within(self.scan.tree, place) if blocks else NO_SHARES

    def _unfreed(self, places: list[Place]) -> int:
        tree = self.scan.tree
        entries = [tree.walk.entries[tree.entries_at(place)] for place in places]
        return unfreed_bytes(list(map(self.shares, places)), entries)

    def shared(self, candidate: Candidate) -> int:
        """Returns the bytes that hard links elsewhere would keep on disk, or 0 if too few to mention."""
        tree = self.scan.tree
        shared = int(outward_links(tree.walk.entries[tree.entries_at(candidate.place)])["bytes"].sum())
        return shared if shared > candidate.freed * _NOTICEABLE else 0

    def amount(self, freed: int) -> str:
        return ("at most " if self.findings.may_clone and freed else "") + format_size(freed)

    @cached_property
    def _listed(self) -> list[int]:
        """The targets' folders. Whoever scans one clone wants to hear of what is in it."""
        return [*self.findings.targets, *(folder for folder in self.findings.clones if folder)]

    @cached_property
    def _dependence(self) -> Dependence:
        starred = cache(lambda folder: self._apart_from_links(Place(folder)).verdict == "safe")
        return Dependence(self.scan, self.findings, starred)

    @cached_property
    def _mark_index(self) -> MarkIndex[Mark]:
        return MarkIndex(self.marks)


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Sorts candidates by the bytes that each would free, most first."""
    return sorted(candidates, key=lambda candidate: (-candidate.freed, candidate.evidence.path))


def _freed_together(tree: Tree, folders: frozenset[int]) -> int:
    going = within(tree, folders)
    entries = tree.walk.entries
    linked = enclosed_links(entries[(entries["links"] > 1) & going[entries["folder"]]])
    return int(tree.walk.folders["bytes"][going].sum() + linked["bytes"].sum())
