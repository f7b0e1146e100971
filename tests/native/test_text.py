"""The loops over source text give the same results in C as in Python."""

import random
import string
from array import array
from pathlib import Path

import pytest

from elbowroom.native import _text, plain_text

FIXTURES = Path(__file__).parents[1] / "services/code/fixtures"
PIECES = [*"aB_.(){}[],:=!?<>-$ \n\0é7#\\'\"", '"""', "self", "super", "::", "->", "..", "cart", "\n  ."]
RECEIVERS = {b"self": -2, b"super": -3}


def word_table(extra):
    kept = (string.ascii_letters + string.digits + "_" + extra).encode()
    return bytes(byte in kept or byte >= 0x80 for byte in range(256))


def texts():
    chance = random.Random(0)
    yield from (path.read_bytes() for path in sorted(FIXTURES.glob("*.txt")))
    yield from ("".join(chance.choices(PIECES, k=length % 60)).encode() for length in range(1500))
    yield " ".join(f"word{number}.of(a{number % 7})" for number in range(3000)).encode()


@pytest.mark.parametrize(("extra", "operator", "form"), [("$", b".", 0), ("-:", b".", 2), ("", b":", 0)])
def test_uses_are_the_same(extra, operator, form):
    for code in texts():
        regions = array("i", (0, len(code) // 4, len(code), 1, len(code) // 3, len(code) // 2)).tobytes()
        arguments = code, code.replace(b"\0", b"\n"), regions, word_table(extra), operator, form, RECEIVERS
        assert _text.scan_uses(*arguments) == plain_text.scan_uses(*arguments), code


class Lengths(dict):
    def __missing__(self, token):
        return array("i", [len(token)] * (token[0] % 3)).tobytes()


def test_terms_phrases_and_pythons_strings_are_the_same():
    for text in texts():
        assert _text.look_up_tokens(text, Lengths()) == plain_text.look_up_tokens(text, Lengths()), text
        assert _text.hash_phrases(text) == plain_text.hash_phrases(text), text
        assert _text.python_strings(text) == plain_text.python_strings(text), text


def test_an_error_in_looking_up_a_token_is_raised():
    with pytest.raises(KeyError):
        _text.look_up_tokens(b"one two", {b"one": b"1234"})


def test_filled_spans_are_the_same_and_one_outside_the_source_is_refused():
    arguments = b"0123456789", [(0, 0), (2, 5), (4, 6), (9, 10)], b"x"
    assert _text.fill(*arguments) == plain_text.fill(*arguments) == b"01xxxx678x"
    with pytest.raises(ValueError, match="span"):
        _text.fill(b"012", [(1, 4)], b"x")
