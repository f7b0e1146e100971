"""Masks addresses, and text that repeats or holds them. parts.py judges each part of an address."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_plus

from attrs import Factory, evolve, frozen

from elbowroom.protocol.messages.tabs import Page
from elbowroom.protocol.messages.verdicts import Author
from elbowroom.services.tabs.privacy import parts
from elbowroom.services.tabs.privacy.keys import mask_keys
from elbowroom.services.tabs.privacy.words import (
    reads_as_words,
    without_random_part,
)
from elbowroom.services.toolkit.gate import MASK, mask_credentials

# A sign-in nests its return address two or three deep. What lies deeper is masked unread.
_MAX_NESTING = 6
# A shorter secret would match ordinary text by chance.
_SHORTEST_REPEATED = 6
# Each is searched for in the whole page, and no real address has more.
_MOST_REPEATED = 100
# A one-time link has its code right after the word that names it, or after a user's id: `/reset/42/CODE`.
_CODE_REACH = 2

_ORIGIN = re.compile(r"[\w+.:-]*://[^/?#]*|[\w.-]+\.\w+(?::\d+)?(?=[/?#])|")
_USER = re.compile(r"(?<=://)([^/?#:@]*+)(?::([^/?#]*))?@")
_PART = re.compile(r"(?<!/)(?P<name>[^/?&#;=]++)=(?P<value>[^&#]*)|[^/?&#;]+")
_NESTED = re.compile(r"[a-z][\w+.-]{0,30}://|/|[\w.-]+/")
_SIGN_IN_PARAMETERS = re.compile(r"[?&#](code|state|client_id)=")
_USER_AND_PASSWORD = re.compile(r"[?&](u|user|username|login|email)=[^&?]*+&p=\d*+[^\d&]")
# These say what an address does, as a segment of its path would: `?action=reset`.
_ACTION_NAMES = frozenset({"action", "do", "mode"})
_SEARCH_TERM = re.compile(r"(?:(?!%20)[^+ ])+")
# A subdomain this long can be all that guards a tunnel or a webhook.
_LONG_SUBDOMAIN = re.compile(r"(?<=[/.@])(?!xn--)[a-z0-9-]{16,}+(?=\.[\w-]+\.\w)")

# In text, an address ends at a space or at the punctuation of Markdown around it.
_RUN = re.compile(r"""(?:[^\s<>"`()\[\]|]|\[\w*\](?==))++""")
_IS_ADDRESS = re.compile(
    r"://|^([\\*']*+|\w++:)[\w.-]+(\.[a-z]+|\.\d+|:\d+)[/?#]|^localhost/|^[\w./-]*[?#&][\w\\-]+=[^=]"
)
_ANY_ADDRESS = re.compile(r"""\b(?:[a-z][\w+.-]{0,30}://|(?:about|blob|data|view-source):)[^\s"]+""", re.I)


class _Masked(NamedTuple):
    """An address with its secrets masked, and those secrets as they were written in it."""

    address: str
    secrets: tuple[str, ...]


def mask_address(url: str, reader: Author = "agent") -> str:
    """Returns an address with only its harmless parts or, for the user, with all but its credentials."""
    return _masked(url, reader).address


def mask_text(text: str, url: str = "", reader: Author = "agent") -> str:
    """Masks the addresses and keys in text, and each repetition of a secret of `url`, its page's address."""
    text = _mask_repetitions(mask_credentials(text), url, reader)
    if re.search("[/?#&]", text):
        text = _RUN.sub(lambda run: _mask_run(run[0], reader), text)
    return mask_keys(text) if reader == "agent" else text


@lru_cache(maxsize=16384)
def mask_title(title: str, url: str, reader: Author = "agent") -> str:
    """Masks a page's title. Browsers title an untitled page with its decoded address, less the scheme."""
    if "=" in title and unquote(title) in unquote(url) and _masked(url, reader).secrets:
        return mask_address(url, reader).split("://", 1)[-1]
    return mask_text(title, url, reader)


def mask_for_note(page: Page) -> Page:
    """Masks the credentials of a page's own address, in its properties and in its links to itself.

    The rest of its text stays as it is: a signed image would not load without its signature.
    """

    def mask_own_link(run: re.Match[str]) -> str:
        is_own = _IS_ADDRESS.search(run[0]) and _mask_repetitions(run[0], page.url, "user") != run[0]
        return mask_text(run[0], page.url, "user") if is_own else run[0]

    markdown = _RUN.sub(mask_own_link, page.markdown) if _masked(page.url, "user").secrets else page.markdown
    return _with_masked_properties(page, markdown, "user")


def note_source(url: str) -> str:
    """Returns the address that a note gives as its `source`: one that works, unless it held a credential."""
    return mask_address(_USER.sub("", url, count=1), "user")


def mask_for_reply(page: Page) -> Page:
    """Masks a whole page for an agent, so that no secret is missed for being cut in two by paging."""
    return _with_masked_properties(page, mask_text(page.markdown, page.url), "agent")


def without_addresses(text: str) -> str:
    """Drops the addresses from a browser's error, which may name any page, even one on a hidden site."""
    return _ANY_ADDRESS.sub("…", text)


def _with_masked_properties(page: Page, markdown: str, reader: Author) -> Page:
    return evolve(
        page,
        url=mask_address(page.url, reader),
        title=mask_title(page.title, page.url, reader),
        author=mask_text(page.author, page.url, reader),
        published=mask_text(page.published, page.url, reader),
        description=mask_text(page.description, page.url, reader),
        markdown=markdown,
    )


def _mask_run(run: str, reader: Author) -> str:
    if not _IS_ADDRESS.search(run):
        return run
    address = run.rstrip(".,;:!'*")
    return _Masker(reader).mask(address) + run[len(address) :]


def _mask_repetitions(text: str, url: str, reader: Author) -> str:
    if not (secrets := _masked(url, reader).secrets):
        return text
    forms = {
        form
        for secret in secrets[:_MOST_REPEATED]
        for plain in (secret, unquote(secret), unquote_plus(secret))
        for form in (plain, quote(plain, safe="", errors="replace"))
        if len(form) >= _SHORTEST_REPEATED and not (form.isalpha() and reads_as_words(form))
    }
    unescaped = text.replace("\\", "")
    for form in sorted(forms, key=lambda form: (-len(form), form)):
        if form in unescaped:  # Markdown may have put a backslash before any of its signs.
            pattern = "".join(letter if letter.isalnum() else rf"\\?{re.escape(letter)}" for letter in form)
            text = re.sub(pattern, MASK, text)
    return text


@lru_cache(maxsize=32768)
def _masked(url: str, reader: Author) -> _Masked:
    masker = _Masker(reader)
    return _Masked(masker.mask(mask_credentials(_USER.sub(masker.mask_user, url))), tuple(masker.secrets))


@frozen
class _Masker:
    """Masks an address for one reader, and collects in `secrets` what it masked."""

    reader: Author
    secrets: list[str] = Factory(list)
    depth: int = 0

    def mask(self, address: str) -> str:
        address = _USER.sub(self.mask_user, address)
        rest = _ORIGIN.sub("", address, count=1)
        origin = address[: len(address) - len(rest)]
        host = origin.rpartition("/")[2]
        earlier = [host if host == "youtu.be" else ""]
        host_grants = parts.grants_access(host.partition(".")[0])
        is_sign_in = len(set(_SIGN_IN_PARAMETERS.findall(rest))) > 1 or _USER_AND_PASSWORD.search(rest)
        grants = host_grants or bool(is_sign_in)

        def mask_part(part: re.Match[str]) -> str:
            nonlocal grants
            if part["name"] and part["value"].strip("="):
                name = self._mask_segment(part["name"], [""], grants=False)
                grants = grants or (name in _ACTION_NAMES and parts.grants_access(part["value"]))
                return f"{name}={self._mask_value(part['name'], part['value'], grants=grants)}"
            grants_here = parts.grants_access(part[0])
            grants = grants or grants_here
            if parts.labels_a_secret(part[0]):
                name, colon, value = part[0].partition(":")
                if colon and reads_as_words(name):
                    return f"{name}:{self._hide(value)}"
            if rest.endswith("#", 0, part.start()) and reads_as_words(part[0]):
                return part[0]  # A heading's anchor.
            masked = self._mask_segment(part[0], earlier, grants=host_grants or grants_here)
            earlier.append(part[0])
            return masked

        return _LONG_SUBDOMAIN.sub(self._mask_subdomain, origin) + _PART.sub(mask_part, rest)

    def _mask_subdomain(self, label: re.Match[str]) -> str:
        if self.reader == "user" or label[0].isalpha() or all(map(reads_as_words, label[0].split("-"))):
            return label[0]
        self.secrets.append(label[0])
        return without_random_part(label[0])

    def mask_user(self, match: re.Match[str]) -> str:
        user, password = match.groups()
        shown = user if reads_as_words(user) else self._hide(user)
        return f"{shown}:{self._hide(password)}@" if password else f"{shown}@"

    def _mask_segment(self, segment: str, earlier: list[str], *, grants: bool) -> str:
        """Masks a part that has no name. `grants` says whether it or its host is named as a sign-in."""
        plain = unquote(segment)
        if "/" in plain:
            return self._mask_nested(segment)
        name, equals, value = segment.partition("=")
        if equals and value.strip("=") and reads_as_words(name):
            return f"{name}={self._mask_value(name, value, grants=grants)}"
        is_announced = any(map(parts.grants_access, earlier[-_CODE_REACH:]))
        if (is_announced and parts.is_short_code(plain)) or (
            (is_announced or grants) and not reads_as_words(plain)
        ):
            return self._hide(segment)
        if self.reader == "user" or reads_as_words(plain) or parts.is_video_id(plain, after=earlier[-1]):
            return segment
        self.secrets.append(segment)
        cut = without_random_part(plain)
        return cut if plain == segment else quote(cut).replace(quote("…"), "…")

    def _mask_value(self, name: str, value: str, *, grants: bool) -> str:
        name, plain = unquote(name), unquote_plus(value)
        if _NESTED.match(unquote(value)) and parts.is_harmless_value(name, "", grants=False):
            return self._mask_nested(value)
        if self.reader == "user":
            is_shown = not parts.is_credential_value(name, plain, grants=grants)
        elif parts.is_search(name, plain) and not grants:
            return _SEARCH_TERM.sub(lambda term: self._mask_value("q", term[0], grants=False), value)
        else:
            is_shown = parts.is_harmless_value(name, plain, grants=grants)
        return value if is_shown else self._hide(value)

    def _mask_nested(self, text: str) -> str:
        if self.depth == _MAX_NESTING:
            return self._hide(text)
        # An address that is nested without encoding is read as it stands, so its own values stay whole.
        plain = text if "/" in text else unquote(text)
        masked = _Masker(self.reader, self.secrets, self.depth + 1).mask(plain)
        if masked == plain:
            return text
        return masked if plain == text else quote(masked, safe="+", errors="replace").replace(quote("…"), "…")

    def _hide(self, secret: str) -> str:
        self.secrets.append(secret)
        return MASK
