"""After any sequence of changes, the followed tree equals a fresh scan. `LIVE_SEEDS=500` runs more."""

import mmap
import os
import random
import shutil
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from elbowroom.protocol.config import Config
from elbowroom.protocol.tree.measured import Place
from elbowroom.services.disk.live import follower as following
from elbowroom.services.disk.live.follower import Follower
from elbowroom.services.disk.scan.job import ScanJob
from elbowroom.services.host.watching import allowance
from elbowroom.services.host.watching.allowance import Allowance, free_watches, watches_of
from elbowroom.services.host.watching.fsevents import FsEventsWatcher
from tests.support.clutter import catalogue
from tests.support.daemon import GIVE_UP, eventually
from tests.support.filesystems import private_mounts
from tests.support.processes import without_root_powers

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/sys/fs/inotify"), reason="needs inotify")

SEEDS = range(int(os.environ.get("LIVE_SEEDS", "1")))
NAMES = [
    "a",
    "b",
    "logs",
    "é",
    "package.json",
    "app.log",
    "app.log.1",
    "app.log.2",
    "c.PY",
    "d.o",
]
CONFIG = Config(exclude=("*.secret",))


def scanned(root, config=CONFIG):
    job = ScanJob(str(root), config, catalogue())
    assert job.walker.wait(GIVE_UP)
    return job.so_far()


def everything(tree):
    """All that a tree knows, by path."""
    known = {}
    for folder in range(len(tree)):
        here = slice(folder, folder + 1)
        totals = [
            int(column[folder]) for column in (tree.bytes, tree.apparent, tree.files, tree.newest, tree.freed)
        ]
        sizes, counts = tree.types_in(here)
        types = {tree.walk.extensions[each]: (sizes[each], counts[each]) for each in counts.nonzero()[0]}
        known[tree.path(folder)] = (folder, *totals, tree.state(folder), types, tree.owners_in(here).tolist())
    for file in range(len(tree.walk.entries) + len(tree.small.rows)):
        place, row = tree.place_of_entry(file), tree.entry(file)
        assert tree.find(tree.path(*place)) == place
        facts = row[["bytes", "apparent", "written", "inode", "links", "kind"]].tolist()
        known[tree.path(*place)] = (file, *facts, tree.walk.extensions[row["extension"]], tree.size(place))
    return known


class Disk:
    """Changes a folder at random, and moves things in from, and out to, another."""

    def __init__(self, root, outside, seed, mounts=None):
        self.root, self.outside, self.dice, self.mounts = root, outside, random.Random(seed), mounts
        self.history = []
        for _ in range(15):
            self.attempt(self.make_folders)
            self.attempt(self.write)

    def attempt(self, change):
        with suppress(OSError, IndexError):
            change()

    def change(self):
        """Makes one change, and says whether it gave a file another name."""
        kinds = [self.write] * 3 + [self.make_folders, self.move, self.move, self.link, self.delete]
        kinds += [
            self.grow,
            self.grow,
            self.symlink,
            self.swap,
            self.leave,
            self.arrive,
            self.burst,
            self.hide,
        ]
        kind = self.dice.choice(kinds + [self.mount] * bool(self.mounts))
        self.history = [*self.history[-10:], kind.__name__]
        self.attempt(kind)
        return kind == self.link

    def pick(self, folders=True, files=False):
        found = []
        for folder, subfolders, names in os.walk(self.root):
            found += (Path(folder, name) for name in subfolders * folders + names * files)
        found = [path for path in found if "secret" not in path.name and (files or not path.is_symlink())]
        return self.dice.choice(sorted(found))

    def anywhere(self):
        folder = self.root if self.dice.random() < 0.2 or not any(self.root.glob("*/")) else self.pick()
        return folder / self.dice.choice(NAMES)

    def append(self, path):
        with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW), "ab") as file:
            file.write(b"x" * self.dice.choice([0, 10, 5000, 5000, 1_100_000]))
        os.utime(path, (0, self.dice.randrange(10**9)))

    def write(self):
        self.append(self.anywhere())

    def hide(self):
        path = self.anywhere().with_name("x.secret")
        path.mkdir() if self.dice.random() < 0.5 else self.append(path)

    def grow(self):
        self.append(self.pick(folders=False, files=True))

    def make_folders(self):
        self.anywhere().joinpath(*self.dice.choices(NAMES, k=self.dice.randrange(3))).mkdir(parents=True)

    def burst(self):
        folder = self.anywhere()
        for number in range(10):
            (folder / str(number)).mkdir(parents=True)
            self.append(folder / str(number) / f"file.{self.dice.randrange(99)}x")

    def move(self):
        self.pick(files=True).rename(self.anywhere())

    def swap(self):
        one, other = self.pick(), self.pick()
        one.rename(self.root / "swapping")
        other.rename(one)
        (self.root / "swapping").rename(other)

    def link(self):
        os.link(self.pick(folders=False, files=True), self.anywhere(), follow_symlinks=False)

    def symlink(self):
        path = self.pick(files=True)
        self.remove(path)
        path.symlink_to(self.outside)

    def delete(self):
        self.remove(self.pick(files=True))

    def remove(self, path):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def leave(self):
        self.pick(files=True).rename(self.outside / str(self.dice.random()))

    def arrive(self):
        self.dice.choice(sorted(self.outside.iterdir())).rename(self.anywhere())

    def mount(self):
        point = self.root / "mounted"
        if os.path.ismount(point):
            self.mounts.unmount(point)
        elif not point.is_symlink():
            self.append(self.mounts.tmpfs(point) / "file")


@pytest.fixture
def root():
    for name in ("root", "outside"):
        (Path.home() / name).mkdir()
    return Path.home() / "root"


class Followed:
    """A follower, driven as the daemon drives it: one that has missed changes gives way to a new one."""

    def __init__(self, root, config=CONFIG):
        self.root, self.config, self.sweeps = root, config, 0
        self.start()

    def start(self):
        self.follower = Follower(scanned(self.root, self.config), watch=True)
        self.follower.watch_more(1000)

    def tree(self, *about, reread=False):
        self.follower.catch_up(about, reread)
        if self.follower.missed:
            self.close()
            self.start()
            self.sweeps += 1
        return self.follower.tree

    def close(self):
        self.follower.close()


def follow_changes(disk, followed, *about, reread=False):
    for step in range(25):
        for _ in range(disk.dice.choice([1, 1, 3, 8])):
            # No event tells of a write through a name that has gone again. Only a sweep finds that.
            if disk.change():
                followed.tree(*about, reread=reread)
        if step % 10 == 9:  # A sweep, with a change that it misses and one that was applied meanwhile.
            began, swept = time.time(), scanned(disk.root, followed.config)
            disk.attempt(disk.write)
            followed.tree()
            disk.attempt(disk.move)
            followed.follower.adopt(swept, began)
        tree = followed.tree(*about, reread=reread)
        assert everything(tree) == everything(scanned(disk.root, followed.config).tree), (step, disk.history)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("walker", ["native", "python"])
def test_the_tree_equals_a_fresh_scan_after_any_changes(root, seed, walker, monkeypatch):
    monkeypatch.setenv("ELBOWROOM_WALKER", walker)
    disk = Disk(root, root.with_name("outside"), f"{walker}{seed}")
    with closing(Followed(root)) as followed:
        follow_changes(disk, followed)
        assert followed.sweeps == 0
        assert followed.follower.watched().all()
        assert watches_of(str(os.getpid())) == len(followed.follower.tree)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_handful_of_watches_is_never_exceeded_and_what_is_asked_about_is_true(root, seed, monkeypatch):
    monkeypatch.setattr(allowance, "SHARED", Allowance(5))
    disk = Disk(root, root.with_name("outside"), seed)
    with closing(Followed(root)) as followed:
        follow_changes(disk, followed, 0, reread=True)
        assert 0 < watches_of(str(os.getpid())) <= 5
    assert allowance.SHARED.room() == 5


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("cross_mounts", [False, True])
def test_the_tree_equals_a_fresh_scan_as_mounts_come_and_go(root, seed, cross_mounts):
    with private_mounts() as mounts:
        disk = Disk(root, root.with_name("outside"), seed, mounts)
        disk.mount()
        with closing(Followed(root, Config(CONFIG.exclude, cross_mounts=cross_mounts))) as followed:
            follow_changes(disk, followed)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_tree_equals_a_fresh_scan_as_folders_are_shut_and_opened(root, seed):
    dice = random.Random(seed)
    with closing(Followed(root)):  # This loads every module while this process may still read them.
        Path.home().parent.chmod(0o755)
    with without_root_powers(), tempfile.TemporaryDirectory() as made:
        root = Path(made).resolve()
        folders = [root / name for name in ("a", "a/b", "a/b/c", "a/d", "e", "e/f")]
        for folder in folders:
            folder.mkdir()
        with closing(Followed(root)) as followed:
            for step in range(40):
                for folder in dice.choices(folders, k=2):
                    with suppress(OSError):
                        folder.chmod(dice.choice([0o700, 0o700, 0o700, 0, 0o400, 0o300]))
                    with suppress(OSError):
                        (folder / str(step)).write_text("text")
                assert everything(followed.tree()) == everything(scanned(root).tree), step
        for folder in folders:
            folder.chmod(0o700)


def test_an_overflow_of_the_queue_is_not_taken_for_live(root):
    queue = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for name in ("a", "b"):
        (root / name).touch()
    with closing(Followed(root)) as followed:
        for number in range(queue + 1):
            os.utime(root / "ab"[number % 2])
        followed.follower.catch_up()
        assert followed.follower.missed
        assert followed.follower.watched() is None


def test_the_latest_written_and_then_what_is_asked_about_get_the_watches(root, monkeypatch):
    monkeypatch.setattr(allowance, "SHARED", Allowance(3))
    for age, name in enumerate(["new", "recent", "old", "older"]):
        (root / name).mkdir()
        (root / name / "file").touch()
        os.utime(root / name / "file", (0, 10**9 - age))

    def watched():
        tree = followed.follower.tree
        return [tree.relative_path(folder) for folder in followed.follower.watched().nonzero()[0]]

    with closing(Followed(root)) as followed:
        tree = followed.tree()
        assert watched() == [".", "new", "recent"]
        (root / "older/more").touch()
        assert followed.tree(tree.find(f"{root}/older").folder).find(f"{root}/older/more")
        assert watched() == [".", "new", "older"]


def test_the_allowance_is_half_of_what_other_programs_leave():
    assert abs(Allowance().room() - free_watches() // 2) < 5000  # Other tests come and go.
    assert free_watches() <= int(Path("/proc/sys/fs/inotify/max_user_watches").read_text())


def test_only_the_changed_folder_is_read_and_no_change_keeps_the_tree(root):
    for name in ("a/b", "c"):
        (root / name).mkdir(parents=True)
    with closing(Followed(root)) as followed:
        before = followed.tree()
        os.chmod(root / "a/b", 0o750)
        assert followed.tree() is before
        began = time.time()
        (root / "c/file").write_text("text")
        assert followed.tree().size(Place(0)) > before.size(Place(0))
        assert [each.path for each in followed.follower.readings if each.time >= began] == [f"{root}/c"]


def test_a_sparse_file_is_seen_to_fill_through_a_memory_map_that_stays_open(root):
    with open(root / "database", "w+b") as file:
        file.truncate(8 * 2**20)
        with mmap.mmap(file.fileno(), 0) as mapped, closing(Followed(root)) as followed:
            before = followed.tree().bytes[0]
            mapped.write(os.urandom(2**21))
            assert followed.tree().bytes[0] >= before + 2**21


def test_a_watched_folder_is_read_again_for_one_who_asks_for_that(root):
    (root / "file").touch()
    with closing(Followed(root)) as followed:
        followed.tree()
        os.link(root / "file", root.with_name("outside") / "link")
        (root.with_name("outside") / "link").write_text("No event tells of this.")
        assert everything(followed.tree(0, reread=True)) == everything(scanned(root).tree)


def test_our_own_folders_make_no_news(root):
    (root / "state/snapshots").mkdir(parents=True)
    with closing(Follower(scanned(root), watch=True, own_folders=[f"{root}/state"])) as follower:
        follower.watch_more(10)
        follower.catch_up()
        (root / "state/snapshots/new").touch()
        assert not follower.gather(wants_news=True)
        assert follower.catch_up() is not None
        assert not follower.brought_news
        (root / "theirs").touch()
        assert follower.gather(wants_news=True)


def test_the_watcher_for_macos_follows_changes_too(root, monkeypatch):
    """Its library uses inotify here, so this holds all but FSEvents itself."""
    monkeypatch.setattr(following, "start_watcher", FsEventsWatcher)
    for name in ("a/deep", "b/other"):
        (root / name).mkdir(parents=True)
    with closing(Followed(root)) as followed:
        followed.tree()
        (root / "a").rename(root / "c")
        (root / "b").rename(root / "a")
        (root / "a/other/file").write_text("text")
        eventually(lambda: everything(followed.tree()) == everything(scanned(root).tree))
