"""The evidence as an agent reads it, and what `annotate` makes of it."""

import os
import time
from pathlib import Path

import pytest
from attrs import evolve

from elbowroom.services.disk.replies import cleanup
from elbowroom.services.disk.replies.survey import Survey
from elbowroom.services.toolkit.budget import Budget
from tests.support.agent import agent
from tests.support.clutter import listing, messy_home, plant, scan, write_catalogue
from tests.support.daemon import elbowroom
from tests.support.fixtures import daemon_fixture
from tests.support.forest import GIB, File, made_up
from tests.support.home import private_home
from tests.support.tokens import real_tokens
from tests.support.view import View

PROTECTED = {
    "history/a/b/.git/HEAD": "version history",
    "worktree/.git": "version history",
    "album/Family.photoslibrary/a": "photo",
    "catalogue/small.lrcat": "photo",
    "volume/.snapshots/1/a": "snapshot",
    "passwords/small.kdbx": "keys or credentials",
    "deploy/id_rsa": "keys or credentials",
    "chat/IndexedDB/a": "saved data",
    "mailer/Local Storage/a": "saved data",
    "browser/profile/places.sqlite": "browser profile",
    "editor/workspaceStorage/unplugged/a": "unplugged drive",
    "tools/Editor.app/a": "installed program",
}


@pytest.fixture(scope="module", autouse=True)
def home():
    with private_home() as home:
        messy_home(unit=300)
        plant(*PROTECTED)
        plant("kept/above/this/below/a", "kept/beside/a")
        yield home


shared_daemon = daemon_fixture("module")


@pytest.fixture
def daemon(shared_daemon):
    yield shared_daemon
    with View(shared_daemon.home) as view:
        view.ask("clear_marks")


def safe(path):
    return {"path": path, "verdict": "safe", "reason": "It looks unused."}


def line_with(reply, text):
    (line,) = (line for line in reply.splitlines() if text in line)
    return line


def test_targets_are_ranked_with_their_cost_age_and_projects_activity(daemon):
    reply = daemon.call("cleanup_targets")
    rows = [line.split("  ")[1:] for line in reply.splitlines() if "  cache:" in line]
    assert rows[0][:3] == [".cache/huggingface/hub/models--big/", "cache:huggingface", "review"]
    assert rows[1] == ["code/engine/target/", "cache:cargo-target", "safe", "13mo ago", "project:13mo ago"]
    assert line_with(reply, "code/shop").endswith("Its project is active.")
    assert "  npm: Packages are downloaded again.  `npm cache clean --force`" in reply
    assert "Comes back only on command:\n  venv: " in reply
    assert daemon.call("cleanup_targets", path="code").startswith("matched: 4, shown: 4")


@pytest.mark.parametrize("budget", [150, 300, 500])
def test_a_cut_list_fits_and_still_totals_everything(daemon, budget):
    cut, whole = daemon.call("cleanup_targets", token_budget=budget), daemon.call("cleanup_targets")
    assert real_tokens(cut) <= budget
    assert "truncated: true" in cut
    assert line_with(cut, "Reclaimable") == line_with(whole, "Reclaimable")


def test_the_overview_ends_with_the_reclaimable_total(daemon):
    total = line_with(daemon.call("cleanup_targets"), "Reclaimable")
    assert daemon.call("overview").endswith(f"{total} See cleanup_targets.")


def test_a_digest_labels_a_cache_in_the_middle_of_a_chain(daemon):
    assert "  cache:go-modules" in line_with(daemon.call("tree"), "go/pkg/mod/cache")


def test_the_total_is_an_upper_bound_unless_the_file_system_is_known_to_have_no_clones():
    layout = {"pip/a": GIB, "uv/a": File(GIB, inode=1, links=2)}
    survey = made_up(layout, root="/home/someone/.cache")
    survey = evolve(survey, scan=evolve(survey.scan, local=False))
    reply = cleanup.listing(survey, 0, Budget.of(None))
    assert "Reclaimable: at most 1.00 GiB in 2 targets" in reply
    assert "1.00 GiB more is hard-linked elsewhere" in line_with(reply, "uv/")


@pytest.mark.parametrize(
    ("path", "case_for", "case_against"),
    [
        (".cache/pip", "(cache:pip), since it is $XDG_CACHE_HOME/pip", None),
        ("code/shop/node_modules", "since it lies beside package.json", "Its project is active."),
        (".cache/pip/http-v2/0", "it lies in", "Removing only a part"),
        ("code/study/data", None, "Nothing shows that it regenerates"),
        (".cache/huggingface", None, "It contains token: keys or credentials."),
        (".vscode/extensions/python/node_modules", None, "an installed program"),
    ],
)
def test_explain_gives_the_evidence_for_and_against(daemon, path, case_for, case_against):
    reply = daemon.call("explain", path=path)
    for heading, case in (("For removal", case_for), ("Against removal", case_against)):
        assert case in line_with(reply, heading) if case else heading not in reply
    assert ("Suggested verdict: safe." in reply) == (case_against is None)


@pytest.mark.parametrize("file", PROTECTED)
def test_safe_is_refused_for_a_folder_that_contains_something_protected(daemon, file):
    folder = file.split("/")[0]
    assert PROTECTED[file] in daemon.refusal("annotate", **safe(folder))
    assert "Marked" not in daemon.call("explain", path=folder)
    assert "Marked review" in daemon.call("annotate", **safe(folder) | {"verdict": "review"})


@pytest.mark.parametrize(
    ("path", "root", "reason"),
    [
        (".ssh", "", "It is protected: keys"),
        ("Pictures/2019/IMG_0001.jpg", "", "It lies in"),
        (".", "volume/.snapshots/1", "a backup or a snapshot"),
        (".", "", "cannot be marked safe"),
    ],
)
def test_safe_is_refused_on_and_in_a_protected_place_even_above_the_root(daemon, path, root, reason):
    assert reason in daemon.refusal("annotate", root=Path.home() / root, **safe(path))


def test_a_system_folder_is_protected():
    survey = made_up({"usr/share/fonts/a": GIB, "srv/a": GIB}, root="/")
    verdicts = [
        survey.examiner.item(survey.tree.find(path)).judgement.veto for path in ("/usr/share/fonts", "/srv")
    ]
    assert verdicts == ["It lies in /usr: a system folder.", None]


def test_an_artifacts_own_contents_are_no_obstacle_and_the_unproved_is_an_opinion(daemon):
    assert "opinion" not in daemon.call("annotate", **safe("code/old-site/node_modules"))
    assert "your opinion only" in daemon.call("annotate", **safe("code/study/data"))
    digest = daemon.call("tree", path="code")
    assert digest.count("marked:safe") == 2
    assert "marked:safe(opinion)" in line_with(digest, "  data  ")


def test_safe_is_refused_under_and_above_the_users_keep(daemon):
    with View(daemon.home) as view:
        view.ask("set_mark", path="kept/above/this", verdict="keep", reason="Tax records.")
    for path in ("kept", "kept/above/this", "kept/above/this/below"):
        assert "Tax records." in daemon.refusal("annotate", **safe(path))
    assert "Marked safe" in daemon.call("annotate", **safe("kept/beside"))


def test_a_broken_catalogue_is_reported_and_no_safe_is_accepted_until_it_is_mended(daemon, home):
    write_catalogue(home, "[[protection]")
    try:
        assert "mine.toml" in daemon.call("cleanup_targets")
        assert "mine.toml" in daemon.refusal("annotate", **safe(".cache/pip"))
    finally:
        os.unlink(home.config / "catalogue/mine.toml")
    assert "Marked safe" in daemon.call("annotate", **safe(".cache/pip"))


@pytest.mark.anyio
async def test_an_agent_prepares_a_cleanup_in_few_tokens_and_only_the_user_carries_it_out():
    with private_home():
        messy_home(unit=1500)
        before = listing()
        async with agent("--tools", "disk") as connected:
            replies = [await connected.call(tool) for tool in ("overview", "cleanup_targets", "aged")]
            for path in ("Downloads/ubuntu-22.04.iso", ".cache/unknown-tool", "code/shop/node_modules"):
                replies.append(await connected.call("explain", path=path))
                replies.append(await connected.call("annotate", **safe(path)))
            replies.append(await connected.refusal("annotate", **safe(".config/Code")))
            assert not {"reclaim", "reclaimable"} & set(await connected.tools())
            assert listing() == before
            assert "Deleted 11 items" in elbowroom("clean", "--yes", "--permanent").stdout
            replies.append(await connected.call("cleanup_targets"))
        assert replies[-1].startswith("matched: 5,")  # Two of them are old installers.
        assert sum(map(real_tokens, replies)) < 6000
        irreplaceable = ("Pictures", "Doc", "Down", ".ssh", ".config", ".vscode", ".m2", "code/study/data")
        assert not [path for path in before.keys() - listing().keys() if path.startswith(irreplaceable)]


def test_a_path_inside_a_target_is_sent_to_it_and_not_told_that_nothing_can_go(daemon):
    reply = daemon.call("cleanup_targets", path="code/old-site/node_modules/left-pad")
    assert "code/old-site/node_modules (cache:node_modules)" in reply
    assert "nothing" not in reply


def test_what_must_stay_comes_last_and_a_shared_reason_is_given_once():
    with private_home():
        plant(".pyenv/version", text="3.12.0")
        for minor in range(8, 13):
            plant(f".pyenv/versions/3.{minor}.0/bin/python", size=minor * 10_000)
        reply = cleanup.listing(Survey(scan(), time.time()), 0, Budget.of(None))
    rows = [line for line in reply.splitlines() if "cache:pyenv" in line]
    assert [row.split("  ")[3] for row in rows] == [*["review"] * 4, "keep"]
    assert reply.count("It is not the default, which is 3.12.0.") == 1
    assert rows[0].endswith("[1] A project may pin it.")


def test_targets_that_are_all_kept_are_counted_and_not_offered(daemon):
    daemon.call("annotate", path="code/old-site", verdict="keep", reason="It is served from here.")
    reply = daemon.call("cleanup_targets", path="code/old-site/node_modules")
    assert "Reclaimable: nothing. 1 target found, all to keep." in reply
    assert "The user removes them" not in reply
    assert line_with(daemon.call("cleanup_targets", path="code"), "Reclaimable").endswith(" 1 more to keep.")
