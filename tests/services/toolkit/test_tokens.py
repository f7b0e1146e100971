import random
from pathlib import Path

import pytest

from elbowroom.services.toolkit.tokens import count_in_python, count_tokens
from tests.support.ranks import TABLE, packed_ranks
from tests.support.tokens import real_tokens

ALPHABETS = {
    "hashes": "0123456789abcdef",
    "paths": "abcdefgXYZ_-./ \n0123",
    "ascii": "".join(map(chr, range(128))),
    "words": [*"aAsStT'' \n\r/.1", "re", "LL", "ve", "  ", "Word"],
    "japanese": "日本語のフォルダ名漢字測試한글",
    "spacing": "a1 \t\r\n\n  /'s\u00a0\u3000",
    "symbols": "🙂👩‍👩‍👧é́ßİǅ%[]~…\ufffd",
}


def test_the_table_holds_the_ranks_of_o200k():
    assert packed_ranks() == TABLE.read_bytes()


@pytest.mark.parametrize("alphabet", ALPHABETS.values(), ids=ALPHABETS)
def test_counts_equal_the_real_tokenizer(alphabet):
    dice = random.Random(1)
    for _ in range(300):
        text = "".join(dice.choices(alphabet, k=dice.randrange(200)))
        assert count_tokens(text) == count_in_python(text) == real_tokens(text), repr(text)


def test_source_code_is_counted_exactly():
    text = Path(__file__).read_text()
    assert count_tokens(text) == real_tokens(text)


def test_an_endless_word_is_never_undercounted():
    assert count_tokens("ab" * 512) == real_tokens("ab" * 512)
    assert count_tokens("ab" * 5000) >= real_tokens("ab" * 5000)
