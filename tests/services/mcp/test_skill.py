import re
from pathlib import Path

import pytest
import yaml
from mcp import MCPError

from elbowroom.protocol.wire import TOOLSETS
from elbowroom.services.daemon.system import TOOLS
from elbowroom.services.mcp.prompts import procedures_for
from tests.support.agent import agent
from tests.support.clutter import PIP_FILE, cargo_project, node_project, plant

SKILL = Path(__file__).parents[3] / "skills/elbowroom"
_, FRONT_MATTER, BODY = (SKILL / "SKILL.md").read_text().split("---\n", 2)


def test_the_skill_is_in_the_agent_skills_format():
    about = yaml.safe_load(FRONT_MATTER)
    assert set(about) <= {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
    assert about["name"] == SKILL.name
    assert 0 < len(about["description"]) <= 1024
    assert len(about["compatibility"]) <= 500


def test_the_skill_names_every_tool_and_only_real_tools_and_arguments():
    tools = {tool.name for tool in TOOLS}
    arguments = {name for tool in TOOLS for name in tool.schema["properties"]}
    named = set(re.findall(r"`(\w+)`", BODY)) - {"elbowroom", "du"}
    assert named - arguments == tools


def test_the_references_examples_get_the_answers_that_it_promises(daemon):
    reference = (SKILL / "references/disk.md").read_text()
    examples = re.findall(r"^\| `~/(.+?)` \| (.+) \| (\w+) \|$", reference, re.MULTILINE)
    plant(PIP_FILE)
    node_project("shop")
    cargo_project("engine")
    for path, description, _ in examples:
        if not (Path.home() / path).exists():
            manifests = re.findall(r"Beside `(.+?)`", description)
            plant(f"{path}/file", *(Path(path).with_name(manifest) for manifest in manifests))

    def answer(path):
        outcome = daemon.outcome("annotate", path=path, verdict="safe", reason="It looks unused.")
        if outcome["is_error"]:
            return "refused" if "cannot be marked safe" in outcome["text"] else outcome["text"]
        return "opinion" if "your opinion only" in outcome["text"] else "accepted"

    promised = {path: promise for path, _, promise in examples}
    assert set(promised.values()) == {"accepted", "opinion", "refused"}
    assert {path: answer(path) for path in promised} == promised


def test_every_procedure_of_the_skill_is_a_prompt():
    headings = [procedure.heading for procedure in procedures_for(TOOLSETS).values()]
    assert headings == re.findall(r"^## (.*)", BODY, re.MULTILINE)


@pytest.mark.anyio
async def test_an_agent_gets_the_prompts_of_its_toolsets_with_their_references():
    async with agent("--tools", "disk,code") as connected:
        listed = await connected.client.list_prompts()
        assert [prompt.name for prompt in listed.prompts] == ["free_space", "explore_code"]
        (message,) = (await connected.client.get_prompt("free_space")).messages
        assert "1. Call `overview` first." in message.content.text
        assert (SKILL / "references/disk.md").read_text() in message.content.text
        assert "repo_map" not in message.content.text
        with pytest.raises(MCPError, match="Prompts: free_space, explore_code"):
            await connected.client.get_prompt("triage_tabs")
