"""The gate for all text that a model reads. It masks credentials of known formats, and private keys.

It is the last defence: each area first shows only what it knows to be harmless.
"""

import re
from functools import cache

from elbowroom.protocol.text import valid_utf8

MASK = "REDACTED"

_PLAIN = "[A-Za-z0-9]"
_HEX = "[0-9a-f]"
# Markdown puts a backslash before some underscores.
_URL_SAFE = r"(?:[A-Za-z0-9_-]|\\_)"
_DOTTED = rf"(?:{_URL_SAFE}|\.(?={_URL_SAFE}))"

# The prefixes of each format, and what follows them. A pattern can fail only near its start, so that
# matching takes linear time.
_FORMATS = {
    "ghp_ gho_ ghu_ ghs_ ghr_": rf"{_PLAIN}{{16}}{_DOTTED}*+",  # GitHub
    "github_pat_ glpat- gldt- glrt- glptt-": rf"{_DOTTED}{{20,}}+",  # GitHub, GitLab
    "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-": rf"\d{_URL_SAFE}{{15,}}+",  # Slack
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": rf"{_PLAIN}{{16,}}+",  # Stripe
    "sk-": rf"(?:\w{{2,8}}-){{0,2}}{_PLAIN}{{20}}{_URL_SAFE}*+",  # OpenAI and its imitators
    "sk-ant- sk-proj- sk-svcacct-": rf"{_URL_SAFE}{{32,}}+",  # Anthropic, OpenAI
    "AKIA ASIA": "[A-Z0-9]{16}(?![A-Z0-9])",  # AWS
    "AIza GOCSPX- ya29. 1//0": rf"{_URL_SAFE}{{28}}{_DOTTED}*+",  # Google
    "hf_ npm_ gsk_ r8_ xai- pplx- lin_api_ ntn_ nfp_": rf"{_PLAIN}{{30,}}+",
    "dapi shpat_ shpss_ shpca_ shppa_ dop_v1_ doo_v1_ sbp_ sntryu_ rubygems_": rf"{_HEX}{{32,}}+",
    "pypi-AgE dckr_pat_ tskey- hvs.CAES glsa_ sntrys_ figd_ ATATT PMAK-": rf"{_DOTTED}{{24,}}+",
    "key- SK": rf"{_HEX}{{32}}(?!{_PLAIN})",  # Mailgun, Twilio
    "SG.": rf"{_URL_SAFE}{{22}}\.{_URL_SAFE}{{43,}}+",  # SendGrid
    "AGE-SECRET-KEY-1": "[A-Z0-9]{50,}+",
    "eyJ": rf"{_URL_SAFE}{{8}}{_DOTTED}{{24,}}+",  # JSON Web Tokens
}

_KEY_LABEL = "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A key's lines may be quoted, commented out, numbered, or the rows of a diff or a table.
_KEY_MARGIN = r"""(?:[\s>"'`,+#|*/\\-]|<br>|\d{1,5}[\s.:]){0,60}+"""
_KEY_LINE = rf"{_KEY_MARGIN}(?:[A-Za-z0-9+/=\\]{{16,}}+|[A-Z][\w-]{{2,12}}: [^\n]{{1,80}})"

# These have no prefix of their own. Each is looked for only in text that holds its key.
_OTHERS = {
    "PRIVATE KEY": rf"-----BEGIN{_KEY_LABEL}(?:{_KEY_LINE})++(?:(?s:.){{0,80}}?-----END{_KEY_LABEL})?",
    "@": r"(?P<before>://[^\s/?#:@]*+:)[^\s/?#\"]+(?=@)",  # A password in an address.
    ":AA": rf"(?P<before>\d{{6}}:)AA{_URL_SAFE}{{30,}}+",  # Telegram
    "-us": rf"(?<!{_PLAIN}){_HEX}{{32}}-us\d{{1,2}}\b",  # Mailchimp
    "AccountKey=": r"(?P<before>AccountKey=)[A-Za-z0-9+/]{40,}+=*",  # Azure
    "hooks.slack.com": rf"(?P<before>hooks\.slack\.com/services/\w{{1,20}}/\w{{1,20}}/){_PLAIN}{{20,}}+",
    "/api/webhooks/": rf"(?P<before>/api/webhooks/\d{{1,25}}/){_URL_SAFE}{{40,}}+",  # Discord
}


def for_model(text: str) -> str:
    """Returns text as a model may read it: in valid UTF-8, and with `MASK` in place of each credential."""
    return mask_credentials(valid_utf8(text))


def mask_credentials(text: str) -> str:
    """Returns text with `MASK` in place of each credential. Masking the result changes nothing more."""
    for key, pattern in _patterns():
        if key in text:  # Far quicker than the pattern, which is also compiled only now.
            text = re.sub(pattern, _masked, text)
    return text


def _masked(match: re.Match[str]) -> str:
    return match.groupdict().get("before", "") + MASK


@cache
def _patterns() -> list[tuple[str, str]]:
    prefixed = [
        (prefix, _starting_a_word(re.escape(prefix)) + rest)
        for prefixes, rest in _FORMATS.items()
        for prefix in prefixes.split()
    ]
    return [*_OTHERS.items(), *prefixed]


def _starting_a_word(prefix: str) -> str:
    r"""Returns a pattern for a prefix that no letter or digit precedes, but for those of `%3D` or `\n`."""
    return rf"{prefix}(?:(?<!{_PLAIN}{prefix})|(?<=%\w\w{prefix})|(?<=\\[nrt]{prefix})|(?<=\\x\w\w{prefix}))"
