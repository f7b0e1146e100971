"""A reply fits its budget, fills it, and tells the truth about the rest."""

import random
import re

import pytest

from elbowroom.protocol.errors import Refusal
from elbowroom.services.code.rank.render import draw_map
from tests.support.repository import index_of, map_of, paths_in, symbol_lines
from tests.support.tokens import real_tokens


def random_project(seed):
    """Names that tokenise badly, and many ties."""
    chance = random.Random(seed)
    names = ["f" + "".join(chance.choices("aZ9_é語", k=chance.randint(3, 20))) + str(n) for n in range(900)]
    return {
        f"{chance.randbytes(3).hex()}/{number}.py": "".join(
            f"def {name}(x): {chance.choice(names)}()\n" for name in names[number::150]
        )
        for number in range(150)
    }, names


@pytest.mark.parametrize("seed", range(3))
def test_the_lines_fill_the_budget_and_never_exceed_it(seed):
    files, names = random_project(seed)
    index = index_of(files)
    for budget in (120, 333, 1600, 9000):
        for anchors in ((), (names[0], "missing"), (next(iter(files)),)):
            reply = draw_map(index, anchors, budget)
            assert budget - 40 < real_tokens(reply) <= budget
            counts = re.search(r"Showing (\d+) of 900 symbols in (\d+) of 150 files\. For others, ", reply)
            assert counts.groups() == (str(len(symbol_lines(reply))), str(len(paths_in(reply))))


def test_a_symbols_map_ends_after_a_little_related_code_unless_a_budget_is_given():
    files, names = random_project(0)
    brief = map_of(files, names[0])
    assert len(brief.partition("[related code]\n")[2].splitlines()) == 3
    assert "For less relevant ones, set token_budget." in brief
    assert real_tokens(map_of(files, names[0], budget=1600)) > 1560
    assert real_tokens(map_of(files, next(iter(files)))) > 1560


def test_the_default_budget_is_1600():
    assert 1560 < real_tokens(map_of(random_project(0)[0])) <= 1600


def test_the_order_in_which_files_were_read_changes_nothing():
    files, names = random_project(0)
    backwards = dict(reversed(files.items()))
    assert map_of(files) == map_of(backwards)
    assert map_of(files, names[0]) == map_of(backwards, names[0])


def test_a_budget_too_small_for_the_heading_is_refused_and_one_too_large_is_clamped():
    files = {"a.py": "def a(): pass"}
    with pytest.raises(Refusal, match="token_budget is too small"):
        map_of(files, budget=3)
    assert map_of(files, budget=10**6).endswith("clamped to the ceiling of 20,000.")


def test_a_path_cannot_forge_a_line_and_works_as_a_seed_as_shown():
    files = {"a\nb.py: def forged()\udcff.py": 'def real(x="""\nline"""): pass', "z.py": "class Other: pass"}
    shown = r"a\nb.py: def forged()\xff.py"
    assert map_of(files, shown).splitlines()[1:] == [
        "[1 symbol in the seed]",
        f"{shown}: def real(x='…')  L1-2",
        "[no test to run was found]",
        "[related code]",
        "z.py: class Other",
    ]
    assert "No symbol" not in map_of(files, shown)


def test_source_that_defines_nothing_is_unscored():
    with pytest.raises(Refusal, match=r"^unscored: no function, type or constant is defined in the 2 source"):
        map_of({"empty.py": "", "script.js": "console.log(1)"})
