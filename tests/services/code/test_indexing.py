"""The index over time: its cache, its limits, a slow first call, and being forgotten."""

import os
import sqlite3
from contextlib import asynccontextmanager, closing

import anyio
import pytest

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.code import CODE_INDEX
from elbowroom.protocol.wire import Hello
from elbowroom.services.code import actor, project, saving, tools
from elbowroom.services.code.files import sources, stamps
from elbowroom.services.code.parse.cache import OutlineCache
from elbowroom.services.code.parse.outline import Outline
from elbowroom.services.code.parse.pool import ParserPool
from elbowroom.services.storage.home import Home
from elbowroom.services.toolkit.tool import Call, ignore_progress
from tests.support.mesh import running
from tests.support.repository import commit_files, git, paths_in, symbol_lines, write_files

pytestmark = pytest.mark.trio

FILES = {"a.py": "def first(): pass", "b.py": "def second(): pass"}


@pytest.fixture
def root(tmp_path):
    return write_files(tmp_path / "project", FILES)


@pytest.fixture
def cache_file(tmp_path):
    return Home.under(tmp_path).state / "code-cache.sqlite"


@pytest.fixture
def code_index(tmp_path):
    """Each use is a fresh start over the same state folder. Gives a way to map, and the actor's report."""

    @asynccontextmanager
    async def start():
        index = actor.CodeIndex(Home.under(tmp_path).state)
        async with running(**{CODE_INDEX: lambda mesh: index}) as mesh:

            async def repo_map(root, partial_after=600, progress=ignore_progress):
                call = Call(mesh, Hello("control", str(root)), progress)
                return await tools.map_project(tools.MapArguments(), call, (), partial_after)

            yield repo_map, index.report
            await index.save()

    return start


@pytest.fixture
def parsed(monkeypatch):
    """The content of each file that reaches a parser."""
    contents = []
    parse = ParserPool.parse

    async def recording(pool, sources):
        contents.extend(content.decode() for _, content in sources)
        return await parse(pool, sources)

    monkeypatch.setattr(ParserPool, "parse", recording)
    return contents


async def test_parses_are_reused_by_content_across_restarts_and_worktrees(tmp_path, root, code_index, parsed):
    git(commit_files(root, FILES), "worktree", "add", tmp_path / "worktree")
    async with code_index() as (repo_map, _):
        first = await repo_map(root)
    async with code_index() as (repo_map, _):
        assert await repo_map(root) == await repo_map(tmp_path / "worktree") == first
        await repo_map(write_files(root, {"a.py": "def edited(): pass"}))
    assert parsed == [*FILES.values(), "def edited(): pass"]


async def test_only_files_that_changed_are_read_again(root, code_index, monkeypatch):
    monkeypatch.setattr(stamps, "_FINE_TICK", 0)
    monkeypatch.setattr(stamps, "_COARSE_TICK", 0)
    read = []
    monkeypatch.setattr(
        project, "read_source", lambda *file: read.append(file[1]) or sources.read_source(*file)
    )
    async with code_index() as (repo_map, _):
        await repo_map(root)
        assert "b.py: def renamed()" in await repo_map(write_files(root, {"b.py": "def renamed(): pass"}))
    assert read == ["a.py", "b.py", "b.py"]


@pytest.fixture
def linked(monkeypatch):
    """How often a graph has been built. Even the smallest index is saved."""
    builds, build = [], project.build_index
    monkeypatch.setattr(saving, "FEWEST_FILES", 0)
    monkeypatch.setattr(project, "build_index", lambda *given: builds.append(1) or build(*given))
    return builds


async def test_a_saved_index_is_mapped_and_then_follows_edits(root, code_index, linked):
    commit_files(root, {"a.py": "from b import second\ndef first(): second()"})
    await anyio.sleep(0.05)  # Until a second write would change the files' times.
    async with code_index() as (repo_map, _):
        first = await repo_map(root)
    async with code_index() as (repo_map, _):
        assert (await repo_map(root), len(linked)) == (first, 1)
    write_files(root, {"b.py": "def second(more): pass", "c.py": "def third(): pass"})
    async with code_index() as (repo_map, _):
        assert symbol_lines(await repo_map(root))[0] == "b.py: def second(more)"
        assert "c.py" in await repo_map(root)


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:-9], lambda whole: whole.replace(b"first", b"worst")]
)
async def test_a_damaged_saved_index_is_made_again(root, cache_file, code_index, linked, damage):
    async with code_index() as (repo_map, _):
        first = await repo_map(root)
    (saved,) = cache_file.with_name("code-cache-indexes").iterdir()
    saved.write_bytes(damage(saved.read_bytes()))
    async with code_index() as (repo_map, _):
        assert (await repo_map(root), len(linked)) == (first, 2)


async def test_callers_at_once_share_the_parsing(root, code_index, parsed):
    async with code_index() as (repo_map, _), anyio.create_task_group() as callers:
        for _ in range(8):
            callers.start_soon(repo_map, root)
    assert parsed == list(FILES.values())


async def test_a_slow_first_call_reports_progress_and_returns_a_labelled_partial_map(
    root, code_index, monkeypatch
):
    write_files(root, {"tests/test_a.py": "def test_slow(): pass"})
    monkeypatch.setattr(project, "_BATCH_FILES", 2)
    monkeypatch.setattr(tools, "_PROGRESS_EVERY", 0.01)
    may_finish, messages = anyio.Event(), []
    parse = ParserPool.parse

    async def held_back(pool, sources):
        if len(sources) == 1:
            await may_finish.wait()
        return await parse(pool, sources)

    async def note(done, message):
        messages.append(message)

    monkeypatch.setattr(ParserPool, "parse", held_back)
    async with code_index() as (repo_map, _):
        reply = None
        while "Indexed 2 of 3 files" not in messages:
            try:
                reply = await repo_map(root, partial_after=0, progress=note)
            except Refusal as refusal:
                reply = str(refusal)
                assert "still being indexed" in reply
        assert reply.startswith("PARTIAL map: 2 of 3 files indexed so far, so call again.")
        assert paths_in(reply) == ["a.py", "b.py"]
        may_finish.set()
        assert (await repo_map(root)).startswith("Showing 3 of 3 symbols")


async def test_parsers_end_with_their_work_and_an_idle_index_is_evicted(root, code_index, mock_clock):
    async def report_after(seconds):
        await anyio.wait_all_tasks_blocked()
        mock_clock.jump(seconds)
        await anyio.wait_all_tasks_blocked()
        return report()

    async with code_index() as (repo_map, report):
        for _ in range(2):
            reply = await repo_map(root)
            assert await report_after(actor.EVICT_AFTER - 1) == {"projects": 1, "workers": 0}
        assert await report_after(2) == {"projects": 0, "workers": 0}
        assert await repo_map(root) == reply


async def test_too_many_files_are_refused_with_the_limit(root, code_index, monkeypatch):
    monkeypatch.setattr(sources, "MAX_SOURCE_FILES", 2)
    async with code_index() as (repo_map, _):
        with pytest.raises(Refusal, match="too large to map: the limits are 2 source files"):
            await repo_map(write_files(root, {"c.py": ""}))
        (root / "c.py").unlink()
        assert paths_in(await repo_map(root)) == ["a.py", "b.py"]


async def test_a_file_that_ends_its_parser_costs_only_itself(root, code_index, monkeypatch):
    parse = ParserPool.parse

    async def fatal_to_the_first(pool, sources):
        return await parse(pool, [("no such language", b""), *sources[1:]])

    monkeypatch.setattr(ParserPool, "parse", fatal_to_the_first)
    async with code_index() as (repo_map, _):
        reply = await repo_map(root)
    assert reply.splitlines()[1:] == ["b.py: def second()", "Skipped 1: a.py (the parser failed)."]


async def test_a_damaged_cache_is_replaced(root, cache_file, code_index, parsed):
    write_files(cache_file.parent, {cache_file.name: os.urandom(8192)})
    for _ in range(2):
        async with code_index() as (repo_map, _):
            assert len(symbol_lines(await repo_map(root))) == 2
    assert parsed == list(FILES.values())


async def test_a_cache_from_a_newer_release_is_left_alone_and_health_says_so(root, cache_file, code_index):
    cache_file.parent.mkdir()
    with closing(sqlite3.connect(cache_file)) as database:
        database.execute("PRAGMA user_version = 99")
    before = cache_file.read_bytes()
    async with code_index() as (repo_map, report):
        assert len(symbol_lines(await repo_map(root))) == 2
        assert "99" in report()["cache_error"]
    assert cache_file.read_bytes() == before


async def test_a_full_cache_drops_its_oldest_outlines(cache_file):
    cache = OutlineCache(cache_file, max_bytes=100_000)
    keys = [bytes([number]) for number in range(30)]
    for key in keys:
        cache.put({key: Outline(words="w" * 10_000)})
    assert list(cache.get([keys[0], keys[-1]])) == [keys[-1]]
    assert cache_file.stat().st_size < 150_000
