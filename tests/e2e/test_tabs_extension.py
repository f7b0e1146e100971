"""The extension's popup, options and own checks, in Chromium, against a hub that the test plays."""

import json
import queue
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from elbowroom.services.serving.loopback import choose_loopback
from elbowroom.services.tabs.browsers.connection import PROTOCOL
from elbowroom.services.tabs.browsers.pairing import pairing_token, prove, write_extension
from tests.support.daemon import GIVE_UP, eventually
from tests.support.programs import installed
from tests.support.real_browser import Chromium, chromium_id
from tests.support.site import Site

LOOPBACK = choose_loopback()
TOKEN = pairing_token(LOOPBACK.token)


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    program = installed(*Chromium.programs)
    extension = tmp_path_factory.mktemp("extension")
    write_extension(extension, LOOPBACK, allow_load=False)
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=program,
            args=[*Chromium.loopback_only, f"--load-extension={extension}"],
            ignore_default_args=["--disable-extensions"],
        )
        context.extension = extension
        context.origin = f"chrome-extension://{chromium_id(extension)}"
        yield context
        context.close()


def open_page(chromium, name):
    page = chromium.new_page()
    page.goto(f"{chromium.origin}/{name}.html")
    return page


def wait_for_headline(page, headline):
    expect(page.get_by_role("heading")).to_have_text(headline, timeout=GIVE_UP * 1000)


@contextmanager
def scripted_hub():
    """Yields a function that challenges the next link, and returns it with the extension's hello."""
    links = queue.Queue()

    def hold(link):
        links.put(link)
        link.recv_events_thread.join()

    def identify(link, request):
        return link.respond(200, '{"service": "elbowroom"}') if request.path == "/extension" else None

    def challenge():
        link = links.get(timeout=GIVE_UP)
        link.send(json.dumps({"type": "challenge", "protocol": PROTOCOL, "nonce": "ours"}))
        return link, json.loads(link.recv(GIVE_UP))

    with serve(hold, "127.0.0.1", LOOPBACK.port, process_request=identify) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield challenge


def welcome(link, hello, role="hub"):
    link.send(json.dumps({"type": "welcome", "proof": prove(TOKEN, role, LOOPBACK.port, hello["nonce"])}))


def ask(link, method, **parameters):
    link.send(json.dumps({"id": 1, "method": method, "parameters": parameters}))
    while "id" not in (reply := json.loads(link.recv(GIVE_UP))):
        pass
    return reply.get("result", reply.get("error"))


def test_the_popup_tells_the_truth_and_a_hub_without_the_token_is_told_nothing(chromium):
    popup = open_page(chromium, "popup")
    wait_for_headline(popup, "Elbowroom is not running")
    with scripted_hub() as challenge:
        link, hello = challenge()
        assert hello["proof"] == prove(TOKEN, "extension", LOOPBACK.port, "ours")
        assert TOKEN not in json.dumps(hello)
        welcome(link, hello, role="extension")
        with pytest.raises(ConnectionClosed):
            ask(link, "list")
        wait_for_headline(popup, "Not connected")

        for cause in ("token", "version"):
            link, _ = challenge()
            link.send(json.dumps({"type": "refused", "cause": cause}))
            wait_for_headline(popup, f"Wrong {cause}")

        link, hello = challenge()
        welcome(link, hello)
        wait_for_headline(popup, "Connected")
        link.close()
    wait_for_headline(popup, "Elbowroom is not running")


def test_a_tab_that_moved_after_the_hub_checked_is_left_open_and_stops_no_other_closing(chromium):
    with Site() as site, scripted_hub() as challenge:
        pages = [chromium.new_page(), chromium.new_page()]
        for number, page in enumerate(pages):
            page.goto(site.url(f"/{number}"))
        link, hello = challenge()
        welcome(link, hello)
        assert json.loads(link.recv(GIVE_UP))["product"] == "Chromium"
        moved, unmoved = (tab for tab in ask(link, "list")["tabs"] if tab["url"].startswith("http"))
        pages[0].goto(site.url("/draft"))
        gone = {"key": 1, "url": site.url("/gone")}
        assert ask(link, "close", tabs=[gone, moved, unmoved], seconds=GIVE_UP) == {
            "closed": [unmoved["key"]],
            "stale": [1, moved["key"]],
        }
        assert pages[0].title() == "Page /draft"
        link.close()


def test_a_page_that_is_too_long_or_runs_no_script_is_given_up_on_with_the_cause(chromium):
    with Site() as site, scripted_hub() as challenge:
        page = chromium.new_page()
        page.goto(site.url("/alert", "dialog"))
        link, hello = challenge()
        welcome(link, hello)
        link.recv(GIVE_UP)
        (tab,) = (tab for tab in ask(link, "list")["tabs"] if tab["url"] == page.url)
        too_long = ask(link, "read", key=tab["key"], maxLength=9, seconds=GIVE_UP)
        assert (too_long["tooLong"], too_long["html"]) == (True, "")
        with page.expect_event("dialog") as dialog:
            page.on("dialog", lambda _: None)
            page.evaluate("setTimeout(alert)")
        assert "showing a dialog" in ask(link, "read", key=tab["key"], maxLength=99, seconds=0.2)
        dialog.value.dismiss()
        link.close()


def test_the_popup_clips_the_active_tab_and_a_page_that_never_loads_is_read_as_loading(chromium):
    with Site({"/busy": '<main aria-busy="true">Half</main>'}) as site, scripted_hub() as challenge:
        popup, page = open_page(chromium, "popup"), chromium.new_page()
        page.goto(site.url("/busy"))
        link, hello = challenge()
        welcome(link, hello)
        wait_for_headline(popup, "Connected")
        page.bring_to_front()
        popup.get_by_text("Clip this page").dispatch_event("click")
        while (request := json.loads(link.recv(GIVE_UP)))["type"] != "clip":
            pass
        read = ask(link, "read", key=request["key"], maxLength=999, seconds=3)
        assert (read["url"], read["loading"]) == (page.url, True)
        ask(link, "clipped", key=request["key"], text="Saved /vault/Half.md")
        expect(popup.locator("#clipped")).to_have_text("Saved /vault/Half.md")
        link.close()


def test_options_are_trimmed_saved_on_change_and_never_saved_empty(chromium):
    options = open_page(chromium, "options")
    token, port, note = options.get_by_label("Token"), options.get_by_label("Port"), options.locator("#saved")

    def saved():
        return options.evaluate("import('./settings.js').then((module) => module.loadSettings())")

    expect(token).to_have_value(TOKEN)
    token.fill(' "pasted",\t')
    assert saved()["token"] == TOKEN
    token.blur()
    expect(note).to_have_text("Saved.")
    with scripted_hub() as challenge:
        link, hello = challenge()
        assert hello["proof"] == prove("pasted", "extension", LOOPBACK.port, "ours")
        link.close()

    for field, typed, complaint in ((token, "  ", "cannot be empty"), (port, "70000", "from 1 to 65535")):
        field.fill(typed)
        field.blur()
        expect(note).to_contain_text(complaint)
    assert (saved()["token"], saved()["port"]) == ("pasted", LOOPBACK.port)


def test_writing_the_extension_again_undoes_what_was_set_in_the_options(chromium):
    options = open_page(chromium, "options")
    token, allow_load = options.get_by_label("Token"), options.get_by_label("Let agents load")
    expect(token).not_to_have_value("")
    token.fill("mistyped")
    token.blur()
    expect(options.locator("#saved")).to_have_text("Saved.")
    allow_load.check()
    eventually(lambda: options.evaluate("chrome.storage.local.get()")["typed"]["values"].get("allowLoad"))

    write_extension(chromium.extension, LOOPBACK, allow_load=False)
    expect(token).to_have_value(TOKEN, timeout=GIVE_UP * 1000)
    expect(allow_load).not_to_be_checked()
