"""Finds the systems and other users' homes in a tree, wherever it is mounted or was copied to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from elbowroom.protocol.text import clip, counted, escape, first_few
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Column
from elbowroom.protocol.tree.terms import State
from elbowroom.services.cleanup.catalogue.loading import HOME_PARENTS, SYSTEM_FOLDERS, Catalogue
from elbowroom.services.cleanup.finding.findings import Note
from elbowroom.services.cleanup.finding.index import NameIndex, within
from elbowroom.services.cleanup.finding.locations import Locator
from elbowroom.services.host.records import read_text

# These count as homes in any system, whatever they hold. A remote tree has no list of users to read.
_USUAL_HOMES = (
    "home/*",
    "Users/*",
    "root",
    "var/lib/jenkins",
    "var/jenkins_home",
    "var/lib/gitlab-runner",
    "var/lib/buildkite-agent",
    "usr/share/ollama",
)

_EXAMPLES = 3


class Layout(NamedTuple):
    """The folders that stand for "/" or "~" in the catalogue's locations. All lists ascend."""

    tops: list[int]
    """The folders that hold a `var`, in which a system's caches are looked for. The first is "/"."""
    systems: list[int]
    """The tops, apart from "/", that hold a whole system, as a mounted disk does."""
    homes: list[int]
    """The homes of other users and of services."""


def find_layout(
    tree: Tree, index: NameIndex, locator: Locator, catalogue: Catalogue, claimed: Column, local: bool
) -> Layout:
    """Finds the layout. What only looks like a system or a home in a `claimed` folder is left out."""
    tops = index.holders("var")
    tops = tops[(tops > 0) & ~claimed[tops]]
    # A container's layers lie in the `var` of the system that runs it.
    claimed = claimed | within(
        tree, (each for top in tops.tolist() for each in locator.below(top, "var", "usr"))
    )
    tops = tops[~claimed[tops]]
    whole = index.holders_of_all(SYSTEM_FOLDERS)
    systems = [top for top in tops.tolist() if top in whole]

    lived_in = set(index.holders(*catalogue.home_names).tolist())
    homes = {home for top in (0, *systems) for home in locator.below(top, *_USUAL_HOMES)}
    for top in (0, *tops.tolist()):
        likely = locator.below(top, "var/lib/*")
        homes.update(lived_in.intersection(likely))
        # Many accounts have a home such as /bin or /var/mail, in which nobody lives.
        listed = locator.below(top, *_listed_homes(tree.path(top))) if local else []
        homes.update(home for home in listed if home in lived_in or tree.state(home) == State.UNREADABLE)
    parents = set(index.folders(*HOME_PARENTS).tolist())
    homes.update(home for home in lived_in if tree.parent[home] in parents and not claimed[home])
    own = {place.folder for place, _ in locator.own("~")}
    others = homes - whole - {step for home in own for step in tree.lineage(home)} - {0}
    return Layout([0, *tops.tolist()], systems, tree.outermost(np.array(sorted(others), np.intp)).tolist())


def notes_on_homes(tree: Tree, homes: list[int]) -> Iterator[Note]:
    """Says what was not looked at in other users' homes."""
    unread = [home for home in homes if tree.state(home) == State.UNREADABLE]
    if unread:
        names = first_few([clip(escape(tree.path(home)), 100) for home in unread[:_EXAMPLES]], len(unread))
        yield Note(tuple(unread), f"Not looked at: {counted(len(unread), 'unreadable home')} ({names}).")
    if read := tuple(home for home in homes if home not in unread):
        yield Note(
            read,
            "In other users' homes, caches were looked for only in their default places."
            " A cache's own command must be run as its user.",
        )


def _listed_homes(top: str) -> list[str]:
    """Reads the home folders from the list of users of the system at `top`."""
    accounts = (line.split(":") for line in (read_text(f"{top}/etc/passwd") or "").splitlines())
    return [fields[5] for fields in accounts if len(fields) == 7 and fields[5].startswith("/")]
