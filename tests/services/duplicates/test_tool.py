"""The `duplicates` tool and its actor, in this process."""

import json
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
import tomlkit

from elbowroom.protocol.wire import Hello
from elbowroom.services.daemon.system import System
from elbowroom.services.duplicates import files, search, waiting
from elbowroom.services.duplicates import tools as tool_module
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.toolkit.tokens import count_tokens
from tests.support.copies import album, noise, write
from tests.support.daemon import GIVE_UP
from tests.support.forest import MIB

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def serving(home, root=None, **settings):
    home.config_file.write_text(tomlkit.dumps(settings))
    system = System(home, Mesh())
    toolbox = system.toolbox_for(Hello("mcp", root=root and str(root)))

    async def duplicates(*progress, **arguments):
        return (await toolbox.call("duplicates", arguments, *progress)).text

    async with system.supervisor.running(system.standalone_actors()):
        yield duplicates


async def test_the_reply_names_copies_and_what_speaks_against_removing_them(home):
    album("a", "b")
    write(noise(1, 2 * MIB), ".cache/pip/wheel", "Pictures/x\n[y", "secret/z")
    async with serving(home, exclude=("secret/",)) as duplicates:
        lines = (await duplicates()).splitlines()
        assert lines[0] == "matched: 2, shown: 2, truncated: false"
        assert lines[2:-1] == [
            "2.00 MiB  2 copies of 2.00 MiB",
            "  Pictures/x\\n[y  protected  needed here: part of a photo, video or music library",
            "  .cache/pip/wheel  cache:pip",
            "1.01 MiB  2 copies of a folder of 1.00 MiB, 3 files",
            "  a/",
            "  b/",
            "The user removes copies with `elbowroom clean --duplicates`, or on the page.",
            "Not opened: 1 place that the user excluded.",
        ]
        # A tree becomes live a moment after its scan ends.
        assert lines[-1] in (f"Root {Path.home()}: live.", f"Root {Path.home()}: scanned just now.")
        assert (await duplicates(path=" '~/a/' ")).startswith("matched: 0,")
        assert (await duplicates(min_size="1.5 mb")).startswith("matched: 1,")
        assert "is a file, not a folder" in await duplicates(path="a/film.mov")


async def test_small_files_are_compared_when_asked_for_and_the_budget_holds(home):
    for number in range(30):
        write(noise(number, 5000 + number), f"small/{number}", f"~other/{number}.bak", f"secret/{number}")
    write(b"", "empty1", "empty2")
    write(noise(0, 9000), *(f"many/{number}" for number in range(15)))
    async with serving(home, exclude=("secret/",)) as duplicates:
        assert (await duplicates()).startswith("matched: 0,")
        reply = await duplicates(min_size=0)
        assert reply.startswith("matched: 31, shown: 25, truncated: true")
        assert "[+ 5 copies: " in reply
        assert "\n  ./~other/0.bak" in reply
        assert "secret" not in reply
        cut = await duplicates(min_size="1K", token_budget=250)
        assert count_tokens(cut) <= 250
        assert "Raise limit or token_budget" in cut
        assert cut.split(" waste ")[1] == reply.split(" waste ")[1]


async def test_a_long_search_reports_progress_answers_in_part_and_goes_on(home, monkeypatch):
    album("a", "b")
    write(noise(1), "c", "d")
    reached, released, real = threading.Event(), threading.Event(), files._open_plainly

    def hold_up_the_files(path, flags):
        if Path(path).name in ("c", "d"):
            reached.set()
            released.wait(GIVE_UP)
        return real(path, flags)

    async def release_on_progress(done, sentence):
        if sentence.startswith("Compared 1 of 2 groups"):
            released.set()

    monkeypatch.setattr(files, "_open_plainly", hold_up_the_files)
    monkeypatch.setattr(waiting, "_REPORT_EVERY", 0.01)
    async with serving(home) as duplicates:
        with monkeypatch.context() as hurried:
            hurried.setattr(tool_module, "MAX_WAIT_SECONDS", 0)
            await duplicates()
            await anyio.to_thread.run_sync(reached.wait, GIVE_UP)
            partial = await duplicates()
        assert partial.startswith("matched: 1,")
        assert "PARTIAL: the search is still running, with 1 of 2 groups compared" in partial
        whole = await duplicates(release_on_progress)
        assert whole.startswith("matched: 2,")
        assert "PARTIAL" not in whole


async def test_a_file_that_is_edited_between_calls_is_no_longer_a_copy(home):
    write(noise(1), "a", "b")
    async with serving(home) as duplicates:
        assert (await duplicates()).startswith("matched: 1,")
        write(noise(2), "b")
        assert (await duplicates()).startswith("matched: 0,")


async def test_a_search_is_not_repeated_until_one_of_its_files_changes(home, monkeypatch):
    album("a", "b")
    searches, real = [], search.DuplicateSearch.run
    monkeypatch.setattr(search.DuplicateSearch, "run", lambda self: searches.append(real(self)))
    monkeypatch.setattr(search, "SETTLING_SECONDS", 0)
    async with serving(home) as duplicates:
        await duplicates(path="a")
        # The last line changes as the tree becomes live.
        first, *later = [(await duplicates()).rpartition("\n")[0] for _ in range(3)]
        assert (later, len(searches)) == ([first, first], 2)
        write(b"A caption", "b/notes/first.txt")
        assert "of a folder" in first
        assert "of a folder" not in await duplicates()


async def test_an_export_is_refused_although_its_paths_exist_here(home):
    write(noise(1), "a", "b")
    entries = [{"name": name, "asize": MIB, "dsize": MIB} for name in "ab"]
    export = Path.home() / "export.json"
    export.write_text(json.dumps([1, 2, {}, [{"name": str(Path.home())}, *entries]]))
    async with serving(home, export) as duplicates:
        assert "gives only their names and sizes" in await duplicates()
