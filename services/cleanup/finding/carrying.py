"""Moves findings to a changed tree, which is far quicker than finding them again, but finds nothing new."""

from collections.abc import Mapping
from typing import TypeVar

from attrs import evolve

from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.services.cleanup.finding.findings import Findings

T = TypeVar("T")


def carried(findings: Findings, before: Tree, after: Tree, numbers: Column) -> Findings:
    """Returns the findings less those that are gone. `numbers` has each earlier folder's new one, or -1."""

    def folders(old: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(new for new in map(numbers.item, old) if new >= 0)

    def by_folder(old: Mapping[int, T]) -> dict[int, T]:
        return {new: value for folder, value in old.items() if (new := numbers.item(folder)) >= 0}

    def moved(place: Place) -> Place | None:
        folder = numbers.item(place.folder)
        if folder < 0 or place.file is None:
            return Place(folder) if folder >= 0 else None
        return after.child(folder, before.file_name(place.file))

    def by_place(old: Mapping[Place, T]) -> dict[Place, T]:
        return {new: value for place, value in old.items() if (new := moved(place))}

    return evolve(
        findings,
        targets=by_folder(findings.targets),
        clones=by_folder(findings.clones),
        lookalikes=by_folder(findings.lookalikes),
        protected=by_place(findings.protected),
        leftovers=by_place(findings.leftovers),
        held=[(new, held) for folder, held in findings.held if (new := numbers.item(folder)) >= 0],
        managed=[
            evolve(item, folder=new) for item in findings.managed if (new := numbers.item(item.folder)) >= 0
        ],
        notes=[note._replace(folders=folders(note.folders)) for note in findings.notes],
        shared_blocks=findings.shared_blocks and findings.shared_blocks.moved_to(after, moved),
        service_homes=folders(tuple(findings.service_homes)),
    )
