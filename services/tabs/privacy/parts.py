"""Judges one part of an address: whether it is plainly harmless, and whether it is plainly a credential.

An agent sees only the harmless parts. The user's notes and page lack only credentials, so links work.
"""

import re
from functools import lru_cache

from elbowroom.services.tabs.privacy.words import has_card_number, reads_as_words

_SEARCH_NAME = re.compile(r"o?q|query|search(_?(query|term|text))?|keywords?|terms?|text|wd|_nkw", re.I)
_NUMBERED_NAME = re.compile(r"p|page|offset|start|t|(\w*_)?id|\w*[a-z]Id")
_VIDEO_ID = re.compile(r"[\w-]{11}|BV\w{10}", re.ASCII)
_BEFORE_VIDEO_ID = frozenset({"v", "youtu.be", "shorts", "embed", "live", "video"})
# Words of letters alone, and numbers or versions of up to four characters, such as `is:open 2024 v2`.
_PLAIN_VALUE = re.compile(r"(?:(?:[^\W\d_]++|[^\W_]{1,4}+)?+(?:[-_.,:+ |(){}\[\]]|$))*+")
_PIN = re.compile(r"\d{4,}")
_MOST_DIGITS = 8  # A date. A card's or a telephone's number has more.

# A word passes for harmless, and a password can be a word. So these names mask a value whatever it is.
_SECRET_NAME = re.compile(
    r"\w*(token|secret|passcode|passphrase|signature|credentials?|sess(ion)?id)(value)?"
    r"|\w*(passw(or)?[dt]|pwd|kennwort|motdepasse|contrase[nñ]a|senha|wachtwoord|пароль|密码)\w*"
    r"|\w*(api|access|private|secret|auth|app|license|subscription)key"
    r"|(auth|oob|verif|confirm|user|device|access|pin|sms|security|reset)\w*code|(new|old|user)?pass"
    r"|auth|ps?w|psk|pin|cv[cv]|mnemonic|t?otp|jwt|sig|hmac|authorization|[cx]srf|saml(response|request)"
)
# A value can hold names of its own, as in `user:ann,password:sunshine`.
_LABEL = re.compile(r"(?<![\w-])([\w-]{2,40}+)[:=][^\s:]")
# These also name ordinary things, as in `state=open`.
_AMBIGUOUS_NAME = re.compile(r"key|code|state|session|sid|hash|ticket|nonce|invite|appid")
# The path of a sign-in or of a one-time link says so, in a segment of a few words.
_GRANTING_WORD = re.compile(
    r"(reset|forgot|recover|verif|confirm|activat|invit|magic|unsubscribe|unlock|passwor[dt]|redeem)[a-z]*"
    r"|log[io]n|sign(in)?|sso|o?auth(oriz\w*|entic\w*|2)?|callback|(web)?hooks?|tokens?|otp|secrets?|private"
)
_MOST_GRANTING_WORDS = 3
_LONGEST_NAME = 80


def is_harmless_value(name: str, value: str, *, grants: bool) -> bool:
    """Says whether a parameter's decoded value is plainly harmless. `grants` is true in a sign-in link."""
    if is_secret_name(name) or labels_a_secret(value):
        return False
    if grants and (len(name) <= 2 or _AMBIGUOUS_NAME.fullmatch(name.lower())):
        return False
    if name.lower() == "code" and _PIN.fullmatch(value):
        return False
    if is_video_id(value, after=name):
        return True
    if _SEARCH_NAME.fullmatch(name) or (value.isdigit() and _NUMBERED_NAME.fullmatch(name)):
        return reads_as_words(value)
    is_plain = _PLAIN_VALUE.fullmatch(value) is not None
    return is_plain and sum(map(str.isdigit, value)) <= _MOST_DIGITS and reads_as_words(value)


def is_credential_value(name: str, value: str, *, grants: bool) -> bool:
    """Says whether a parameter's name, or its address's purpose, shows its value to be a credential."""
    is_suspect = grants or is_secret_name(name) or _AMBIGUOUS_NAME.fullmatch(name.lower())
    return bool(is_suspect) and not is_harmless_value(name, value, grants=grants)


def is_search(name: str, value: str) -> bool:
    """Says whether a parameter holds search terms, of which each can be judged alone."""
    is_named = _SEARCH_NAME.fullmatch(name) or name in ("k", "s")
    return bool(is_named) and " " in value and not (labels_a_secret(value) or has_card_number(value))


def labels_a_secret(text: str) -> bool:
    return any(map(is_secret_name, _LABEL.findall(text)))


def is_video_id(text: str, *, after: str) -> bool:
    return after in _BEFORE_VIDEO_ID and _VIDEO_ID.fullmatch(text) is not None


def is_short_code(segment: str) -> bool:
    """Says whether a segment could be a one-time code, though it reads as words, as `blue-horse-71` does."""
    is_brief = len(_words(segment)) <= _MOST_GRANTING_WORDS
    return len(segment) >= 6 and is_brief and any(map(str.isdigit, segment)) and not grants_access(segment)


@lru_cache(maxsize=4096)
def grants_access(segment: str) -> bool:
    """Says whether a segment marks its address as a sign-in or a one-time link, as `reset-password` does."""
    pieces = re.split(r"[-_.]", segment)
    words = [word for piece in pieces for word in (_words(piece) if piece.isalpha() else [piece])]
    return len(words) <= _MOST_GRANTING_WORDS and any(map(_GRANTING_WORD.fullmatch, words))


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    letters = "".join(filter(str.isalpha, name[-_LONGEST_NAME:].lower()))
    return any(map(_SECRET_NAME.fullmatch, [letters, *_words(name[-_LONGEST_NAME:])[-1:]]))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
