"""Writes the references of the tools and of the view protocol, and the page's types, from the declarations.

Usage: make docs
"""

from elbowroom.services.daemon.system import TOOLS
from elbowroom.services.toolkit.tool import Effect
from tests.manual import view_reference
from tests.support.manual import DOCS

PAGE = DOCS / "tools.md"
MARKER = "<!-- `make docs` writes all that follows from the tools' declarations. -->\n"

_HEADINGS = {"disk": "Disk tools", "marks": "Marking tools", "code": "Code tools", "tabs": "Tab tools"}
_EFFECTS = {Effect.READS: "Read-only", Effect.CHANGES: "Not destructive", Effect.REMOVES: "Destructive"}


def current_page():
    introduction, _ = PAGE.read_text().split(MARKER)
    blocks = []
    for toolset, heading in _HEADINGS.items():
        blocks += [f"## {heading}", *(_entry(tool) for tool in TOOLS if tool.toolset == toolset)]
    return "\n\n".join([introduction + MARKER.rstrip(), *blocks]) + "\n"


def _entry(tool):
    required = tool.schema.get("required", ())
    rows = [_row(name, schema, name in required) for name, schema in tool.schema["properties"].items()]
    summary = f"{_literal(tool.description)} *{_EFFECTS[tool.effect]}.*"
    return "\n".join([f"### `{tool.name}`\n", f"{summary}\n", *rows])


def _row(name, schema, required):
    notes = [
        _literal(schema.get("description", "")),
        f"Default `{schema['default']}`." if "default" in schema else "",
    ]
    kind = _type(schema) + (", required" if required else "")
    return ": ".join(filter(None, [f"- `{name}` ({kind})", " ".join(filter(None, notes))]))


def _type(schema):
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    return f"list of {_type(schema['items'])}s" if "items" in schema else schema["type"]


def _literal(text):
    """Agents read plain text, in which these mean nothing to Markdown."""
    return text.replace("*", r"\*").replace("|", r"\|")


if __name__ == "__main__":
    PAGE.write_text(current_page())
    view_reference.write_all()
