"""Joins the walks of several devices into one, each in the place where the walk around it stopped."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import evolve

from elbowroom.native.builder import WalkBuilder, entry_order
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.splicing import Added, Edits, spliced
from elbowroom.protocol.tree.tables import Names, Walk
from elbowroom.protocol.tree.terms import EntryKind, State


def unlisted_folder(state: State) -> Walk:
    """Makes the walk of one folder of which nothing is known."""
    builder = WalkBuilder()
    builder.add_folder(-1, b"", state=state)
    return builder.build()


def join(
    outer: Tree, inner: Mapping[int, Walk], kinds: Mapping[int, EntryKind], dropped: Sequence[int] = ()
) -> Walk:
    """Replaces some of a tree's entries with the `inner` walks, gives some new `kinds`, and drops others."""
    if not inner and not kinds and not dropped:
        return outer.walk
    entries, names = outer.walk.entries.copy(), outer.walk.entry_names
    added = [Added(int(entries["folder"][entry]), names.raw(entry), walk) for entry, walk in inner.items()]
    entries["kind"][list(kinds)] = list(kinds.values())
    kept = entry_order(entries, names.split())
    kept = kept[~np.isin(kept, [*inner, *dropped])]
    without = evolve(outer.walk, entries=entries[kept], entry_names=Names.of(names.raws(kept)))
    return spliced(Tree(outer.root, without), Edits(added=added))[0] if added else without
