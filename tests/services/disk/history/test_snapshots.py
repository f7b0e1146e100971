import random
import time
import zipfile
from pathlib import Path

import pytest
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Volume
from elbowroom.protocol.messages.history import GetBaseline, RestoreSnapshot, SaveSnapshot
from elbowroom.protocol.units import DAY, HOUR
from elbowroom.services.disk.history import archive
from elbowroom.services.disk.history.actor import Snapshots
from elbowroom.services.disk.history.archive import Damaged, Snapshot, decode, encode
from elbowroom.services.disk.history.retention import Stored, surplus
from elbowroom.services.disk.history.store import SnapshotStore
from tests.support.forest import GIB, MIB, NOW, File, facts, made_up, random_layout
from tests.support.mesh import running


def scan_at(moment, root="/data"):
    return evolve(made_up({"a/f": MIB}, root).scan, started=moment)


def test_a_snapshot_brings_back_all_of_a_scan():
    scan = made_up(random_layout(random.Random(1), "hostile"), "/odd\udcff\n").scan
    scan = evolve(scan, volume=Volume(3, 2, 1), local=False, revised=NOW + 0.123)
    restored = decode(encode(Snapshot(scan, ("*.tmp",))))
    assert facts(restored.scan.tree) == facts(scan.tree)
    assert (restored.scan.tree.root, restored.exclude) == (scan.tree.root, ("*.tmp",))
    assert evolve(restored.scan, tree=scan.tree) == evolve(scan, from_snapshot=True)


def test_a_snapshot_of_the_first_format_still_opens():
    scan = decode((Path(__file__).parent / "version-1.snapshot").read_bytes()).scan
    layout = {"a/b.iso": GIB, "a/c/d.txt": File(10, 400), "e/link": File(MIB, inode=7, links=2)}
    assert facts(scan.tree) == facts(made_up(layout).tree)
    assert (scan.root, scan.started) == ("/data", NOW)


def test_no_changed_byte_and_no_cut_gives_a_wrong_tree():
    scan = scan_at(NOW)
    content = encode(Snapshot(scan, ()))
    caught = 0
    for at in range(0, len(content), 3):
        with pytest.raises(Damaged):
            decode(content[:at])
        try:
            restored = decode(content[:at] + bytes([content[at] ^ 0x10]) + content[at + 1 :]).scan
        except Damaged:
            caught += 1
        else:  # Such as a member's date.
            assert (facts(restored.tree), restored.started) == (facts(scan.tree), NOW)
    assert caught


def kept(stored, max_size=10**9):
    return sorted(set(stored) - set(surplus(stored, max_size, NOW)))


def hourly(root, days):
    return [Stored(NOW - hour * HOUR, Path(root, str(hour)), 10) for hour in range(days * 24)]


def test_history_thins_to_recent_then_daily_then_weekly():
    ages = [(NOW - stored.dated) / DAY for stored in kept(hourly("a", 70))]
    assert sum(age < 0.25 for age in ages) == 6
    assert {int(age) for age in ages} >= set(range(14))
    assert 8 <= sum(age >= 14 for age in ages) <= 9
    assert len(ages) <= 6 + 15 + 9


def test_a_burst_of_rescans_keeps_how_the_day_began():
    burst = [Stored(NOW - second, Path("a", str(second)), 10) for second in range(100)]
    assert burst[-1] in kept(burst)


def test_under_the_cap_every_root_keeps_its_latest_before_any_keeps_more():
    quiet = Stored(NOW - 400 * DAY, Path("b/1"), 10)
    busy = hourly("a", 30)
    assert kept([quiet, *busy], max_size=35) == [quiet, busy[1], busy[0]]


def test_the_store_stays_under_its_cap(tmp_path):
    size = len(encode(Snapshot(scan_at(NOW), ())))
    shelf = SnapshotStore(tmp_path)
    for number in range(8):
        shelf.save(Snapshot(scan_at(time.time(), f"/root{number}"), ()), size * 7 // 2)
    assert len(list(tmp_path.iterdir())) == len(shelf.everything()) == 3
    assert shelf.history("/root7")
    with pytest.raises(Refusal, match=r"over snapshots\.max_size"):
        shelf.save(Snapshot(scan_at(NOW), ()), size // 2)


def test_a_snapshot_of_a_later_release_is_left_alone(tmp_path, monkeypatch):
    shelf = SnapshotStore(tmp_path)
    with monkeypatch.context() as later:
        later.setattr(archive, "VERSION", archive.VERSION + 1)
        shelf.save(Snapshot(scan_at(NOW), ()), 10**9)
    (stored,) = shelf.everything()
    assert shelf.load(stored) is None
    assert zipfile.is_zipfile(stored.path)


@pytest.mark.anyio
async def test_since_finds_the_newest_scan_that_is_old_enough_or_else_the_oldest(home):
    scans = [scan_at(NOW - days * DAY + 0.5) for days in (9, 5, 1, 0)]
    async with running(snapshots=lambda mesh: Snapshots(home, mesh)) as mesh:
        for scan in scans:
            await mesh.ask(SaveSnapshot(scan))
        for days, expected in ((None, 2), (0, 2), (3, 1), (5, 1), (6, 0), (99, 0)):
            past = await mesh.ask(GetBaseline(scans[-1], None if days is None else NOW - days * DAY))
            assert past.baseline.scan.started == scans[expected].started


@pytest.mark.anyio
async def test_a_snapshot_taken_under_other_exclusions_is_not_restored(home):
    async with running(snapshots=lambda mesh: Snapshots(home, mesh)) as mesh:
        await mesh.ask(SaveSnapshot(scan_at(NOW)))
        assert await mesh.ask(RestoreSnapshot("/data"))
        assert await mesh.ask(RestoreSnapshot("/data", ("a",))) is None
