"""The loops over source text, in Python. They stand in for `text/` without a compiler, and are its oracle."""

import re
import string
from array import array
from collections.abc import Mapping
from itertools import groupby
from zlib import crc32

# As `services/code/parse/outline.py` defines them.
_NONE, _SUPER = -1, -3
_MEMBER, _CALLED, _CHAINED, _PATH = 1, 2, 16, 64
_FORM_BITS = 7

_NO_GAP, _SPACES, _LINE_BREAK = range(3)

_CALL = re.compile(rb"!?\(|::<")
_KEY = re.compile(rb"[ \t\n\0]*(?::(?![:=])|=(?![=>])|(?P<shorthand>[,}]))")

_IN_TOKEN = (string.ascii_letters + string.digits + "_").encode()
_ONLY_TOKENS = bytes(byte if byte in _IN_TOKEN or byte >= 0x80 else ord(" ") for byte in range(256))

# Each group is the text of a string, but for the last. A match without any is a quote that is never closed.
_STRING_OR_COMMENT = re.compile(
    rb"""
      \"\"\"  ([^"\\]* (?: (?:\\.|"(?!"")) [^"\\]* )*)  \"\"\"
    | \'\'\'  ([^'\\]* (?: (?:\\.|'(?!'')) [^'\\]* )*)  \'\'\'
    | "(?!"") ([^"\\\n]* (?: \\. [^"\\\n]* )*) "
    | '(?!'') ([^'\\\n]* (?: \\. [^'\\\n]* )*) '
    | \# ([^\n]*)
    | " | '
    """,
    re.VERBOSE | re.DOTALL,
)

_Spans = list[tuple[int, int]]


def fill(source: bytes | bytearray, spans: _Spans, filler: bytes, /) -> bytearray:
    """Returns a copy of the source in which every byte of the spans is `filler`."""
    filled = bytearray(source)
    for start, end in spans:
        filled[start:end] = filler * (end - start)
    return filled


def look_up_tokens(text: bytes, terms_of: Mapping[bytes, bytes], /) -> bytes:
    """Joins the 32-bit terms of each token: a run of letters, digits, underscores and bytes beyond ASCII."""
    return b"".join(map(terms_of.__getitem__, text.translate(_ONLY_TOKENS).split()))


def hash_phrases(text: bytes, /) -> bytes:
    """Returns a CRC-32 for each three tokens in a row, in lower case and with spaces between."""
    tokens = text.lower().translate(_ONLY_TOKENS).split()
    phrases = map(b" ".join, zip(tokens, tokens[1:], tokens[2:], strict=False))
    return array("I", map(crc32, phrases)).tobytes()


def python_strings(source: bytes, /) -> tuple[_Spans, _Spans] | None:
    """Returns the spans of the text of Python's strings, and of its comments, or None if a string is open."""
    strings: _Spans = []
    comments: _Spans = []
    for match in _STRING_OR_COMMENT.finditer(source):
        if match.lastindex is None:
            return None
        if match.lastindex == _STRING_OR_COMMENT.groups:
            comments.append(match.span())
        else:
            strings.append(match.span(match.lastindex))
    return strings, comments


def scan_uses(
    code: bytes,
    source: bytes,
    regions: bytes,
    is_word: bytes,
    method_operator: bytes,
    base_form: int,
    special_receivers: dict[bytes, int],
    /,
) -> tuple[list[bytes], bytes, bytes, bytes, bytes, bytes, bytes, bytes]:
    """Finds the uses of words in `code`, which is `source` with NUL bytes for all that is not code.

    `regions` has rows of a user, a start and an end, and a later one overrides an earlier. `is_word` is not
    zero for each byte that a word may hold. `special_receivers` gives the qualifier of words such as `self`.

    Returns the words; an outline's `uses`, `runs`, `receivers` and `use_lines`; and for each occurrence of a
    word, its start, the end of any brackets after it, and its use. Arrays are of 32-bit integers.
    """
    scan = _Scan(code, source, regions, base_form, special_receivers)
    letters = re.escape(bytes(byte for byte in range(256) if is_word[byte]))
    tokens = rb"(?P<word>[%b]+)|(?P<gap>[ \t\n\0]+)|\.\.+|(?P<link>::|->|[.%b])|[^?!]"
    for token in re.finditer(tokens % (letters, re.escape(method_operator)), code):
        scan.read(token)
    runs = [(user, len(list(run))) for user, run in groupby(row[0] for row in scan.uses)]
    return (
        list(scan.words),
        array("i", (column for row in scan.uses for column in row[1:3])).tobytes(),
        array("i", (column for run in runs for column in run)).tobytes(),
        array("i", (row[3] for row in scan.uses)).tobytes(),
        scan.lines.tobytes(),
        scan.starts.tobytes(),
        scan.ends.tobytes(),
        scan.used.tobytes(),
    )


class _Scan:
    """The state of `scan_uses` between two tokens."""

    def __init__(
        self, code: bytes, source: bytes, regions: bytes, base_form: int, special_receivers: dict[bytes, int]
    ) -> None:
        self.words: dict[bytes, int] = {}
        self.uses: dict[tuple[int, int, int, int], int] = {}  # By user, word and form, qualifier, receiver.
        self.lines, self.starts, self.ends, self.used = (array("i") for _ in range(4))
        self._code, self._source = code, source
        self._base_form, self._special_receivers = base_form, special_receivers
        self._user_at = array("i", [_NONE]) * len(code)
        columns = iter(array("i", regions))
        for user, start, end in zip(columns, columns, columns, strict=True):
            self._user_at[start:end] = array("i", [user]) * (end - start)
        self._occurrences: list[tuple[int, int, bool]] = []  # Word, word as a qualifier, is a member.
        self._brackets: list[tuple[bytes, int]] = []  # Each open one, and the occurrence before it.
        self._previous = _NONE  # The occurrence that heads the expression which has just ended.
        self._is_direct = self._starts_item = self._link_spans_gap = False
        self._link, self._gap = 0, _NO_GAP
        self._line, self._counted_to = 1, 0
        self._on_line: set[int] = set()

    def read(self, token: re.Match[bytes]) -> None:
        text, previous, link = token[0], _NONE, 0
        if token["gap"]:
            self._gap = _LINE_BREAK if b"\n" in text else self._gap or _SPACES
            return
        if token["word"]:
            if not text[:1].isdigit():
                previous = len(self.used)
                self._add_occurrence(text, *token.span())
            self._is_direct = True
        elif token["link"]:
            link = _MEMBER | _PATH * (text == b"::")
            previous = _NONE if self._gap == _SPACES else self._previous
            self._link_spans_gap = text == b"." and not self._gap and previous != _NONE
        elif text in b"([{":
            self._brackets.append((text, self._before_bracket(text)))
        elif text in b")]}" and self._brackets:
            _, previous = self._brackets.pop()
            if previous != _NONE:
                self.ends[previous] = token.end()
            self._is_direct = False
        self._previous, self._link, self._gap = previous, link, _NO_GAP
        self._starts_item = text in (b",", b"(", b"{")

    def _before_bracket(self, bracket: bytes) -> int:
        if bracket != b"{":
            return _NONE if self._gap else self._previous
        if self._starts_item and self._brackets:  # In Go's `[]Item{{name: 1}}`, the inner braces are an Item.
            return self._brackets[-1][1] if self._brackets[-1][0] == b"{" else _NONE
        return _NONE if self._gap == _LINE_BREAK else self._previous

    def _add_occurrence(self, spelling: bytes, start: int, end: int) -> None:
        word = self.words.setdefault(spelling, len(self.words))
        form, qualifier, receiver = self._qualify(end)
        form |= self._base_form | _CALLED * bool(_CALL.match(self._code, end))
        row = self._user_at[start], word << _FORM_BITS | form, qualifier, receiver
        use = self.uses.setdefault(row, len(self.uses))
        self._occurrences.append((word, self._special_receivers.get(spelling, word), bool(form & _MEMBER)))
        self.starts.append(start)
        self.ends.append(end)
        self.used.append(use)
        if breaks := self._source.count(b"\n", self._counted_to, start):
            self._line += breaks
            self._on_line.clear()
        self._counted_to = start
        if use not in self._on_line:
            self.lines.extend([use] if self._on_line else [-self._line, use])
            self._on_line.add(use)

    def _qualify(self, end: int) -> tuple[int, int, int]:
        """Returns the form, qualifier and receiver of a word that ends at an offset."""
        if self._link and (not self._gap or self._link_spans_gap):
            if self._previous == _NONE:
                return self._link, _NONE, _NONE
            word, qualifier, is_member = self._occurrences[self._previous]
            receiver = self.used[self._previous]
            if not is_member:
                return self._link, qualifier if self._is_direct or qualifier == _SUPER else _NONE, receiver
            return (
                (self._link | _CHAINED, word, receiver) if self._is_direct else (self._link, _NONE, receiver)
            )
        if self._starts_item and self._brackets and (key := _KEY.match(self._code, end)):
            bracket, before = self._brackets[-1]
            if before != _NONE and (bracket == b"{" or not key["shorthand"]):
                return 0, _NONE, self.used[before]
        return 0, _NONE, _NONE
