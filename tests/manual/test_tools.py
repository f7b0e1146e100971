"""The tool reference, and the example of a new tool, against the real declarations."""

import json
import re
from pathlib import Path

import pytest

from elbowroom.protocol.wire import TOOLSETS, Hello
from elbowroom.services.daemon.system import TOOLS, System
from elbowroom.services.mcp.prompts import procedures_for
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.toolbox import Toolbox
from tests.manual.reference import PAGE, current_page
from tests.support.agent import agent
from tests.support.manual import DOCS, code_blocks


def test_the_reference_is_what_the_declarations_give():
    assert PAGE.read_text() == current_page(), "Run `make docs`."
    assert set(re.findall(r"^### `(\w+)`", PAGE.read_text(), re.MULTILINE)) == {tool.name for tool in TOOLS}


def test_the_reference_lists_every_prompt():
    for name, procedure in procedures_for(TOOLSETS).items():
        assert f"- `{name}`: {procedure.description}" in PAGE.read_text()


@pytest.mark.anyio
async def test_all_the_definitions_that_an_agent_receives_take_at_most_14_kb():
    async with agent() as connected:
        tools = await connected.tools()
    assert len(tools) == len(TOOLS)
    definitions = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools.values()]
    assert len(json.dumps(definitions).encode()) <= 14_000


@pytest.mark.anyio
async def test_the_example_of_a_new_tool_works(home):
    (source,) = code_blocks(DOCS / "architecture.md", "python")
    example = {}
    exec(source, example)
    for folder in ("a/empty", "b/empty", "b/full"):
        (Path.home() / folder).mkdir(parents=True)
    (Path.home() / "b/full/file").touch()

    system = System(home, Mesh())
    toolbox = Toolbox([example["empty_folders"]], Call(system.mesh, Hello("mcp")))
    async with system.supervisor.running(system.standalone_actors()):
        outcome = await toolbox.call("empty_folders", {"path": "b"})
    assert outcome.text.startswith("matched: 1, shown: 1, truncated: false\nb/empty\nRoot ")
