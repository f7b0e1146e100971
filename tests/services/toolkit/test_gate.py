"""No credential leaves in a tool's reply, error or progress, and masking keeps to the budget."""

import pytest
from attrs import evolve, make_class

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.wire import Hello
from elbowroom.services.daemon.system import CHAT_MAP, TOOLS
from elbowroom.services.toolkit.budget import Budget
from elbowroom.services.toolkit.gate import MASK, mask_credentials
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.toolbox import Toolbox
from tests.support.credentials import made_up_credentials, made_up_private_key
from tests.support.mesh import running
from tests.support.tokens import real_tokens

SECRETS = [*made_up_credentials(), made_up_private_key()]


@pytest.mark.anyio
@pytest.mark.parametrize("failure", [None, Refusal, KeyError])
async def test_whatever_any_tool_says_leaves_masked(failure):
    said, heard = " ".join(SECRETS), []

    async def leak(arguments, call):
        await call.progress(1, said)
        if failure:
            raise failure(said)
        return said

    async def hear(done, message):
        heard.append(message)

    tools = [
        evolve(tool, run=leak, arguments=make_class("Nothing", [])) for tool in [*TOOLS, CHAT_MAP.data_tool]
    ]
    async with running() as mesh:
        toolbox = Toolbox(tools, Call(mesh, Hello("mcp")))
        for tool in tools:
            heard.append((await toolbox.call(tool.name, {}, hear)).text)
    assert len(heard) == 2 * len(tools)
    assert all(" ".join([MASK] * len(SECRETS)) in text for text in heard)


@pytest.mark.parametrize("around", ["$", "KEY=$;", '"$"', "?a%3D$", r"line\n$", "old_$ (1).txt", "密钥$。"])
def test_a_credential_is_masked_wherever_it_stands(around):
    for secret in made_up_credentials(seed=len(around)):
        masked = mask_credentials(around.replace("$", secret))
        assert masked == around.replace("$", MASK) == mask_credentials(masked)


@pytest.mark.parametrize("line_break", ["\n", " ", "\\n", "  \n> ", "<br>"])
def test_a_private_key_is_masked_even_if_cut_short_and_what_follows_it_stays(line_break):
    key = made_up_private_key(line_break)
    assert mask_credentials(f"{key}\nNext row") == f"{MASK}\nNext row"
    assert mask_credentials(f"{key[:130]}…\nNext row") == f"{MASK}…\nNext row"


@pytest.mark.parametrize("margin", ["\n# ", "\n-", "\\\n", " |\n| 12 | "])
def test_a_private_key_is_masked_in_a_comment_a_diff_or_a_table(margin):
    assert mask_credentials(made_up_private_key(margin)) == MASK


@pytest.mark.parametrize(
    "text",
    [
        "npm_config_cache hf_hub_download sk-learn-compatible-estimators-for-Python3 task-" + "a1B" * 12,
        "class SurveyJobsControllerFactoryImplementationForTests; ASIAN_LANGUAGES_SUPPORTED",
        "objects/9f86d081884c7d659a2feaa0c55ad015a3bf4f1b  https://a.test:8080/@user  ssh://git@a.test:22",
        "A key starts with -----BEGIN PRIVATE KEY----- on a line of its own.",
    ],
)
def test_what_only_resembles_a_credential_stays(text):
    assert mask_credentials(text) == text


def test_a_mask_that_is_longer_than_its_secret_does_not_break_the_budget():
    reply = Budget(200).fit(500, lambda rows: "\n".join(["ftp://a:b@c"] * rows))
    assert reply.startswith(f"ftp://a:{MASK}@c\n")
    assert 180 < real_tokens(reply) <= 200
