"""Guesses which of several identical copies is the original, and so the one to keep."""

import re

from elbowroom.services.cleanup.finding.findings import Surroundings

# File managers, browsers and people name copies so, and these folders hold things in passing.
_SIGN_OF_A_COPY = re.compile(
    r"\(\d{1,2}\)|(?<![a-z])(copy|bak|old)(?![a-z])|/(downloads?|desktop|te?mp)(?=/)", re.IGNORECASE
)


def originality_rank(path: str, written: int, around: Surroundings) -> tuple[bool, bool, int, int, str]:
    """Returns a key that sorts the likely original first.

    Dates come late, because most ways of copying keep them. What is protected stays anyway.
    """
    return bool(around.target), not around.protected, len(_SIGN_OF_A_COPY.findall(path)), written, path
