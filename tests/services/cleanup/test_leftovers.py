"""Leftover files, rotated series and small files, on a real disk."""

import os
import time
from pathlib import Path

import pytest

from elbowroom.protocol.places import resolve
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.views import to_json
from elbowroom.services.cleanup.finding.inspection import inspected
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.disk.history.archive import Snapshot, decode, encode
from elbowroom.services.disk.queries import small_files
from elbowroom.services.disk.replies import listings
from elbowroom.services.disk.replies.survey import Survey
from elbowroom.services.disk.views.tiles import tiles
from elbowroom.services.toolkit.budget import Budget
from tests.support.clutter import examine, mark, node_project, plant, scan, write_catalogue
from tests.support.forest import MIB, du
from tests.support.server import server_disk


def relative(path):
    return os.path.relpath(path, Path.home())


def series(seen):
    places = map(seen.tree.place_of_entry, seen.tree.series)
    return {
        seen.tree.relative_path(*at): list(map(seen.tree.file_name, seen.tree.members(at))) for at in places
    }


@pytest.mark.parametrize("root", ["", "var/lib/jenkins", "var/lib/jenkins/logs"])
def test_of_a_services_home_only_dumps_and_rotated_logs_are_leftovers(root):
    top, home = server_disk(), "var/lib/jenkins"
    inside = ("logs/java_pid1.hprof", "logs/tasks.log.1", "logs/tasks.log.2", "wal.partial", ".ssh/core")
    plant(*(f"{home}/{path}" for path in inside), "var/lib/other/core", size=MIB, under=top)
    found = Examiner(inspected(scan(top / root)), time.time(), ()).leftovers()
    assert {(os.path.relpath(each.path, top / home), each.verdict) for each in found} == {
        ("logs/java_pid1.hprof", "review"),
        ("logs/tasks.log.*", "review"),
    }


def test_a_series_is_one_tile_and_the_tiles_still_add_up():
    plant(*(f"api/app.log.{number}" for number in range(1, 30)), "api/app.log", size=100_000)
    plant("api/app.log.30.gz", "api/data.db", size=2 * MIB)
    (folder,) = to_json(tiles(scan().tree, 0, 2000))["children"][:1]
    shown = [(tile.get("name"), tile.get("count")) for tile in folder["children"]]
    assert shown == [("app.log.*", 30), ("data.db", None), (None, 1)]
    assert sum(tile["bytes"] for tile in folder["children"]) == folder["bytes"]


def test_old_leftovers_are_offered_and_none_is_starred():
    expected = {
        "Downloads/tool.dmg": "installer",
        "Downloads/sdk.tar.gz": "old-download",
        "Downloads/film.mkv.crdownload": "partial-download",
        "work/core.python.77": "crash-dump",
        "work/java_pid1.hprof": "crash-dump",
        "work/debug.log": "old-log",
    }
    node_project("shop")
    others = (
        "work/only-copy.zip",
        "work/db.sql",
        "db/000003.log",
        "Backups/a.iso",
        "shop/node_modules/a.deb",
    )
    plant(*expected, *others, size=MIB)
    plant("Downloads/fresh.deb", "Downloads/running.part", size=MIB, days=1)
    found = examine(marks=[mark("Downloads/tool.dmg", "safe")]).leftovers()
    assert {relative(each.path): each.facts.target.rule.id for each in found} == expected
    assert {each.verdict for each in found} == {"review"}


def test_a_series_is_the_rotated_logs_of_one_name_without_the_live_one():
    plant("app/app.log", "app/app.log.1", "app/app.log.2.gz", "app/app.log.bak")
    plant("var/log/syslog", "var/log/syslog.1", "var/log/syslog.2.gz", "var/log/mysql/binlog.000001")
    plant("var/log/mysql/binlog.000002", "logs/model.ckpt.1", "logs/model.ckpt.2")
    plant("man/git-log.1.gz", "man/git-log.7.gz", "lib/libz.so.1", "lib/libz.so.2")
    for day in (1, 2, 3):
        plant(f"api/api-2024-05-0{day}.log", days=10 - day)
    seen = scan()
    assert series(seen) == {
        "api/api-*.log*": ["api-2024-05-01.log", "api-2024-05-02.log"],
        "app/app.log.*": ["app.log.1", "app.log.2.gz"],
        "var/log/syslog.*": ["syslog.1", "syslog.2.gz"],
    }
    assert list(series(scan("var/log"))) == ["syslog.*"]
    assert seen.tree.bytes[0] == du(Path.home())
    assert not len(decode(encode(Snapshot(seen, ()))).scan.tree.series)


@pytest.mark.parametrize(
    "search", [{"pattern": "app.log.*"}, {"pattern": "APP.log.[0-9]*"}, {"kind": "logs"}]
)
def test_find_shows_a_series_once_whatever_the_size_of_its_files(search):
    plant(*(f"app/app.log.{number}" for number in range(2, 301)))
    plant("app/app.log.1", size=2 * MIB)
    seen = scan()
    reply = listings.find(
        Survey(seen, time.time()), 0, min_size=0, budget=Budget.of(None), **{"pattern": None} | search
    )
    assert reply.startswith("matched: 1,")
    assert "app/app.log.*  series of 300 files" in reply
    assert len(seen.tree.walk.entries) == 2


def test_a_keep_or_a_protection_on_one_file_holds_its_series_and_the_reverse(home):
    plant("app/app.log.1", "app/app.log.2", size=MIB)
    (kept,) = examine(marks=[mark("app/app.log.2", "keep")]).leftovers()
    assert "app.log.2 keep" in kept.judgement.obstacle
    examiner = examine(marks=[mark("app/app.log.*", "keep")])
    assert examiner.item(examiner.scan.tree.find(str(Path.home() / "app/app.log.1"))).judgement.veto
    write_catalogue(
        home, 'version = 1\n[[protection]]\nid = "audit"\nwhat = "a trail"\nfiles = ["app.log.2"]'
    )
    assert not examine().leftovers()


def test_small_files_are_listed_but_never_an_excluded_one():
    plant("a/note.txt", "a/later.secret", "a/app.log.1", "a/app.log.2", "a/app.log.3", "a/deeper/other.txt")
    plant("a/large.bin", size=MIB)
    seen = scan(exclude=("*.secret", "app.log.3"))
    files = small_files(seen.tree, resolve(seen, "a").folder)
    assert list(map(seen.tree.file_name, files)) == ["note.txt", "app.log.*"]
    assert series(seen) == {"a/app.log.*": ["app.log.1", "app.log.2"]}


def test_a_small_file_is_protected_by_its_name_or_its_type():
    plant("a/0.txt", "a/vault.kdbx", "a/id_rsa", "a/z.txt")
    seen = inspected(scan())
    examiner = Examiner(seen, time.time(), ())
    files = [Place(1, file) for file in seen.tree.files_in(slice(1, 2)).tolist()]
    protected = [seen.tree.relative_path(*file) for file in files if examiner.item(file).judgement.veto]
    assert protected == ["a/id_rsa", "a/vault.kdbx"]
