"""Selecting by kind and age, and how far an overview goes."""

import pytest

from elbowroom.native.builder import extension_of
from elbowroom.protocol import fields
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.units import YEAR
from elbowroom.services.disk import queries
from elbowroom.services.disk.replies import listings
from elbowroom.services.disk.replies.overview import overview, overview_budget
from elbowroom.services.disk.tools import FindArguments
from elbowroom.services.toolkit.budget import Budget
from tests.support.forest import MIB, File, made_up

BUDGET = Budget.of(None)

DOWNLOADS = {
    "Downloads/today.pdf": File(2 * MIB, 0),
    "Downloads/Ubuntu.ISO": File(90 * MIB, 800),
    "Downloads/new.deb": File(30 * MIB, 1),
    "Downloads/film.mkv.part": File(20 * MIB, 400),
    "Downloads/undated.dmg": File(10 * MIB, None),
    "tools/game.exe": File(9 * MIB, 800),
    "tools/Setup-1.2.exe": File(8 * MIB, 800),
    "work/db.sql.gz": File(7 * MIB, 800),
    "work/core.4242": File(6 * MIB, 0),
}


def rows(reply):
    return [line.split("  ")[1] for line in reply.splitlines() if "  " in line]


def find(pattern=None, **filters):
    return listings.find(made_up(DOWNLOADS), 0, pattern, 0, BUDGET, **filters)


def test_old_files_are_found_in_a_folder_that_is_still_written_to():
    old = ["Downloads/Ubuntu.ISO", "Downloads/film.mkv.part"]
    assert rows(find(older_than=YEAR))[:2] == old
    assert rows(listings.top_files(made_up(DOWNLOADS), 1, 0, BUDGET, older_than=YEAR)) == old
    assert rows(listings.top_folders(made_up(DOWNLOADS), 0, "size", 0, BUDGET, older_than=YEAR)) == ["tools/"]


def test_kind_age_and_pattern_must_all_fit():
    assert rows(find(kind="installers", older_than=YEAR)) == ["Downloads/Ubuntu.ISO", "tools/Setup-1.2.exe"]
    assert rows(find("*.exe", kind="installers")) == ["tools/Setup-1.2.exe"]
    assert rows(find(kind="dumps")) == ["work/db.sql.gz", "work/core.4242"]
    assert "none that old. Without older_than there are 1," in find("*.deb", older_than=YEAR)


def test_an_age_is_refused_where_no_file_has_one():
    with pytest.raises(Refusal, match="came with no timestamps"):
        listings.find(made_up({"a.iso": File(MIB, None)}), 0, None, 0, BUDGET, older_than=YEAR)


@pytest.mark.parametrize("typed", ["disk_images", "Disk images", " disk-image "])
def test_a_kind_is_read_as_people_type_it(typed):
    assert fields.read(FindArguments, {"kind": typed}).kind == "disk_images"


@pytest.mark.parametrize(
    ("name", "extension"),
    [
        *(("app.log.299", "log"), ("app.log-20240501", "log"), ("libarrow.so.2700.0.0", "so")),
        *(("syslog.1", ""), (".bashrc.1", ""), ("a.mp3", "mp3"), ("a.7z.001", "7z"), ("2024", "")),
    ],
)
def test_a_number_is_no_extension(name, extension):
    assert extension_of(name.encode()) == extension.encode()


def test_an_overview_names_every_project_before_it_opens_one_and_never_opens_a_repository():
    parts = ("data/table.csv", "src/main.c")
    layout = {f"code/project-{n}/{part}": (8 + n) * MIB for n in range(30) for part in parts}
    layout |= {f"big/.git/{part}/blob": 900 * MIB for part in ("objects", "lfs")}
    reply = overview(made_up(layout), overview_budget(None))
    assert reply.count("  project-") == 30
    assert "  objects" not in reply


def test_an_overview_stops_at_known_caches_and_fills_a_budget_that_it_is_given():
    layout = {f"shop/node_modules/package-{number}/lib.js": 900 * MIB for number in range(60)}
    layout |= {f"projects/project-{number}/main.c": MIB + number for number in range(120)}
    survey = made_up(layout | {"shop/node_modules/.package-lock.json": MIB, "shop/package.json": MIB})
    short, long = (overview(survey, overview_budget(asked)) for asked in (None, 8000))
    assert "cache:node_modules" in short
    assert "  package-" not in short + long
    assert 40 < short.count("  project-") < 50
    assert long.count("  project-") == 120


def test_matches_beyond_those_that_are_ranked_still_count_in_the_totals(monkeypatch):
    monkeypatch.setattr(queries, "_MOST_RANKED", 3)
    survey = made_up({f"a{n}.iso": (n // 2 + 1) * MIB for n in range(6)} | {"all/b": 4 * MIB})
    lines = listings.find(survey, 0, "a*", 0, Budget(1000, rows=2)).splitlines()
    assert lines[0] == "matched: 7, shown: 2, truncated: true"
    assert "16.0 MiB in all" in lines[1]
    assert [line.split("  ")[1] for line in lines[2:4]] == ["all/", "a4.iso"]
    assert lines[4].startswith("5 more not shown. They hold 9.00 MiB.")
