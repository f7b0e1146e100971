"""`elbowroom health --check`, on a system that works and on one whose Trash does not."""

import json
import sys
from pathlib import Path

import pytest

from elbowroom.services.cli import self_check
from tests.support.daemon import elbowroom


def test_every_job_works_and_nothing_is_left(home):
    before = set(Path.home().parent.rglob("*"))
    result = elbowroom("health", "--check", "--json")
    checks = json.loads(result.stdout)["checks"]
    assert [(each["job"], each["ok"]) for each in checks] == [
        (job, True) for job in ("scan", "map", "trash", "restore")
    ]
    assert result.returncode == 0
    assert set(Path.home().parent.rglob("*")) == before


@pytest.mark.skipif(sys.platform != "linux", reason="it blocks the freedesktop Trash")
def test_a_job_that_fails_is_named_with_its_cause(monkeypatch):
    def with_blocked_trash(trial, folder, prepare=self_check._Trial.__init__):
        prepare(trial, folder)
        (folder / "xdg_data_home").touch()

    monkeypatch.setattr(self_check._Trial, "__init__", with_blocked_trash)
    scan, mapping, trash, restore = self_check.try_jobs()
    assert (scan.ok, mapping.ok, trash.ok, restore.ok) == (True, True, False, False)
    assert "Trash" in trash.detail
