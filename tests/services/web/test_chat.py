"""The map inside a chat, in a sandboxed frame, through the official MCP Apps bridge."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.chat_window import ChatWindow, host_script
from tests.support.daemon import GIVE_UP
from tests.support.forest import MIB, plant
from tests.support.page import blank_page
from tests.support.pipe import Pipe
from tests.support.view import View


@pytest.fixture(scope="module")
def script():
    return host_script()


@pytest.fixture
def chat(chromium, script, daemon, root):
    """A chat window on `root`. An exception, or anything that the sandbox blocks, fails the test."""
    faults = []
    with ExitStack() as stack:
        pipe = stack.push(Pipe(root))  # It is not entered, since the host makes its own handshake.
        page = blank_page(chromium, viewport={"width": 720, "height": 700})
        stack.enter_context(page.context)
        page.set_default_timeout(GIVE_UP * 1000 / 3)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        yield ChatWindow(page, script, pipe)
    assert not faults


def test_the_map_zooms_explains_and_paints_verdicts_and_only_reads(chat, daemon, root):
    mouse, shown = chat.page.mouse, chat.map
    chat.show("overview")
    shown.shows(root)
    assert shown.look()["orange"] < 100

    chat.call("annotate", path="films", verdict="review", reason="Also on the <b>NAS</b>")
    expect(chat.frame.get_by_label("Verdicts")).to_contain_text("Review: Also on the <b>NAS</b> (by an agent")
    assert shown.look()["orange"] > 10_000
    mouse.move(*shown.point(0.1, 0.3))
    expect(shown.tooltip).to_contain_text("holiday.mkv")
    expect(shown.tooltip).to_contain_text("Also on the <b>NAS</b>")
    with View(daemon.home, root) as view:
        before = view.ask("marks")

    mouse.click(*shown.point(0.1, 0.3))
    shown.shows(root / "films")
    for key in ("ArrowRight", "Delete", "Backspace"):
        chat.page.keyboard.press(key)
    shown.shows(root)
    chat.frame.get_by_label("Colours").select_option("age")
    expect(chat.frame.locator("#legend")).to_contain_text("week", ignore_case=True)

    with View(daemon.home, root) as view:
        assert view.ask("marks") == before
    called = [request["params"]["name"] for request in chat.requests if request["method"] == "tools/call"]
    assert [name for name in called if name != "map_data"] == ["overview", "annotate"]
    # `ui/message` and `ui/update-model-context` are the two ways to reach the model.
    assert set(chat.page.evaluate("chat.heard")) == {
        "ui/initialize",
        "ui/notifications/initialized",
        "ui/notifications/size-changed",
        "tools/call",
    }


def test_the_map_takes_the_hosts_theme_and_room(chat, root):
    body = chat.frame.locator("body")
    chat.show("overview", {"theme": "dark", "availableDisplayModes": ["inline", "fullscreen"]})
    chat.map.shows(root)
    expect(body).to_have_css("background-color", "rgb(22, 25, 34)")
    dark = chat.map.look()["digest"]

    variables = {"--color-background-primary": "rgb(250, 249, 245)", "--font-sans": "serif"}
    chat.change(theme="light", styles={"variables": variables})
    expect(body).to_have_css("background-color", "rgb(250, 249, 245)")
    expect(body).to_have_css("font-family", "serif")
    chat.change(styles={})
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    assert chat.map.look()["digest"] != dark

    chat.change(containerDimensions={"maxHeight": 300})
    expect(chat.page.locator("iframe")).to_have_css("height", "300px")
    expect(chat.frame.locator("#status")).to_be_in_viewport(ratio=0.9)
    chat.map.button("Expand").click()
    expect(body).to_have_css("height", "700px")


def test_focus_opens_the_map_at_its_path_even_one_that_is_not_utf8(chat, root):
    plant(root, {"caf\udce9/inner/a.iso": 5 * MIB})
    result = chat.show("focus", path="caf\\xe9/inner")
    assert result["content"][0]["text"] == "Sent to the map in this chat: caf\\xe9/inner"
    expect(chat.frame.locator("#selected")).to_contain_text("inner 5.00 MiB")
    expect(chat.frame.get_by_label("Breadcrumbs").get_by_role("button")).to_have_count(2)


def test_focus_outlasts_a_host_that_echoes_the_maps_own_calls(chat, root):
    plant(root, {"outer/inner/a.iso": 5 * MIB})
    chat.page.evaluate("chat.echoes = true")
    chat.show("focus", path="outer/inner")
    expect(chat.frame.locator("#selected")).to_contain_text("inner 5.00 MiB")


def test_a_call_that_is_declined_or_fails_shows_why_and_reads_nothing(chat):
    notice = chat.frame.locator("#notice")
    chat.propose("overview")
    chat.page.evaluate("chat.bridge.sendToolCancelled({})")
    expect(notice).to_contain_text("cancelled")
    assert chat.show("focus", path="nowhere")["isError"]
    expect(notice).to_contain_text("nowhere")
    assert "tools/call" not in chat.page.evaluate("chat.heard")


def test_the_map_follows_a_rescan_and_recovers_when_the_host_had_refused_it(chat, root):
    chat.show("overview")
    chat.map.shows(root)
    plant(root, {"new.iso": MIB})
    chat.call("rescan")
    expect(chat.frame.locator("#totals")).to_contain_text("in 7 files")

    chat.page.evaluate("chat.refusal = 'The server is off.'")
    expect(chat.frame.locator("#banner")).to_contain_text("cannot be updated. The server is off.")
    chat.page.evaluate("chat.refusal = ''")
    chat.frame.locator("#banner").click()
    expect(chat.frame.locator("#banner")).to_be_hidden()
