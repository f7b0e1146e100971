"""Masks the secrets in a page's text or title that have no format which the gate knows."""

import re

from elbowroom.services.tabs.privacy import parts
from elbowroom.services.tabs.privacy.words import (
    is_random_key,
    reads_as_words,
    without_card_numbers,
    without_random_part,
)
from elbowroom.services.toolkit.gate import MASK

_LONG_STRING = re.compile(r"(?:[A-Za-z0-9+/_-]|\\_){16,}+")
# A name and its value, as in a settings file, a header or a table. A call is code, and has no secret.
_ASSIGNMENT = re.compile(
    r"""(?<![\w\\-])(?P<name>(?:(?i:api|access|secret)\ )?[\w\\-]{2,60}+)
    (?:(?:\ is)?["'*`]{0,3}\ {0,9}[:=|]["'*`\ ]{0,9}+(?:(?:Bearer|Basic)\ )?|(?<=Bearer)\ )
    (?=(?P<value>[^\s"'`,;&|<>()\[\]{}]{6,200}+)(?![(\[]))""",
    re.VERBOSE,
)
# A key and a commit's hash look alike. The start of one still names the commit, and opens nothing.
_LONG_HEXADECIMAL = re.compile(
    r"""(?<![^\W_])(?=[\d-]{0,36}[a-f])
    (?P<start>[\da-f]{8}) (?:[\da-f]{24,}+ | (?:-[\da-f]{4}){3}-[\da-f]{12}) (?![^\W_])""",
    re.IGNORECASE | re.VERBOSE,
)

# Webmail puts a mail's subject in the tab's title, and a one-time code is often in the subject.
_CODE_NAME = r"""(?:
    (?:verification|security|confirmation|authentication|log-?in|sign-in|access|one-time|2fa)
        \ (?:code|password|pin)
    | passcode | otp | (?:your|ihr|dein|votre|tu|su|seu)\ (?:\w{1,30}\ ){0,2}\w{0,20}c[oó]d(?:e|igo)
)\b"""
_IS = r"\ (?:is|ist|lautet|est|es|é)"
_CODE = r"(?:[A-Z]-)?(?:\d{3}[ -]\d{3}|\d{4,8})(?![\w-]|[.,]\d)"
_ONE_TIME_CODE = re.compile(
    rf"""(?P<name>(?:\b{_CODE_NAME}|验证码|認証コード)(?:{_IS})?[\s:：*`为是]{{0,9}}+){_CODE}
    | (?<![\w-]){_CODE}(?=[*`]{{0,3}}{_IS}\ (?:\w{{1,30}}\ ){{0,3}}{_CODE_NAME})""",
    re.IGNORECASE | re.VERBOSE,
)


def mask_keys(text: str) -> str:
    """Masks values that are named as secrets, one-time codes, cards' numbers and long random strings."""
    text = _LONG_HEXADECIMAL.sub(r"\g<start>…", _mask_named_values(text))
    if re.search(r"\d{3}", text):
        text = _ONE_TIME_CODE.sub(rf"\g<name>{MASK}", without_card_numbers(text, MASK))
    return _LONG_STRING.sub(
        lambda one: without_random_part(one[0]) if is_random_key(one[0]) else one[0], text
    )


def _mask_named_values(text: str) -> str:
    pieces, end = [], 0
    for match in _ASSIGNMENT.finditer(text):
        name, value = match["name"], match["value"].rstrip(".*\\")
        if match.end() >= end and (name == "Bearer" or parts.is_secret_name(name)) and _is_made_up(value):
            pieces += [text[end : match.end()], MASK]
            end = match.end() + len(value)
    return "".join([*pieces, text[end:]])


def _is_made_up(value: str) -> bool:
    """Says whether a secret's value could be a real one, unlike `string` or `YOUR_API_KEY`."""
    has_digit = any(map(str.isdigit, value))
    return "://" not in value and MASK not in value and (has_digit or not reads_as_words(value))
