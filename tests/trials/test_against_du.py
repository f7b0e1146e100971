"""A scan of a real system folder agrees with that system's own `du`, on Linux and on a Mac."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.daemon import elbowroom


@pytest.mark.parametrize("folder", [Path("/usr/share"), Path(sys.base_prefix).resolve() / "lib"], ids=str)
def test_a_scan_counts_the_bytes_that_du_counts(folder):
    usage = subprocess.run(["du", "-skx", folder], capture_output=True, text=True).stdout
    totals = json.loads(elbowroom("scan", folder, "--json").stdout)
    assert totals["walker"] == "native"
    assert abs(totals["bytes"] - int(usage.split()[0]) * 1024) < 1024
