"""What removal frees where files share blocks, held to a model that counts every block."""

import random

import numpy as np

from elbowroom.protocol.tree.tables import ENTRY
from elbowroom.services.host.shared_blocks import (
    SPAN,
    repeated_bytes,
    shares_of,
    unfreed_bytes,
    unfreed_on_deleting,
)


def files(count):
    entries = np.zeros(count, ENTRY)
    entries["links"] = 1
    return entries


def unfreed(shares, entries, going):
    return unfreed_bytes([shares[shares["entry"] == each] for each in going], [entries[going]])


def test_any_selection_frees_the_blocks_that_only_it_holds():
    chance = random.Random(1)
    for _ in range(100):
        spans = [
            (chance.randrange(5), chance.randrange(2), chance.randrange(30), chance.randint(1, 12))
            for _ in range(chance.randint(1, 10))
        ]
        holders = {}
        for entry, space, start, length in spans:
            for block in range(start, start + length):
                holders.setdefault((space, block), []).append(entry)
        going = chance.sample(range(5), chance.randint(1, 5))
        sizes = sum(length for entry, *_, length in spans if entry in going)
        # A shared block with one known holder has another outside the scan.
        freed = sum(len(each) > 1 and set(each) <= set(going) for each in holders.values())
        shares = shares_of(np.array(spans, SPAN), files(5))

        assert sizes - unfreed(shares, files(5), going) == freed
        assert repeated_bytes(shares) == sum(map(len, holders.values())) - len(holders)


def test_a_copy_whose_other_name_stays_keeps_the_blocks():
    entries = files(3)
    entries["links"][1:], entries["inode"][1:] = 2, 77
    shares = shares_of(np.array([(0, 0, 0, 10), (1, 0, 0, 10)], SPAN), entries)

    assert 10 - unfreed(shares, entries, [0, 1]) == 0
    assert 20 - unfreed(shares, entries, [0, 1, 2]) == 10


def test_deleting_two_copies_frees_one_and_a_lone_copy_nothing():
    copy = [0, 0, 4096, 10]
    assert [unfreed_on_deleting(copy * count) for count in range(3)] == [0, 10, 10]
