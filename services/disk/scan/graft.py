"""Puts a freshly walked subtree in the place of the old one."""

from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.splicing import Added, Edits, spliced
from elbowroom.protocol.tree.tables import Table, Walk, outward_links


def graft(tree: Tree, folder: int, fresh: Walk) -> Tree | None:
    """Returns the tree that a full scan would give, or None if only a full scan can tell.

    That is so when hard links that lead out of the subtree changed: their other names changed too.
    """
    if _link_facts(tree.entries_of(Place(folder))) != _link_facts(fresh.entries):
        return None
    added = Added(int(tree.parent[folder]), tree.walk.folder_names.raw(folder), fresh)
    return Tree(tree.root, spliced(tree, Edits(removed=[folder], added=[added]))[0])


def _link_facts(entries: Table) -> list[tuple[int, ...]]:
    columns = ["device", "inode", "links", "bytes", "apparent", "written", "owner"]
    return list(outward_links(entries)[columns].tolist())
