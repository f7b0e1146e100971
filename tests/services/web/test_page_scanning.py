"""The map while a scan runs, and on a desktop. The daemon finds stand-ins for `ssh` and `xdg-open`."""

import sys

import pytest
from playwright.sync_api import expect

from elbowroom.protocol.errors import Refusal
from elbowroom.services.host.desktop import show_in_file_manager
from tests.support.daemon import eventually
from tests.support.map_page import MapPage


def folder_records(name, megabytes):
    return f"d 1 1 2 0 0 1 ./{name}//\nf 1 2 1 {megabytes * 2048} 9 1 ./{name}/a.iso//\n".encode()


def test_the_map_fills_in_while_the_scan_runs_and_stop_keeps_it(daemon, open_page, programs):
    with open(programs / "listing", "r+b", buffering=0) as listing:
        listing.write(b"elbowroom//\nroot /srv//\nvolume 102400 51200 51200 50%//\nd 1 1 2 0 0 1 .//\n")
        listing.write(folder_records("first", 2) + b"d 7 1 2 0 0 1 ./mounted//\n")
        shown = MapPage(open_page(daemon, "ssh://far.invalid/srv"))
        status = shown.page.locator("#status")
        shown.lists("first")
        expect(status).to_contain_text("Scanning")
        listing.write(folder_records("second", 8))
        shown.lists("second", "first")
        shown.shows("/srv")

        shown.button("Stop").dblclick()
        expect(status).to_contain_text("Stopped early")
    expect(status).to_contain_text("At least 10.0 MiB in 2 files")
    expect(status).to_contain_text("40.0 MiB not counted")
    expect(shown.row("second")).to_contain_text("At least 8.00 MiB")
    expect(shown.subject).to_contain_text("At least 10.0 MiB")
    expect(shown.button("Rescan")).to_be_visible()
    expect(shown.button("Show in file manager")).to_be_hidden()
    shown.button("1 place skipped").click()
    expect(shown.page.locator("#skipped")).to_contain_text("/srv/mounted")


@pytest.mark.skipif(sys.platform == "darwin", reason="It would open the Finder.")
def test_the_file_manager_is_given_a_files_folder_and_never_the_file(open_map, programs, root):
    shown = open_map()
    shown.button("Largest files").click()
    shown.row("live.flac").click()
    shown.button("Show in file manager").click()
    opened = programs / "opened"
    assert eventually(lambda: opened.exists() and opened.read_text()) == f"{root}/music"
    (root / "music/live.flac").unlink()
    expect(shown.subject).not_to_contain_text("live.flac")
    with pytest.raises(Refusal, match="no longer there"):
        show_in_file_manager(f"{root}/music/live.flac")
