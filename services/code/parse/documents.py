"""Decides which files besides code a query searches, and turns them into search terms.

These *documents* are schemas, configuration, templates, SQL, styles and prose. Only the kinds listed here are
read, so `.env`, keys, databases and whatever else a project holds stay unread.
"""

import re
from array import array
from enum import Enum, auto

from elbowroom.services.code.parse.languages import DOCUMENT, extension_of
from elbowroom.services.code.parse.outline import Outline
from elbowroom.services.code.parse.terms import TERM_BYTES, terms_in

# A document is indexed in passages of this many lines, which needs no parser.
PASSAGE_LINES = 12


class Syntax(Enum):
    """How a document names its parts."""

    JSON = auto()
    YAML = auto()
    TOML = auto()
    INI = auto()
    XML = auto()
    TEMPLATE = auto()
    BLOCKS = auto()  # Heads before braces, as in CSS, Protocol Buffers and Terraform.
    SQL = auto()
    MARKDOWN = auto()
    UNDERLINED = auto()  # Prose with underlined headings, as in reStructuredText.
    MAKE = auto()
    DOCKER = auto()


PROSE = (Syntax.MARKDOWN, Syntax.UNDERLINED)

_EXTENSIONS = {
    Syntax.JSON: ".json .jsonc .json5 .avsc .webmanifest",
    Syntax.YAML: ".yaml .yml",
    Syntax.TOML: ".toml",
    Syntax.INI: ".ini .cfg .properties",
    Syntax.XML: ".xml .xsd .xaml .csproj .props .plist",
    Syntax.TEMPLATE: ".html .htm .jinja .jinja2 .j2 .njk .twig .liquid .hbs .handlebars .mustache .ejs .erb "
    ".eex .heex .tmpl .gotmpl .gohtml .tpl .cshtml .razor .jsp .haml .slim .pug",
    Syntax.BLOCKS: ".css .scss .sass .less .styl .proto .graphql .gql .prisma .thrift .tf .hcl .gradle",
    Syntax.SQL: ".sql",
    Syntax.MARKDOWN: ".md .mdx .markdown .qmd .adoc",
    Syntax.UNDERLINED: ".rst",
    Syntax.MAKE: ".mk",
}
_BY_EXTENSION = {extension: syntax for syntax, listed in _EXTENSIONS.items() for extension in listed.split()}
_BY_NAME = {"makefile": Syntax.MAKE, "justfile": Syntax.MAKE, "dockerfile": Syntax.DOCKER}

# Other hidden folders are where tools keep their state and their logins.
_OTHER_HIDDEN_FOLDER = re.compile(r"(^|/)\.(?!(github|gitlab|circleci|devcontainer|storybook|ci)/)[^/]*/")
_DOCUMENTATION = re.compile(r"(^|/)(docs?|documentation|guides?)/")

# A store of secrets can be written in any of these syntaxes, and so can a list of packages' checksums.
_SECRET_STORE = re.compile(
    r"(?<![a-z])(secrets?|credentials?|creds)(?![a-z])"
    r"|(?<![a-z])(env|dotenv|passwords?|tokens?|(api)?keys?|private|vault|auth|kubeconfig|service.?account\w*)"
    r"(?![a-z])[^/]*$"
)
_MACHINE_WRITTEN = re.compile(r"[-.](lock|shrinkwrap|min)\.\w+$|(^|/)node_modules/")

# These are named for their subject, as `password_reset.html` is.
_NEVER_STORES = re.compile(r"\.(html|s?css|less|proto|graphql|xsd)$")


def syntax_of(path: str) -> Syntax | None:
    """Returns the syntax of the document at a project's `path`, or None if that file is not to be read."""
    path = path.lower()
    name = path.rpartition("/")[2]
    syntax = _BY_EXTENSION.get(extension_of(name)) or _BY_NAME.get(name)
    if name.endswith(".txt") and _DOCUMENTATION.search(path):
        syntax = Syntax.UNDERLINED
    if not syntax or _OTHER_HIDDEN_FOLDER.search(path) or _MACHINE_WRITTEN.search(path):
        return None
    if _SECRET_STORE.search(path):
        is_about_secrets = _DOCUMENTATION.search(path) if syntax in PROSE else _NEVER_STORES.search(name)
        return syntax if is_about_secrets else None
    return syntax


def outline_document(source: bytes) -> Outline:
    """Returns an outline that holds only search terms, which are hashes."""
    lines = source.split(b"\n")
    starts = range(0, len(lines), PASSAGE_LINES)
    passages = [terms_in(b" ".join(lines[start : start + PASSAGE_LINES])) for start in starts]
    lengths = array("i", (len(passage) // TERM_BYTES for passage in passages))
    return Outline(language=DOCUMENT.key, terms=b"".join(passages), passages=lengths.tobytes())
