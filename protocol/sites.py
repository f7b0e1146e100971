"""Reads the names of sites as users write them in settings."""

import re

HOST = r"(\[[0-9a-f:.]+\]|[\w.-]+)"

_ENTRY = re.compile(rf"(?:[a-z*][\w+.-]*://)?(?:[^/?#\s]*@)?(?:\*?\.)?{HOST}(?::\d+)?(?:[/?#]\S*)?")


def site_named(entry: str) -> str | None:
    """Returns the site that a user means by a name, `*.name` or a pasted address, or None if it is none."""
    match = _ENTRY.fullmatch(entry.strip().lower())
    return (_ascii_host(match[1]).removeprefix("www.") or None) if match else None


def sites_covering(host: str) -> list[str]:
    """Returns a host, and then each of its parent domains."""
    labels = _ascii_host(host).split(".")[-127:]  # The limit of DNS.
    return [".".join(labels[start:]) for start in range(len(labels))]


def _ascii_host(host: str) -> str:
    """Returns a host as browsers report it: in Punycode, and here without a final dot."""
    host = host.strip(".")
    if host.isascii():
        return host
    import idna  # Imported late, since every command reads the settings.

    try:
        return idna.encode(host, uts46=True).decode()
    except idna.IDNAError:
        return host
