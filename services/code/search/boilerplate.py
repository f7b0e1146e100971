"""Removes from an issue what its template and its markup put there, which would match the wrong files."""

import re

_CODE_BLOCK = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+)[\s\S]*?(?:^[ \t]*+\1|\Z)", re.MULTILINE)

_HINT = re.compile(r"<!--(?:(?!<!--|-->)[\s\S]){0,2000}+-->")
_PICTURE_OR_FOLD = re.compile(r"!\[[^\[\]\n]*+\]\([^()\s]*+\)|<img\b[^<>]*+>|</?(?:details|summary|br|p|b)>")

# Of an address, only the last name says what it is about.
_ADDRESS = re.compile(r"https?://[^/\s]*+(?:/[^/\s?)]*+(?=/[^/\s?)]))*+([^\s?)]*+)[^\s)]*+")

_FORM_LINE = re.compile(
    r"""^[ \t]*+(?:
        \#{2,6}[ ].{0,100}                              # A heading,
      | (\*\*|__)[^*\n]{1,150}\1:?                      # or a line in bold.
      | [-*][ ]\[[ xX]\].*                              # A box to tick.
      | _No[ ]response_
      | [-*]?[ *_]*+[\w .()/-]{0,30}?\b                 # A fact about the reporter's machine.
        (?:versions?|browsers?|os|platform|operating[ ]system|device|environment|node|npm)\b
        [\w ()*]{0,20}:.{0,80}
    )[ \t\r]*+$""",
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)


def without_boilerplate(text: str) -> str:
    """Returns an issue's text without hints, headings, checklists and pictures. Its title and code stay."""
    title, _, body = _HINT.sub(" ", text).strip().partition("\n")
    parts, end = [title, "\n"], 0
    for block in _CODE_BLOCK.finditer(body):
        parts += _cleaned(body[end : block.start()]), block[0]
        end = block.end()
    return "".join([*parts, _cleaned(body[end:])]).strip()


def prose_of(text: str) -> str:
    """Returns a text without its code blocks."""
    return _CODE_BLOCK.sub("", text)


def _cleaned(prose: str) -> str:
    return _FORM_LINE.sub("", _ADDRESS.sub(r"\1", _PICTURE_OR_FOLD.sub(" ", prose)))
