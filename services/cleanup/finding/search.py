"""Applies the catalogue to a tree, to find its caches, artifacts and protected paths."""

import os
import posixpath
from collections.abc import Iterable

import numpy as np
from attrs import evolve

from elbowroom.native.mounts import file_system_of
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.tree.tables import Column
from elbowroom.services.cleanup.catalogue.loading import Catalogue
from elbowroom.services.cleanup.catalogue.rules import Protection
from elbowroom.services.cleanup.finding.ancestry import Ancestry
from elbowroom.services.cleanup.finding.answers import ProgramAnswers
from elbowroom.services.cleanup.finding.artifacts import ArtifactSearch
from elbowroom.services.cleanup.finding.caches import CacheSearch, in_other_home
from elbowroom.services.cleanup.finding.clones import CloneSearch, repositories_in
from elbowroom.services.cleanup.finding.findings import Findings, Note, ProtectedPath, Surroundings, Target
from elbowroom.services.cleanup.finding.index import NameIndex, within
from elbowroom.services.cleanup.finding.layout import Layout, find_layout, notes_on_homes
from elbowroom.services.cleanup.finding.locations import Locator
from elbowroom.services.cleanup.finding.managed.search import find_stores, protection_of
from elbowroom.services.cleanup.finding.managed.store import ManagedStore
from elbowroom.services.cleanup.finding.protections import Hit, ProtectionSearch
from elbowroom.services.cleanup.finding.tracking import GitAnswers
from elbowroom.services.cleanup.finding.variables import Variables

_WITHOUT_CLONES = {"ext2", "ext3", "ext4", "tmpfs", "vfat", "exfat", "f2fs", "ntfs3"}

_HOME = Protection(id="home", kind="system", what="a home folder", locations=("~",))


def discover(
    scan: Scan, catalogue: Catalogue, known: GitAnswers, answers: ProgramAnswers | None
) -> tuple[Findings, GitAnswers]:
    """Returns a scan's findings, and the answers of git that they rest on. Blocking.

    Without `answers`, it leaves out the clones, the managed items and the notes.
    """
    return _Search(scan, catalogue).run(known, answers)


class _Search:
    """One application of the catalogue to one scan."""

    def __init__(self, scan: Scan, catalogue: Catalogue) -> None:
        self._scan, self._catalogue = scan, catalogue
        self._ancestry = Ancestry.of(scan, catalogue.notable)
        self._tree = self._ancestry.tree
        self._index = NameIndex(self._tree, catalogue.names)
        self._locator = Locator(self._tree, scan.local, Variables(catalogue.variables))
        self._homes = {place.folder for place, _ in self._locator.own("~") if place.file is None}
        self._protections = ProtectionSearch(self._tree, self._index, self._locator, self._homes)

    def run(self, known: GitAnswers, answers: ProgramAnswers | None) -> tuple[Findings, GitAnswers]:
        tree, catalogue = self._tree, self._catalogue
        hits = [hit for rule in catalogue.protections for hit in self._protections.protected_by(rule)]
        layout = self._layout(hits)
        hits += (
            hit for rule in catalogue.protections for hit in self._protections.elsewhere(rule, layout.systems)
        )
        homes = {*self._homes, *layout.homes}

        # A cache may lie among a program's state, but not in what is precious.
        barred = self._inside(
            hit.place.folder for hit in hits if hit.is_folder and hit.rule.kind == "precious"
        )
        barred[[hit.place.folder for hit in hits if hit.is_folder]] = True
        caches = CacheSearch(tree, self._index, self._locator, self._scan.local)
        caches.run(catalogue.caches, barred, homes)
        stores = self._stores(layout, caches.targets, hits)
        hits += (
            Hit(place, protection_of(each.rule), located=True) for each in stores for place in each.places
        )

        # A service's home lies in a system folder, but its projects are searched like anyone's.
        system = [hit for hit in hits if hit.rule.id == "system"]
        in_system = [
            home for home in layout.homes if any(self._is_system_around(hit, [home]) for hit in system)
        ]
        programs = self._inside(self._hidden_folders())
        artifacts = ArtifactSearch(tree, self._index, homes, self._ancestry.folders_above, self._scan.local)
        environments = artifacts.environments(catalogue.artifacts, programs)
        barred = self._barred_to_artifacts(hits, caches.targets, environments, in_system)
        barred[[step for folder in (*caches.targets, *homes) for step in tree.lineage(folder)]] = True
        artifacts.run(catalogue.artifacts, barred, programs, known)
        targets = caches.targets | artifacts.targets
        for home in in_system:  # A service may run from what looks like a project.
            for folder in filter(range(home, tree.end[home]).__contains__, artifacts.targets):
                targets[folder] = in_other_home(targets[folder], tree.path(home))

        users_own = self._protections.users_own(hits, targets)
        findings = self._in_scan(targets, users_own, caches.lookalikes | artifacts.lookalikes)
        depth = self._ancestry.folders_above
        findings = evolve(findings, service_homes=[max(home - depth, 0) for home in in_system])
        if answers:
            clones = self._clones(barred | programs, targets, hits, answers)
            findings = self._with_extras(findings, clones, stores, layout, answers)
        return findings, artifacts.git_answers

    def _layout(self, hits: list[Hit]) -> Layout:
        """Finds the other systems and homes, and tells the locator of the homes."""
        tree, catalogue = self._tree, self._catalogue
        built = self._index.folders(*(name for rule in catalogue.artifacts for name in rule.names))
        cached = (place for rule in catalogue.caches for place, _ in self._locator.own(*rule.locations))
        stores = find_stores(catalogue.managed, tree, self._index, self._locator, [0])
        places = (
            *(hit.place for hit in hits if hit.is_folder),
            *cached,
            *(place for each in stores for place in each.places),
        )
        claimed = self._inside([*built.tolist(), *(folder for folder, file in places if file is None)])
        layout = find_layout(tree, self._index, self._locator, catalogue, claimed, self._scan.local)
        self._locator.other_homes = [tree.path(home) for home in layout.homes]
        return layout

    def _stores(self, layout: Layout, caches: dict[int, Target], hits: list[Hit]) -> list[ManagedStore]:
        """Finds the outermost managed stores. A cache rule of the user's for the same place outranks one."""
        tree = self._tree
        found = find_stores(self._catalogue.managed, tree, self._index, self._locator, layout.tops)
        precious = (hit.place.folder for hit in hits if hit.is_folder and hit.rule.kind == "precious")
        barred = self._inside(precious)
        of_parts = [store for store in found if store.parts and not barred[store.folder]]
        found = [store for store in found if not store.parts]
        barred |= self._inside(caches)
        of_files = [store for store in found if store.files and not barred[store.folder]]
        barred[[step for folder in (*caches, *self._homes) for step in tree.lineage(folder)]] = True
        stores = {store.folder: store for store in found if not (store.files or barred[store.folder])}
        outermost = tree.outermost(np.fromiter(stores, np.intp)).tolist()
        return [*(stores[each] for each in outermost), *of_files, *of_parts]

    def _barred_to_artifacts(
        self, hits: list[Hit], caches: Iterable[int], environments: set[int], service_homes: list[int]
    ) -> Column:
        """Says of each folder whether it lies in a cache or in a protected folder, where no artifact is."""
        # A conda environment is an installed program, unless it is a project's.
        protected = [
            hit
            for hit in hits
            if hit.is_folder
            and (hit.located or hit.rule.kind != "program" or hit.place.folder not in environments)
        ]
        binding = (hit.place.folder for hit in protected if not self._is_system_around(hit, service_homes))
        barred = self._inside(hit.place.folder for hit in protected) & ~self._inside(service_homes)
        barred |= self._inside([*caches, *binding])
        return barred

    def _is_system_around(self, hit: Hit, homes: list[int]) -> bool:
        """Says whether a hit is a system folder, such as /var/lib, that holds one of these homes."""
        folder = hit.place.folder
        return hit.rule.id == "system" and any(folder < home < self._tree.end[folder] for home in homes)

    def _hidden_folders(self) -> list[int]:
        """Returns the folders of homes in which programs keep their own files."""
        others = (place for place, _, _ in self._locator.others("~/.*", "~/Library"))
        places = (*self._locator.anyones("~/.*", "~/Library"), *others)
        return [folder for folder, file in places if file is None]

    def _clones(
        self, barred: Column, targets: dict[int, Target], hits: list[Hit], answers: ProgramAnswers
    ) -> CloneSearch:
        clones = CloneSearch(self._tree, answers, {target.path for target in targets.values()})
        repositories = repositories_in(self._tree, self._index, barred, targets, hits)
        clones.run([folder for folder in repositories if folder >= self._ancestry.folders_above])
        return clones

    def _with_extras(
        self,
        findings: Findings,
        clones: CloneSearch,
        stores: list[ManagedStore],
        layout: Layout,
        answers: ProgramAnswers,
    ) -> Findings:
        """Adds the clones, the managed items and the notes, with their folders numbered as in the scan."""
        # Imported late, since `elbowroom scan` reads no store.
        from elbowroom.services.cleanup.finding.managed.reading import read_stores

        depth = self._ancestry.folders_above
        items, troubles = read_stores(stores, depth, answers)
        lookalikes = {folder - depth: why for folder, why in clones.lookalikes.items()}
        notes = (*notes_on_homes(self._tree, layout.homes), *clones.notes, *troubles)
        return evolve(
            findings,
            lookalikes={**findings.lookalikes, **lookalikes},
            clones={folder - depth: clone for folder, clone in clones.targets.items()},
            managed=[evolve(item, folder=item.folder - depth) for item in items],
            notes=[Note(tuple(max(each - depth, 0) for each in folders), text) for folders, text in notes],
        )

    def _in_scan(self, targets: dict[int, Target], hits: list[Hit], lookalikes: dict[int, str]) -> Findings:
        tree, depth = self._tree, self._ancestry.folders_above
        outer = next((folder for folder in targets if folder < depth), -1)
        protected: dict[Place, ProtectedPath] = {}
        above, held = [], []
        # The gravest comes last, so that it is the one kept for a place with several.
        for hit in sorted(hits, key=lambda hit: hit.rule.kind in ("precious", "system")):
            path = tree.path(*hit.place)
            protected_path = ProtectedPath(
                hit.rule, posixpath.join(path, hit.unnamed) if hit.unnamed else path
            )
            if place := self._ancestry.in_scan(hit.place):
                holder = int(tree.parent[hit.place.folder]) - depth if hit.is_folder else place.folder
                held.append((holder, protected_path))
                if not hit.unnamed:
                    protected[place] = protected_path
            elif hit.is_folder and hit.place.folder > outer:
                above.append(protected_path)
        # A home folder counts for itself and for what is above it, but not for what is in it.
        homes = [
            (home - depth, ProtectedPath(_HOME, tree.path(home))) for home in self._homes if home >= depth
        ]
        return Findings(
            {folder - depth: target for folder, target in sorted(targets.items()) if folder >= depth},
            protected,
            sorted(homes + held, key=lambda pair: (pair[0], pair[1].path)),
            {folder - depth: why for folder, why in lookalikes.items()},
            Surroundings(targets.get(outer), tuple(above)),
            may_clone=not self._scan.local or any(map(_may_clone, self._scan.volume_tops)),
            trouble=self._catalogue.trouble,
        )

    def _inside(self, folders: Iterable[int]) -> Column:
        return within(self._tree, folders)


def _may_clone(root: str) -> bool:
    """Says whether the file system may have clones, as APFS, Btrfs, XFS and ZFS do. An unknown one may."""
    # The path of an unplugged disk leads to the file system below its mount point, which says nothing of it.
    return not os.path.isdir(root) or file_system_of(root) not in _WITHOUT_CLONES
