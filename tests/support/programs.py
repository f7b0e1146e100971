"""Other people's programs, which CI installs and a developer may not have."""

import os
import shutil

import pytest

IN_CI = bool(os.environ.get("CI"))


def installed(name, *other_names):
    """The program's path."""
    return next(filter(None, map(shutil.which, (name, *other_names))), None) or lacks(name)


def lacks(name):
    """Skips the test that needs this program, except in CI, where it fails."""
    give_up = pytest.fail if IN_CI else pytest.skip
    give_up(f"{name} is not installed; .ci/run shows how to install it")
