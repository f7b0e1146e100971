"""What removing a clone frees on APFS, with a stand-in for getattrlistat."""

import struct
from types import SimpleNamespace

import pytest

from elbowroom.services.host import clones, extents
from elbowroom.services.host.shared_blocks import span_fields, unfreed_on_deleting

# By name: the bytes allocated, the private bytes, and the clone id.
FILES = {"alone": (900, 900, 1), "twin": (500, 0, 2), "other twin": (500, 0, 2), "edited": (500, 100, 3)}


def getattrlistat(folder, path, request, reply, size, options):
    count, _, *groups = struct.unpack("=HH5I", request)
    assert (count, groups, options.value) == (5, [1 << 31, 0, 0, 1 << 2, 1 << 3 | 1 << 8], 0x21)
    if figures := FILES.get(path.decode()):
        struct.pack_into("=I5IqqQ", reply, 0, 48, *groups, *figures)
    else:
        struct.pack_into("=I5Iq", reply, 0, 32, *groups[:4], 0, 700)
    return 0


@pytest.fixture(autouse=True)
def macos(monkeypatch, tmp_path):
    monkeypatch.setattr(clones, "_system", lambda: SimpleNamespace(getattrlistat=getattrlistat))
    monkeypatch.setattr(extents, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.chdir(tmp_path)
    for name in (*FILES, "on another kind of volume"):
        (tmp_path / name).touch()


@pytest.mark.parametrize(
    ("names", "freed"), [(["alone"], 900), (["twin"], 0), (["twin", "other twin"], 500), (["edited"], 100)]
)
def test_only_private_bytes_are_freed_until_all_the_clones_go(names, freed):
    spans = [field for name in names for field in span_fields(extents.extents_of(name), 0, FILES[name][0], 0)]
    assert sum(FILES[name][0] for name in names) - unfreed_on_deleting(spans) == freed


def test_a_volume_that_does_not_tell_is_unknown():
    assert extents.extents_of("on another kind of volume") is None
