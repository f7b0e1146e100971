from contextlib import contextmanager
from pathlib import Path

from tests.support.forest import MIB, plant


@contextmanager
def sample(home):
    plant(
        Path.home(), {"Videos/holiday.mkv": 9 * MIB, "Downloads/debian.iso": 6 * MIB, "thesis.pdf": 2 * MIB}
    )
    yield Path.home()
