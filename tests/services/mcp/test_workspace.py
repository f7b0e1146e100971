"""An editor's open folders, which it gives as MCP roots."""

from pathlib import Path

import pytest
from mcp import types

from tests.support.agent import agent


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_map_follows_the_folders_that_the_editor_has_open(tmp_path, mode):
    shop, bank = Path.home() / "the shop", tmp_path / "bank"
    for folder, function in ((shop, "check_out"), (bank, "pay_in")):
        folder.mkdir()
        (folder / "main.py").write_text(f"def {function}(): pass")
    folders = []

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri()) for folder in folders])

    async with agent("--workspace", "~", mode=mode, list_roots_callback=list_roots) as editor:
        assert "Pass a repository's folder" in await editor.refusal("repo_map")
        assert "is outside" in await editor.refusal("repo_map", project=str(bank))
        folders.append(shop)
        assert "check_out" in await editor.call("repo_map")
        folders.append(bank)
        assert f"Pass one as project: {shop}, {bank}." in await editor.refusal("repo_map")
        assert "pay_in" in await editor.call("repo_map", project="bank")
        assert "is outside" in await editor.refusal("repo_map", project=str(tmp_path))
