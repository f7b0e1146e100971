"""The home folder that the page on freeing space uses."""

from contextlib import contextmanager
from pathlib import Path

from tests.support.clutter import PIP_FILE, node_project, plant
from tests.support.forest import MIB


@contextmanager
def sample(_home):
    plant(PIP_FILE, size=9 * MIB)
    node_project("code/blog", size=6 * MIB)
    node_project("code/notes", size=4 * MIB)
    plant("code/notes/node_modules/memory.jsonl")
    node_project("code/shop", size=2 * MIB, days=0)
    yield Path.home()
