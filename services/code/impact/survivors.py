"""Tells which uses of a lost symbol's name have found another meaning, and so are not broken.

The `restored` graph has the lost symbols and the `present` one does not. Both number uses alike.
"""

import numpy as np

from elbowroom.services.code.files.changes import Changes
from elbowroom.services.code.graph.details import files_of, uses_on_lines, words_of
from elbowroom.services.code.graph.inference import resolve_typed
from elbowroom.services.code.graph.references import CONFIDENT
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Numbers, has_form, pair_keys
from elbowroom.services.code.parse.outline import NONE, UseForm


def find_survivors(
    present: Graph, restored: Graph, uses: Numbers, arrivals: Numbers, changes: Changes
) -> tuple[Numbers, Numbers]:
    """Returns those of `uses` that surely mean something that exists, and those that perhaps do.

    `arrivals` are the symbols of the present graph that came from another file.
    """
    now, before = (resolve_typed(graph.linked, uses) for graph in (present, restored))
    is_found = (now.symbol != NONE) & (now.confidence >= CONFIDENT)
    # A guess counts for nothing against an import that still leads to the old place.
    is_guessed = is_found & ~now.is_certain & ~np.isin(now.use, before.use[before.is_certain])
    has_arrived = is_guessed & np.isin(now.symbol, arrivals)
    follows = [
        use
        for use, symbol in zip(now.use[has_arrived].tolist(), now.symbol[has_arrived].tolist(), strict=True)
        if _follows_move(present, use, symbol, changes)
    ]
    homes = pair_keys(present.symbols.file[arrivals], present.symbols.word[arrivals])
    at_home = uses[np.isin(pair_keys(files_of(present.linked, uses), words_of(present.linked, uses)), homes)]
    sure = np.concatenate((now.use[is_found & now.is_certain], np.array(follows, np.int64), at_home))
    return sure, np.setdiff1d(now.use[is_guessed & ~has_arrived], sure)


def _follows_move(graph: Graph, use: int, symbol: int, changes: Changes) -> bool:
    """Says whether a use that no import ties to the old place of a moved symbol reaches its new one."""
    files, file, home = (
        graph.files,
        int(files_of(graph.linked, np.array([use]))[0]),
        graph.symbols.file[symbol],
    )
    path = graph.paths[file]
    if not files.sees_folder[file] or files.folder[file] == files.folder[home] or path in changes.untracked:
        return True
    # Go's and Java's imports are not followed. One that the change rewrote is taken to be up to date.
    edited = uses_on_lines(graph.linked, file, changes.lines.get(path, np.zeros(0)))
    imported = words_of(graph.linked, edited[has_form(graph.forms[edited], UseForm.IMPORTED)])
    return bool(
        np.isin(imported, (graph.symbols.word[symbol], files.module[home], files.package[home])).any()
    )
