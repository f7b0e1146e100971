"""The home that docs/disk.md measures."""

from contextlib import contextmanager
from pathlib import Path

from tests.support.clutter import plant

MIB = 2**20


@contextmanager
def sample(home):
    plant("Videos/2019/holiday.mkv", size=22 * MIB, days=3 * 365 + 30)
    plant("backup.tar", size=6 * MIB, days=10)
    plant("code/engine/assets.bin", size=9 * MIB, days=1)
    plant("code/site/bundle.js", size=3 * MIB, days=1)
    plant("code/engine/.venv/pyvenv.cfg", "code/site/tools/pyvenv.cfg", days=1)
    plant("Music/a.ogg", size=MIB, days=30)
    plant("Notes/todo.txt", days=1)
    yield Path.home()
