import os
import platform
import random
import subprocess
import sys
from pathlib import Path

import pytest

from elbowroom.protocol.tree.tables import FOLDER
from tests.native.walking import BULK_BUILD, SOURCES, compile_c, walked
from tests.support.daemon import GIVE_UP
from tests.support.forest import grow_at_random

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sanitizer builds are set up for Linux")


@pytest.mark.parametrize("path", [[], ["-DWALK_PORTABLE"], BULK_BUILD], ids=["linux", "portable", "bulk"])
@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_the_c_walker_is_clean(tmp_path, sanitizers, path):
    root = grow_at_random(Path.home(), random.Random(3), 600)
    sources = [source for source in SOURCES.glob("*.c") if source.name != "module.c"]
    flags = [*path, f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all", "-I", SOURCES]
    compile_c(tmp_path / "drive", Path(__file__).with_name("drive.c"), *sources, *flags)
    # Older sanitizers crash at start-up under a newer kernel's address randomisation.
    command = ["setarch", platform.machine(), "--addr-no-randomize", tmp_path / "drive", root]
    malformed = ["length", "name-offset"] if path is BULK_BUILD and "address" in sanitizers else []
    for fault in ("", *malformed):
        variables = os.environ | {"BULK_FAULT": fault}
        result = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=GIVE_UP)
        assert (result.returncode, result.stderr) == (0, "")
        assert int(result.stdout) == FOLDER.itemsize * len(walked(root, exclude=["*a*/*.JS"]))
