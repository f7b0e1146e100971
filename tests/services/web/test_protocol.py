"""The view protocol, on the Unix socket and the WebSocket, and who may speak it."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from elbowroom.protocol.wire import MAX_LINE_BYTES
from elbowroom.services.serving.loopback import signature
from elbowroom.services.views.session import EVENT_BACKLOG
from tests.support.daemon import GIVE_UP, elbowroom, eventually
from tests.support.forest import MIB, du, plant
from tests.support.view import View

MANUAL = (Path(__file__).parents[3] / "docs" / "view-protocol.md").read_text()


class Site:
    """The daemon's web server, as a program other than a browser meets it."""

    def __init__(self, url):
        self.port = urlsplit(url).port
        self.token = url.partition("#token=")[2]

    def get(self, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=GIVE_UP)
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def socket(self, **options):
        url = f"ws://127.0.0.1:{self.port}/view"
        return connect(url, proxy=None, max_size=None, compression=None, ping_interval=None, **options)

    def proof(self, socket, token=None):
        challenge = json.loads(socket.recv(GIVE_UP))["challenge"]
        return signature(token or self.token, f"elbowroom view {self.port} {challenge}")

    @contextmanager
    def admitted(self, **options):
        with self.socket(**options) as socket:
            assert "error" not in exchange(socket, version=1, proof=self.proof(socket))
            yield socket


def exchange(socket, **message):
    socket.send(json.dumps(message))
    return json.loads(socket.recv(GIVE_UP))


@pytest.fixture
def view(daemon):
    with View(daemon.home) as view:
        yield view


@pytest.fixture
def site(view):
    return Site(view.ask("address")["url"])


def test_the_manuals_client_lists_a_folder_and_hears_of_a_mark(daemon, root):
    (program,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    command = [sys.executable, "-c", program, daemon.health()["socket"], root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
        try:
            listed = [client.stdout.readline() for _ in range(3)]
            assert listed == [f"{du(root / name)} {name}\n" for name in ("films", "music", "work")]
            daemon.call("annotate", root=root, path="music", verdict="keep", reason="Not on any disc.")
            assert client.stdout.readline() == f"keep {root}/music Not on any disc.\n"
        finally:
            client.kill()


def test_both_transports_give_the_same_answers(view, site, root):
    assert view.show(root)["bytes"] == du(root)
    with site.admitted() as socket:
        for request in ("screen", "chart", "outline", "file_types", "marks", "briefing"):
            assert exchange(socket, id=1, request=request) == view.reply(request)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("HOLI", ["holiday.mkv"]),
        (" *.m?? ", ["holiday.mkv", "cut.mp4"]),
        ("[1]", ["take [1].wav"]),
        ("zzz", []),
    ],
)
def test_search_takes_part_of_a_name_or_a_glob(view, root, text, names):
    view.show(plant(root, {"take [1].wav": MIB, "take 1.wav": MIB}))
    assert [row["name"] for row in view.ask("search", text=text)["rows"]] == names


@pytest.mark.parametrize(
    "spelling", ["{}/", " {} ", '"{}"', "file://{}", "file://localhost{}/%2E", "{}/films/.."]
)
def test_a_root_is_the_same_however_it_is_pasted(view, root, spelling):
    assert view.ask("show", path=spelling.format(root)) == {"root": str(root)}


@pytest.mark.parametrize(
    ("request_name", "arguments", "cause"),
    [
        ("paint", {}, 'Unknown request "paint"'),
        ("chart", {"tiles": 0}, "tiles"),
        ("chart", {"path": "../.."}, "outside the scan"),
        ("outline", {"order": "colour"}, "order"),
        ("search", {}, "text"),
        ("show", {"path": " "}, "name a folder"),
        ("show", {"path": "no such folder"}, "No such file"),
    ],
)
def test_a_bad_request_is_refused_by_its_cause_and_changes_nothing(
    view, root, request_name, arguments, cause
):
    view.show(root)
    assert cause in view.refusal(request_name, **arguments)
    assert view.ask("screen")["root"] == str(root)


@pytest.mark.parametrize(
    ("frame", "cause"), [("[1", "JSON object"), ("x" * (MAX_LINE_BYTES + 1), "4 MiB")], ids=len
)
def test_a_bad_frame_is_refused_and_the_connection_lives_on(site, frame, cause):
    with site.admitted() as socket:
        socket.send(frame)
        assert cause in json.loads(socket.recv(GIVE_UP))["error"]
        assert "result" in exchange(socket, id=1, request="screen")


def test_without_the_token_nothing_is_read_or_marked(view, site, root):
    view.show(root)
    with site.socket() as earlier:
        replayed = site.proof(earlier)
    mark = {"id": 1, "request": "set_mark", "arguments": {"path": "music", "verdict": "safe", "reason": "x"}}
    for credentials in ({}, {"proof": replayed}, {"proof": site.token}, {"proof": "é"}, {"ticket": "guess"}):
        with site.socket() as socket:
            socket.recv(GIVE_UP)
            assert "token is wrong" in exchange(socket, version=1, **credentials, **mark)["error"]
            with pytest.raises(ConnectionClosed):
                exchange(socket, **mark)
    assert view.ask("marks")["marks"] == []


def test_a_ticket_works_once(view, site):
    ticket = view.ask("address")["once"].partition("#ticket=")[2]
    answers = []
    for _ in range(2):
        with site.socket() as socket:
            socket.recv(GIVE_UP)
            answers.append(exchange(socket, version=1, ticket=ticket).get("token"))
    assert answers == [site.token, None]


@pytest.mark.parametrize("origin", ["https://example.org", "null", "http://127.0.0.1:1"])
def test_another_website_cannot_connect(site, origin):
    with pytest.raises(InvalidStatus, match="403"), site.socket(origin=origin):
        pass


def test_a_rebound_host_name_is_refused(site):
    assert site.get("/", Host=f"example.org:{site.port}").status == 403
    assert site.get("/", Host=f"localhost:{site.port}").status == 200


def test_only_the_pages_own_files_are_served_and_under_a_strict_policy(site):
    page = site.get("/")
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert site.token not in page.text
    assert site.get("/page/../gateway.py").status == site.get("/page/%2e%2e/gateway.py").status == 404


def test_the_index_is_never_cached_and_all_that_it_names_is(site):
    index = site.get("/")
    assert index.headers["Cache-Control"] == "no-cache"
    for address in re.findall(r'"(/page/[^"]+)"', index.text):
        assert re.match("/page/[0-9a-f]{16}/", address)
        assert "immutable" in site.get(address).headers["Cache-Control"]


def test_a_stalled_page_holds_up_nobody_and_is_dropped(daemon, view, site, root):
    view.show(root)
    with site.admitted(max_queue=1) as stalled:
        for _ in range(12):  # An id comes back in the reply, so these fill every buffer on the way.
            stalled.send(json.dumps({"id": "x" * 3 * MIB, "request": "screen"}))

        def dropped():
            for turn in range(EVENT_BACKLOG):
                view.ask("marked_only", on=bool(turn % 2))
            return daemon.actor("screen")["pages"] == 1

        eventually(dropped)
        assert "Marked keep" in daemon.call("annotate", path="music", verdict="keep", reason="Mine.")
        assert view.event("marks-changed")["root"] == str(root)
        with pytest.raises(ConnectionClosed):
            any("marks-changed" in message for message in stalled)


def test_open_without_a_desktop_prints_the_address_and_a_short_briefing(view, site, root):
    address, _, briefing = elbowroom("open", root, check=True).stdout.partition("\n\n")
    assert address == f"http://127.0.0.1:{site.port}/#token={site.token}"
    alone = elbowroom("scan", root, "--max-nodes", 20).stdout
    assert briefing.splitlines()[:-1] == alone.splitlines()[:-1]  # The last line says whether it is live.
    assert view.ask("screen")["root"] == str(root)


def test_open_starts_the_browser_only_if_allowed_and_keeps_the_token_off_its_command_line(
    site, root, tmp_path, monkeypatch
):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {opened}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    for flags in (["--no-browser"], []):
        assert elbowroom("open", root, *flags).stdout == f"http://127.0.0.1:{site.port}/#token={site.token}\n"
    (address,) = opened.read_text().splitlines()
    assert address.startswith(f"http://127.0.0.1:{site.port}/#ticket=")
    assert site.token not in address


def test_a_failed_scan_stays_failed_until_a_rescan(daemon, tmp_path):
    with View(daemon.home, tmp_path / "late") as view:
        view.reply("chart")
        assert "No such file" in view.refusal("scan")
        plant(tmp_path / "late", {"f": MIB})
        for request in ("scan", "chart", "reclaimable", "briefing"):
            assert "No such file" in view.refusal(request)
        view.ask("rescan")
        assert view.ask("scan")["files"] == 1


def test_open_names_a_missing_folder(daemon, tmp_path):
    outcome = elbowroom("open", tmp_path / "gone")
    assert (outcome.returncode, outcome.stdout) == (1, "")
    assert f'Cannot scan "{tmp_path}/gone"' in outcome.stderr
