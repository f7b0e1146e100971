"""Names the mounted file systems in which nothing was looked for, since a scan does not cross into them."""

import re

from elbowroom.protocol.places import shown_path
from elbowroom.protocol.text import counted, first_few
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.services.cleanup.catalogue.rules import CONTAINER_ENGINES
from elbowroom.services.cleanup.finding.findings import Findings

# What is mounted here holds no files of its own on any disk.
_VIRTUAL = re.compile(r"/(proc|sys|dev|run(?!/media/)|snap|var/lib/snapd/snap)(/|$)")


_EXAMPLES = 5


def note_on_mounts(tree: Tree, findings: Findings, within: int) -> str | None:
    """Returns a sentence on the mount points in a folder, if it has any that may hold something to remove."""
    names = [
        shown_path(tree, *place)
        for place in map(tree.place_of_entry, tree.skipped(EntryKind.MOUNT, within).tolist())
        if not _VIRTUAL.match(tree.path(*place))
        # A running container's files are mounted in its engine's storage, for which the engine answers.
        and not any(
            each.rule.id in CONTAINER_ENGINES for each in findings.surroundings(tree, place).protected
        )
    ]
    if not names:
        return None
    count = counted(len(names), "other file system")
    return (
        f"Not looked at: {count} ({first_few(names[:_EXAMPLES], len(names))}). Each needs a scan of its own."
    )
