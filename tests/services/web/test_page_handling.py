"""What the map does as it is used: opening again, searching, the keyboard's focus, and double clicks."""

import os

from playwright.sync_api import expect

from tests.support.daemon import elbowroom
from tests.support.forest import KIB, MIB, plant
from tests.support.view import View


def test_scan_measures_again_and_opens_at_the_root(open_map, root):
    shown = open_map()
    shown.row("films").dblclick()
    shown.shows(root / "films")
    (root / "music/live.flac").unlink()
    shown.button("Home").click()
    shown.page.get_by_label("Path", exact=True).fill(f"file://{root}".replace("disk", "%64isk"))
    shown.page.keyboard.press("Enter")
    shown.shows(root)
    shown.lists("films", "work", "music")


def test_a_root_that_has_gone_gives_the_error_and_its_tree_is_called_old(daemon, open_map, root):
    shown = open_map()
    moved = root.rename(root.with_name("moved"))
    opened = elbowroom("open", root)
    assert "No such file or directory. The map shows an old scan." in opened.stderr
    assert "From an old scan" in opened.stdout
    expect(shown.page.locator("#old-scan")).to_contain_text("No such file or directory. This map is old")
    expect(shown.page.locator("#freshness")).to_contain_text("An old scan")
    moved.rename(root)
    shown.button("Rescan").click()
    expect(shown.page.locator("#old-scan")).to_be_hidden()
    assert "old scan" not in daemon.call("tree")


def test_search_lists_nested_matches_and_every_name_and_counts_bytes_once(daemon, open_map, root):
    plant(root, {"backups/backup-2024.tar": 2 * MIB, "chart.js/big.js": MIB})
    os.link(root / "backups/backup-2024.tar", root / "work/backup-link.tar")
    shown = open_map()
    search = shown.page.get_by_role("searchbox")
    search.fill("backup")
    shown.lists("backups", "backup-2024.tar", "backup-link.tar", within="Search results")
    expect(shown.page.locator("#results h2")).to_have_text("3 matches, 2.00 MiB")
    assert "work/backup-link.tar" in daemon.call("find", pattern="*link*")

    for key in ("ArrowDown", "Enter"):
        shown.page.keyboard.press(key)
    shown.shows(root / "backups")
    expect(shown.outline).to_be_focused()
    shown.button(str(root)).press("Enter")
    shown.shows(root)
    expect(shown.button(str(root))).to_be_focused()

    shown.page.locator("#types button", has_text=".js").click()
    shown.lists("big.js", "index.js", "about.js", within="Search results")


def test_show_more_keeps_the_focus_and_a_double_click_acts_once(open_map, root):
    plant(root, {f"many/{number}/f": KIB for number in range(60)} | {"films/drafts/a/b.mp4": 9 * MIB})
    shown = open_map()
    shown.page.mouse.dblclick(*shown.point(0.05, 0.012), delay=150)
    shown.shows(root / "films")
    shown.page.go_back()
    shown.shows(root)
    shown.row("many").dblclick()
    shown.page.get_by_role("button", name="Show more").press("Enter")
    expect(shown.outline.get_by_role("treeitem")).to_have_count(60)
    expect(shown.outline).to_be_focused()


def test_a_folders_tiles_are_asked_for_once_as_the_button_goes_down(open_map, root):
    shown = open_map()
    shown.page.evaluate(
        """() => {
          const { send } = WebSocket.prototype;
          window.charts = [];
          WebSocket.prototype.send = function (frame) {
            const message = JSON.parse(frame);
            if (message.request === "chart" && message.arguments.path) charts.push(message.arguments.path);
            send.call(this, frame);
          };
        }"""
    )
    shown.page.mouse.move(*shown.point(0.05, 0.015))
    shown.page.mouse.down()
    assert shown.page.evaluate("charts") == [f"{root}/films"]
    shown.page.mouse.up()
    shown.shows(root / "films")
    assert shown.page.evaluate("charts") == [f"{root}/films"]


def test_the_focus_stays_nearby_when_its_control_is_disabled(daemon, open_map):
    shown = open_map()
    shown.row("music").click()
    with View(daemon.home) as view:
        view.ask("set_mark", path="music", verdict="keep", reason="Mine.")
    expect(shown.button("Clear")).to_be_enabled()
    shown.button("Clear").press("Enter")
    expect(shown.page.locator("#inspector")).to_be_focused()


def test_a_reload_keeps_the_colouring_and_a_small_sunburst_keeps_its_total_in_the_hub(open_map, root):
    plant(root, {"a/b/c/d/e/f/g.iso": 100 * KIB, "films/drafts/b/c/d/e.mp4": MIB})
    shown = open_map(viewport={"width": 1024, "height": 640})
    shown.page.get_by_label("Colours").select_option("age")
    shown.page.reload()
    expect(shown.page.get_by_label("Colours")).to_have_value("age")
    expect(shown.page.locator("#legend")).to_contain_text("Older")

    shown.page.evaluate(
        """() => {
          const { prototype } = CanvasRenderingContext2D;
          const { fillText } = prototype;
          prototype.fillText = function (text, x, y) {
            if (text.endsWith(" MiB")) window.totalCorner = { x, y: y + 6 };
            fillText.call(this, text, x, y);
          };
        }"""
    )
    shown.button("Sunburst").click()
    shown.shows(root, "sunburst")
    shown.page.locator("#overlay").hover(position=shown.page.evaluate("totalCorner"))
    expect(shown.tooltip).to_contain_text("100%")
