import bz2
import gzip
import json
import lzma
import os
import random
import shlex
import stat
import subprocess
import sys

import pytest

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.tree.terms import EntryKind, State
from elbowroom.services.disk.sources.ncdu_export import export
from elbowroom.services.disk.sources.ncdu_file import zstd
from elbowroom.services.disk.sources.ncdu_syntax import MAX_DEPTH, MAX_ENTRY
from tests.services.disk.sources.scanned import measures, scanned
from tests.support.daemon import elbowroom
from tests.support.forest import MIB, grow_at_random, plant
from tests.support.programs import installed
from tests.support.sshd import bound_by_permissions

SMALL = '[1,2,{"timestamp":1700000000},\n[{"name":"/srv"},\n{"name":"é","dsize":512},\n[{"name":"a"}]]]\n'


@pytest.fixture
def folder(tmp_path):
    root = plant(tmp_path / "tree", {"skip/x": 10, 'odd\x7f\x01"\\\udcff': 10, "big.iso": 2 * MIB})
    return grow_at_random(root, random.Random(3))


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "export").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "export"

    return save


def holding(*entries, root=None):
    return json.dumps([1, 2, {}, [root or {"name": "/srv"}, *entries]])


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL).stdout


def test_an_export_of_ncdu_imports_as_the_scan_of_its_folder(folder, saved):
    written = output_of(installed("ncdu"), "-0", "-e", "--exclude", "skip", "-o-", folder)
    imported = scanned(saved(written), every_file=True)
    assert measures(imported.tree) == measures(scanned(folder, "skip", every_file=True).tree)
    assert not imported.local


def test_what_ncdu_could_not_read_makes_a_lower_bound_that_survives_export(tmp_path, saved):
    root = plant(tmp_path / "tree", {"locked/secret": 10, "open/file": 10})
    (root / "locked").chmod(0)
    written = output_of(*bound_by_permissions(), installed("ncdu"), "-0", "-o-", root)
    (root / "locked").chmod(0o700)
    export(scanned(saved(written), every_file=True), str(tmp_path / "ours"))
    tree = scanned(saved(output_of("ncdu", "-0", "-f", tmp_path / "ours", "-o-"))).tree
    assert list(map(tree.relative_path, tree.folders_in_state(State.UNREADABLE))) == ["locked"]
    assert not tree.newest[0]  # Without -e, ncdu gives no times.


def test_ncdu_reads_every_file_of_an_export(folder, tmp_path, saved):
    ours = scanned(folder, "skip", every_file=True)
    export(ours, str(tmp_path / "ours"))
    theirs = output_of(installed("ncdu"), "-0", "-e", "-f", tmp_path / "ours", "-o-")
    assert measures(scanned(saved(theirs), every_file=True).tree) == measures(ours.tree)
    assert theirs.count(b'"name"') == len(ours.tree) + len(ours.tree.walk.entries)


def test_an_export_of_gdu_counts_each_hard_link_once(folder, saved):
    for name in ("second", "third"):
        os.link(folder / "big.iso", folder / name)
    tree, direct = scanned(saved(output_of(installed("gdu"), "-o-", folder))).tree, scanned(folder).tree
    assert (len(tree), tree.newest[0]) == (len(direct), direct.newest[0])
    assert tree.types_in(tree.subtree(0))[0].sum() == direct.types_in(direct.subtree(0))[0].sum()
    assert max(tree.walk.entries["links"][tree.child(0, name).file] for name in ("second", "third")) > 1


@pytest.mark.parametrize(("version", "size"), [("5.22.0-1+b1", 100), ("v5.29.0", 100), ("v5.30.0", 200)])
def test_an_old_gdu_leaves_the_first_name_of_a_hard_link_unmarked(saved, version, size):
    files = [{"name": "a", "dsize": 100}, {"name": "b", "dsize": 100, "ino": 7, "hlnkc": True}]
    content = json.dumps([1, 2, {"progname": "gdu", "progver": version}, [{"name": "/srv"}, *files]])
    assert scanned(saved(content)).tree.bytes[0] == size


def from_gdu(*entries, **root):
    """An export as gdu 5.37 writes it, where a folder's sizes and items are those of all that it holds."""
    metadata = {"progname": "gdu", "progver": "development"}
    return json.dumps([1, 2, metadata, [{"name": "/srv", **root}, *entries]])


@pytest.mark.parametrize("items", [True, False], ids=["default", "output-attrs"])
def test_the_totals_that_gdu_gives_folders_are_not_added_again(saved, items):
    def totals(size, count):
        return {"asize": size, "dsize": size} | ({"items": count} if items else {})

    file = {"name": "f", "asize": 4096, "dsize": 4096}
    empty = [{"name": "empty", **totals(0, 1), "asize": 512}]
    outer = [{"name": "a", **totals(8192, 5)}, file, empty, [{"name": "b", **totals(4096, 2)}, file]]
    tree = scanned(saved(from_gdu(outer, **totals(8192, 6)))).tree
    assert (tree.bytes[0], tree.apparent[0], tree.files[0], tree.gaps[0]) == (8192, 8192, 2, 0)


def test_a_folder_that_gdu_cut_off_keeps_its_size_and_does_not_read_as_empty(saved):
    content = from_gdu([{"name": "cut", "dsize": 8192, "items": 3}], dsize=8192, items=4)
    tree = scanned(saved(content)).tree
    assert (tree.bytes[0], list(map(tree.name, tree.folders_in_state(State.UNREADABLE)))) == (8192, ["cut"])


@pytest.mark.parametrize(("name", "is_whole"), [("d", True), ("level", False)])
def test_gdu_stops_at_the_longest_path_and_the_tree_says_so(tmp_path, saved, name, is_whole):
    (root := tmp_path / "deep").mkdir()
    try:
        subprocess.run(["mkdir", "-p", f"{name}/" * 1100], cwd=root, check=True)
        tree = scanned(saved(output_of(installed("gdu"), "-o-", root))).tree
    finally:
        subprocess.run(["rm", "-rf", root], check=True)  # pytest's own clean-up recurses.
    assert (len(tree) == 1101, tree.gaps[0]) == (is_whole, not is_whole)


def test_gdu_finds_in_an_export_what_it_finds_on_disk(folder, tmp_path):
    export(scanned(folder, every_file=True), str(tmp_path / "ours"))
    summary = (installed("gdu"), "--non-interactive", "--no-progress", "--no-prefix", "--summarize")
    assert output_of(*summary, "-f", tmp_path / "ours").split()[0] == output_of(*summary, folder).split()[0]


def test_the_command_exports_and_briefs_alike_from_folder_and_file(folder, tmp_path, home):
    direct = elbowroom("scan", folder, "--export", tmp_path / "tree.json.gz")
    assert direct.stdout == elbowroom("scan", folder).stdout
    *briefing, origin = elbowroom("scan", tmp_path / "tree.json.gz").stdout.splitlines()
    assert briefing == direct.stdout.splitlines()[:-1]
    assert origin.startswith(f"Not local paths: from {tmp_path}/tree.json.gz")
    assert gzip.decompress((tmp_path / "tree.json.gz").read_bytes()).startswith(b"[1,2,")
    assert not home.state.exists()


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("cat $0 | {elbowroom} scan -", "from /dev/stdin"),
        ("{elbowroom} scan - < $0", "from /dev/stdin"),
        ("{elbowroom} scan <(gzip < $0)", "from /dev/fd/"),
        ("head -c 60 $0 | {elbowroom} scan -", "ends too soon"),
        ("true | {elbowroom} scan -", "nothing was written to the pipe"),
        ("{elbowroom} open --no-browser <(cat $0)", "only `elbowroom scan` reads"),
    ],
)
def test_scan_alone_reads_a_pipe(saved, line, says):
    line = line.format(elbowroom=shlex.join([sys.executable, "-m", "elbowroom.services.cli"]))
    outcome = subprocess.run(["bash", "-c", line, saved(SMALL)], capture_output=True, text=True)
    assert says in (outcome.stderr if outcome.returncode else outcome.stdout)
    assert ("512 B" in outcome.stdout) == says.startswith("from")


def test_an_export_to_stdout_is_alone_there(saved):
    assert json.loads(elbowroom("scan", saved(SMALL), "--export", "-").stdout)[3][1]["name"] == "é"


def test_a_destination_that_cannot_be_written_is_refused_before_the_scan(tmp_path):
    outcome = elbowroom("scan", tmp_path / "no-such-root", "--export", tmp_path / "missing/out.json")
    assert "missing' is not a folder that you can write in" in outcome.stderr


def test_an_export_is_written_into_a_pipe_and_not_over_it(saved, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        export(scanned(saved(SMALL), every_file=True), str(pipe))
        assert json.load(reader)[2]["timestamp"] == 1700000000
    assert stat.S_ISFIFO(pipe.stat().st_mode)


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        json.dumps(json.loads(SMALL), indent=4),
        gzip.compress(SMALL.encode()),
        zstd.compress(SMALL[:30].encode()) + zstd.compress(SMALL[30:].encode()),
        SMALL.replace("]]]", ']],"added",{"by":["a later version"]}]').replace("512", '512,"new":[{}]'),
    ],
    ids=["bom-crlf", "indented", "gzipped", "zstd", "extended"],
)
def test_an_export_reads_the_same_however_it_was_saved(saved, variant):
    clean, scan = scanned(saved(SMALL), every_file=True), scanned(saved(variant), every_file=True)
    assert (measures(scan.tree), scan.started) == (measures(clean.tree), 1700000000)


def test_entries_are_read_across_the_edges_of_chunks(saved):
    files = [{"name": f"{number}é" * 20, "dsize": number} for number in range(12_000)]
    assert scanned(saved(holding(*files))).tree.bytes[0] == sum(range(12_000))


def test_one_inode_number_on_two_devices_is_two_files(saved):
    link = {"name": "f", "dsize": 100, "ino": 7, "hlnkc": True}
    content = holding(link, [{"name": "same"}, link], [{"name": "other", "dev": 2}, [{"name": "in"}, link]])
    assert scanned(saved(content)).tree.bytes[0] == 200


def test_skipped_and_failed_entries_are_named_and_not_counted(saved):
    tree = scanned(
        saved(
            holding(
                *({"name": why, "excluded": why, "dsize": 9} for why in ("othfs", "otherfs", "kernfs")),
                [{"name": "private", "excluded": "pattern"}, [{"name": "inner"}, {"name": "f", "dsize": 9}]],
                [{"name": "flaky"}, {"name": "f", "read_error": True}],
            )
        )
    ).tree
    assert (len(tree.skipped(EntryKind.MOUNT)), len(tree.skipped(EntryKind.EXCLUDED)), tree.bytes[0]) == (
        3,
        1,
        0,
    )
    assert list(map(tree.name, tree.folders_in_state(State.UNREADABLE))) == ["flaky"]


def nested(depth):
    return "[1,0,{}" + ',[{"name":"d"}' * depth + "]" * (depth + 1)


def test_folders_may_nest_as_far_as_the_limit(saved):
    assert len(scanned(saved(nested(MAX_DEPTH))).tree) == MAX_DEPTH


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstd.compress])
def test_an_export_cut_anywhere_is_refused_as_cut(saved, pack):
    whole = pack(SMALL.strip().encode())
    for length in range(8, len(whole)):
        with pytest.raises(Refusal, match="ends too soon"):
            scanned(saved(whole[:length]))


@pytest.mark.parametrize(
    "cut",
    [
        lambda whole: whole[:-9],
        lambda whole: gzip.compress(whole[:-9]),
        lambda whole: gzip.compress(whole)[:-20],
    ],
    ids=["plain", "then-gzipped", "gzipped-first"],
)
def test_a_cut_is_found_before_any_entry_is_parsed(saved, cut):
    content = holding({"name": "not/a/name"}, *[{"name": "f"}] * 200_000)
    with pytest.raises(Refusal, match="ends too soon"):
        scanned(saved(cut(content.encode())))


BAD_EXPORTS = {
    "empty": ("", "neither a folder nor"),
    "other JSON": ('{"name": "left-pad"}', "neither a folder nor"),
    "binary": (bytes(range(256)), "neither a folder nor"),
    "ncdu -O": (b"\xbfncduEX1" + bytes(20), "binary format"),
    "bad zstd": (b"\x28\xb5\x2f\xfd" + b"\xff" * 20, "zstd data is damaged"),
    "xz": (lzma.compress(SMALL.encode()), "xz -d"),
    "bzip2": (bz2.compress(SMALL.encode()), "bzip2 -d"),
    "version 2": (SMALL.replace("[1,", "[2,"), "version 2"),
    "too deep": (nested(MAX_DEPTH + 1), "more than 10,000 deep"),
    "deep value": (holding().replace('"/srv"', '"/srv","x":' + "[" * 99_999 + "]" * 99_999), "not valid"),
    "long entry": (holding({"name": "x" * 8 * MAX_ENTRY}), "longer than the limit"),
    "bad syntax": (SMALL.replace("512", "5 12"), "after byte"),
    "last comma": (SMALL.replace("]]]", "]],]"), "not valid"),
    "two exports": (SMALL * 2, "not valid"),
    "no name": (holding({"dsize": 1}), "has no name"),
    "slash": (holding({"name": "../etc"}), "cannot be the name"),
    "NUL": (holding({"name": "a\0b"}), "cannot be the name"),
    "negative": (holding({"name": "f", "dsize": -1}), 'dsize of "f"'),
    "text": (holding({"name": "f", "mtime": "noon"}), 'mtime of "f"'),
    "huge": (holding(*[{"name": "f", "asize": 2**62}] * 2), "8 EiB"),
    "checksum": (gzip.compress(SMALL.encode())[:-8] + bytes(8), "gzip data is damaged"),
}


@pytest.mark.parametrize("fault", BAD_EXPORTS)
def test_a_bad_export_is_refused_with_its_cause(saved, fault):
    content, cause = BAD_EXPORTS[fault]
    with pytest.raises(Refusal, match=cause):
        scanned(saved(content))


def test_every_disk_tool_answers_from_an_export_and_not_from_this_disk(daemon, tmp_path, saved):
    here = plant(tmp_path / "tree", {"app/package.json": 1, "app/only-here/x": 1})

    def save(size, time):
        modules = [{"name": "node_modules"}, {"name": "a.bin", "dsize": size, "mtime": 1000}]
        app = [{"name": "app"}, {"name": "package.json", "mtime": 1000}, modules]
        return saved(json.dumps([1, 2, {"timestamp": time}, [{"name": str(here)}, app]]))

    root = save(200 * MIB, 1700000000)
    assert "Not local paths" in daemon.call("overview", root=root)
    save(300 * MIB, 1700086400)
    assert "100 MiB more" in (reply := daemon.call("rescan", root=root, path="app"))
    assert "Not local paths" in reply
    assert "+100 MiB  grown  app/node_modules/" in daemon.call("growth", root=root)
    daemon.call("annotate", root=root, path="app", verdict="review", reason="Ask its owner")
    for tool in ("tree", "top", "types", "aged", "explain"):
        assert "300 MiB" in (reply := daemon.call(tool, root=root))
        assert "only-here" not in reply
    assert "Ask its owner" in daemon.call("explain", root=root, path="app")
    assert "has no" in daemon.refusal("tree", root=root, path="app/only-here")
    assert "app/node_modules/" in daemon.call("cleanup_targets", root=root)
