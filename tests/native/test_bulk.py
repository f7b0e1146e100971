"""The macOS listing, on a stand-in for its call. The tests of all walkers run it too."""

import random
import time

import pytest

from elbowroom.native import walker as binding
from elbowroom.native.plain import start_plain_walk
from tests.native.walking import walked
from tests.support.forest import facts, grow_at_random


@pytest.fixture(scope="module")
def forest(tmp_path_factory):
    root = grow_at_random(tmp_path_factory.mktemp("forest"), random.Random(5), 600)
    time.sleep(1.1)  # A difference in what changed this second is put down to that change.
    return root


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("", None),
        ("fewer-attributes", None),
        ("entry-errors", None),
        ("sizes", "its figures differed from fstatat's"),
        ("names", "its names differed from readdir's"),
        ("name-offset", "its reply was malformed"),
        ("length", "its reply was malformed"),
        ("unsupported", "the call failed"),
        ("midway", "the call failed"),
    ],
)
def test_whatever_the_call_does_the_walk_is_right_and_health_says_how(
    forest, bulk_module, monkeypatch, fault, cause
):
    monkeypatch.setattr(binding, "_walk", bulk_module)
    monkeypatch.setenv("BULK_FAULT", fault)
    before = binding.describe_walker()
    tree = walked(forest)
    assert facts(tree) == facts(walked(forest, start=start_plain_walk))
    after = binding.describe_walker()
    assert after["fallbacks"] - before["fallbacks"] == bool(cause)
    if cause:
        assert after["because"].endswith(cause)
    else:
        assert after["bulk_folders"] - before["bulk_folders"] == len(tree)
