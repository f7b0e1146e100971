"""Replaces each use of an alias by a use of the name that it stands for."""

from collections import defaultdict
from functools import cache
from itertools import count

import numpy as np
from attrs import evolve

from elbowroom.services.code.graph.imports import Imports, Origin
from elbowroom.services.code.graph.tables import Files, Symbols, Uses, Words, flags_for, has_form, pair_keys
from elbowroom.services.code.parse.outline import NONE, UseForm


def undo_renames(
    words: Words, files: Files, symbols: Symbols, imports: Imports, uses: Uses
) -> tuple[Uses, dict[int, int]]:
    """Returns `uses` with the original names, and the file that defines each renamed use's, if known.

    A renamed use gets a new slot, the form `RENAMED`, and its module as the qualifier.
    """
    giver, alias, original, _, _ = imports.bindings.T
    is_rename = (alias != original) & (alias != words.number.get("default", NONE))
    if not is_rename.any():
        return uses, {}
    is_alias = flags_for(alias[is_rename], len(words.number))
    # Few uses have an alias as their word or their qualifier, and only those are looked at.
    near = np.flatnonzero(is_alias[uses.word_of_slot].take(uses.slot) | is_alias.take(uses.qualifier))
    if not len(near):
        return uses, {}
    file, word = uses.file_of_slot[uses.slot[near]], uses.word_of_slot[uses.slot[near]]
    written_after = uses.qualifier[near]
    is_import, is_chained, is_member = (
        has_form(uses.form[near], form) for form in (UseForm.IMPORTED, UseForm.CHAINED, UseForm.MEMBER)
    )

    # Where imports cannot be followed, an imported name that nothing defines is taken for someone's alias.
    is_undefined = is_rename & (original != NONE) & ~np.isin(alias, symbols.word[symbols.owner == NONE])
    givers = dict(
        zip(
            pair_keys(files.family[giver], alias)[is_undefined].tolist(),
            giver[is_undefined].tolist(),
            strict=True,
        )
    )
    of_aliases = is_import & is_alias[word]
    imported = set(zip(file[of_aliases].tolist(), word[of_aliases].tolist(), strict=True))

    @cache
    def origin_of(file: int, word: int, qualifier: int) -> Origin | None:
        found = imports.origins(file, word, qualifier)
        if (file, word) in imported and all(each.file == NONE and each.word == word for each in found):
            other = givers.get((int(files.family[file]) << 32) + word)
            found = found if other is None or qualifier != NONE else imports.exported(other, word)
        return next((each for each in found if not each.is_library and _word_for(each) != NONE), None)

    # Imports that are listed in full are followed later, from the alias itself.
    qualifier = uses.qualifier.copy()
    rows = np.flatnonzero(is_alias[written_after] & ~files.lists_imports[file] & ~is_chained)
    for row, place, before in zip(
        *(column[rows].tolist() for column in (near, file, written_after)), strict=True
    ):
        if origin := origin_of(place, before, NONE):
            qualifier[row] = _word_for(origin)

    slot, form = uses.slot.copy(), uses.form.copy()
    rows = np.flatnonzero(is_alias[word] & ~is_import & ~is_chained & ((written_after > NONE) == is_member))
    head = np.where(is_member[rows], written_after[rows], word[rows])
    rows = rows[imports.may_bind(file[rows], head) | np.isin(word[rows], alias[is_undefined])]
    added: dict[tuple[int, int], int] = defaultdict(count(len(uses.word_of_slot)).__next__)
    homes = {}
    columns = near[rows], file[rows], word[rows], np.maximum(written_after[rows], NONE)
    for row, place, spelled, before in zip(*(column.tolist() for column in columns), strict=True):
        origin = origin_of(place, spelled, before)
        if origin and _word_for(origin) != spelled:
            slot[row] = added[place, _word_for(origin)]
            qualifier[row], homes[row] = (NONE, NONE) if origin.word == NONE else (origin.module, origin.file)
    renamed = list(homes)
    form[renamed] = form[renamed] & np.uint8(UseForm.CALLED | UseForm.BASE) | np.uint8(UseForm.RENAMED)
    new_files, new_words = np.array(list(added), np.int32).reshape(-1, 2).T
    uses = evolve(
        uses,
        slot=slot,
        form=form,
        qualifier=qualifier,
        file_of_slot=np.concatenate((uses.file_of_slot, new_files)),
        word_of_slot=np.concatenate((uses.word_of_slot, new_words)),
    )
    return uses, homes


def _word_for(origin: Origin) -> int:
    return origin.module if origin.word == NONE else origin.word
