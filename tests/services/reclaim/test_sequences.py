"""Random sequences of edits, marks, reviews, removals, kills and restores, against a real daemon.

After every step the home folder is compared with a model. Nothing is gone unless it was in an item as
that item was shown and picked, nothing kept is gone, and every restore is exact. Only the user or the agent
that set a keep ends it, and the copy that stayed for another goes only on the user's own later mark.

SEQUENCE_STEPS and SEQUENCE_SEED choose the run. A seed fixes the choices, but not the instant of a kill.
"""

import os
import shutil
import signal
import time
from collections import Counter, deque
from pathlib import Path
from random import Random

from attrs import define

from elbowroom.protocol.wire import Hello
from elbowroom.services.client.link import connect
from elbowroom.services.host.identity import identity_of
from tests.support.daemon import GIVE_UP
from tests.support.disk_model import GROUPS, PROJECTS, Disk, Editor, contents, holds
from tests.support.view import View

STEPS = int(os.environ.get("SEQUENCE_STEPS", 300))
SEED = int(os.environ.get("SEQUENCE_SEED", 1))
MOST_EXTRA_STEPS = 900

ROOTS = ("", "work", "work/left")
HALF_DELETED = ".half-deleted-"

# How often each step comes in a round of 300. A kill is rare, since a new daemon costs two seconds.
EDITS = {
    "install": 32,
    "write": 14,
    "overwrite": 12,
    "erase": 6,
    "swap": 14,
    "move": 5,
    "hard_link": 6,
    "symbolic_link": 5,
}
REQUESTS = {
    "mark": 24,
    "contest": 5,
    "go_home": 3,
    "relocate": 5,
    "remove_copy": 8,
    "chase_copy": 9,
    "unmark": 12,
    "rescan": 10,
    "rescan_part": 14,
    "review": 24,
    "review_again": 10,
    "remove": 40,
    "remove_afresh": 10,
    "disconnect": 4,
    "kill": 1,
    "restore": 19,
    "empty": 8,
}

# A run that lacks one of these has proved nothing about it.
DEMANDED = (
    "trashed",
    "deleted",
    "keep contested",
    "keep moved",
    "copy removed",
    "last copy refused",
    "refused as changed",
    "refused as kept",
    "finished after a disconnection",
    "restored",
    "restore refused",
    "emptied",
    # Where a kill falls is up to the scheduler, so only a run with many can count on it.
    "killed in mid-batch" if STEPS >= 3000 else "killed",
)


@define
class Review:
    """A list as one client holds it."""

    root: str
    view: View
    reply: dict
    items: dict
    shown: dict
    """For each item, the contents that it had between the scan and the listing."""


class Sequence:
    """A user and an agent. Paths are relative to the home folder."""

    def __init__(self, daemon, random):
        self.daemon = daemon
        self.random = random
        self.editor = Editor(random)
        self.disk = Disk.read()
        self.since_scan = {root: [self.disk.entries] for root in ROOTS}
        self.marks = {}
        """The author and verdict of each marked path. Of marks from several roots, only the last counts."""
        self.agents = {}
        """Each agent's connection, by its name and root. A restart brings agents of new names."""
        self.last_copies = set()
        """The inode and the content of each file that stayed as the last copy, and is not marked since."""
        self.trashed_copies = set()
        """The journal entries that went as copies."""
        self.reviews = deque()
        self.trash_names = {}
        """The name in the Trash of what each journal entry put there."""
        self.counts = Counter()
        self.log = []

    def run(self, steps):
        """Takes so many steps, and more while an outcome is missing: what is starred depends on timing."""
        deck = list(Counter(EDITS | REQUESTS).elements())
        for number in range(steps + MOST_EXTRA_STEPS):
            if number >= steps and not self.missing_outcomes():
                return
            if number % len(deck) == 0:
                self.random.shuffle(deck)
            step = deck[number % len(deck)]
            self.log.append(f"{number + 1} {step}")
            if step in EDITS:
                self.note(getattr(self.editor, step)(self.disk.entries))
                self.accept(Disk.read())
            else:
                getattr(self, step)()
                assert Disk.read() == self.disk, "The disk changed, though nothing was to be removed."

    def missing_outcomes(self):
        return [outcome for outcome in DEMANDED if not self.counts[outcome]]

    def note(self, text):
        self.log[-1] += f" | {text}"

    def accept(self, disk):
        self.disk = disk
        for states in self.since_scan.values():
            states.append(disk.entries)

    def view(self, root):
        return View(self.daemon.home, absolute(root))

    def tool(self, name, root, path, **arguments):
        return self.daemon.outcome(name, root=absolute(root), path=absolute(path), **arguments)

    def place(self, root):
        """A folder under the root, or a file that may be large enough to mark."""
        inside = [path for path in self.disk.entries if holds(root, path) and path != root]
        named = [path for path in inside if self.disk.entries[path].is_folder or path.endswith(".mov")]
        return self.random.choice(named or [root])

    # Marks

    def mark(self):
        root = self.random.choice(ROOTS)
        offered = [path for review in self.reviews for path in review.items if holds(root, path)]
        path = self.random.choice(offered) if offered and self.random.random() < 0.4 else self.place(root)
        verdict = self.random.choice(("keep", "keep", "safe", "safe", "review"))
        self.set_mark(root, path, self.random.choice(("user", "user", *self.agent_names())), verdict)

    def agent_names(self):
        return [f"agent {letter}{self.counts['killed']}" for letter in "AB"]

    def set_mark(self, root, path, author, verdict):
        arguments = {"path": absolute(path), "verdict": verdict, "reason": "I say so."}
        if author == "user":
            with self.view(root) as view:
                accepted = "result" in view.reply("set_mark", **arguments)
        else:
            if (author, root) not in self.agents:
                hello = Hello("mcp", root=absolute(root))
                self.agents[author, root] = Agent(connect(self.daemon.home, hello, GIVE_UP))
            accepted = self.agents[author, root].annotate(arguments)
        self.note(f"~/{root}: {author} {verdict} {path}: {'accepted' if accepted else 'refused'}")
        keeper, earlier = self.marks.get(path, (author, None))
        if accepted and author == "user":
            self.forget_marks_that_lead_to(path)
            if verdict == "safe" and path in self.disk.entries:
                self.last_copies.discard(content_of(self.disk.entries[path]))
        if accepted and (author in ("user", keeper) or earlier != "keep"):
            self.marks[path] = (author, verdict)
        return accepted

    def contest(self):
        """One agent keeps an item, and the other tries to lift that, on the item and above it."""
        review, starred = self.fresh_review()
        if not (choices := starred or sorted(review.items)):
            return
        item, (keeper, rival) = self.random.choice(choices), self.agent_names()
        kept = self.random.choice((item, os.path.dirname(item)))
        if self.set_mark(review.root, kept, keeper, "keep"):
            for path in (kept, item):
                for verdict in self.random.sample(("keep", "review", "safe"), 3):
                    self.set_mark(review.root, path, rival, verdict)
            self.remove_and_wait(self.review(review.root), [item])
            self.counts["keep contested"] += 1

    def go_home(self):
        root = self.random.choice(ROOTS)
        with View(self.daemon.home) as view:
            view.show(absolute(root))
            before = view.ask("marks")["marks"]
            view.ask("go_home")
            view.show(absolute(root))
            assert view.ask("marks")["marks"] == before, "Going Home changed the marks."

    def relocate(self):
        """The user keeps a project, then moves it elsewhere under a new name."""
        projects = [
            path for path in PROJECTS if path in self.disk.entries and self.disk.entries[path].is_folder
        ]
        if not projects or not identity_of(Path.home()):
            return
        old, new = self.random.choice(projects), f"work/right/shelf/{len(self.log)}"
        shelf = self.disk.entries.get("work/right/shelf")
        if (shelf and not shelf.is_folder) or not self.set_mark("", old, "user", "keep"):
            return
        os.makedirs(absolute("work/right/shelf"), exist_ok=True)
        os.rename(absolute(old), absolute(new))
        self.accept(Disk.read())
        self.marks[new] = self.marks[old]
        self.rescan("")
        review = self.review("")
        self.remove_and_wait(review, [path for path in review.items if holds(new, path)])
        self.counts["keep moved"] += 1

    def unmark(self):
        """Clears the oldest marks, or in the end everything would be kept."""
        self.marks = dict(list(self.marks.items())[-3:])
        for root in ROOTS:
            with self.view(root) as view:
                listed = view.ask("marks")
                for mark in listed["marks"] + listed.get("missing", []):
                    if (path := relative(mark["path"])) not in self.marks:
                        self.note(path)
                        view.reply("clear_marks", path=mark["path"])
                        self.forget_marks_that_lead_to(path)

    def forget_marks_that_lead_to(self, path):
        """A keep whose folder became a link shows at the link's target too, and can be changed there."""
        self.marks = {
            marked: mark
            for marked, mark in self.marks.items()
            if marked == path or os.path.realpath(absolute(marked)) != absolute(path)
        }

    def is_kept(self, item):
        """Whether a keep lies on it, in it, or above it with no nearer mark that may overrule the keep."""
        for path, (keeper, verdict) in self.marks.items():
            if verdict != "keep" or path not in self.disk.entries:
                continue
            overruled = any(
                holds(path, nearer) and holds(nearer, item) and said != "keep" and author in ("user", keeper)
                for nearer, (author, said) in self.marks.items()
            )
            if holds(item, path) or (holds(path, item) and not overruled):
                return True
        return False

    # Scans and reviews

    def rescan(self, root=None):
        root = self.random.choice(ROOTS) if root is None else root
        self.note(f"rescan ~/{root}")
        with self.view(root) as view:
            view.reply("reclaimable")  # Waits out a scan that began before the last edit.
            view.ask("rescan")
        self.since_scan[root] = [self.disk.entries]

    def rescan_part(self):
        root = self.random.choice(ROOTS)
        path = self.place(root)
        self.note(f"~/{root}: {path}")
        self.tool("rescan", root, path)

    def review(self, root=None, **options):
        root = self.random.choice(ROOTS) if root is None else root
        view = self.view(root)
        reply = view.ask("reclaimable", rescan=True, **options)
        items = {relative(item["path"]): item for item in reply["items"]}
        shown = {path: [contents(state, path) for state in self.since_scan[root]] for path in items}
        self.reviews.append(Review(root, view, reply, items, shown))
        if len(self.reviews) > 4:
            self.reviews.popleft().view.link.close()
        self.note(f"list {reply.get('plan')} of ~/{root}")
        return self.reviews[-1]

    def review_again(self):
        """As the page does: a tick outlasts a new listing, unread, if the item's `state` is the same."""
        old = self.some_review()
        new = self.review(old.root)
        for path in new.items.keys() & old.items.keys():
            if "state" in new.items[path] and new.items[path]["state"] == old.items[path]["state"]:
                new.shown[path] = old.shown[path]

    def some_review(self):
        return self.random.choice(self.reviews) if self.reviews else self.review()

    def fresh_review(self):
        """A review of the disk as it is, and the starred items that are not inside another."""
        root = self.random.choice(ROOTS)
        self.rescan(root)
        review = self.review(root)
        starred = [path for path, item in review.items.items() if item["recommended"]]
        for path in starred:
            assert HALF_DELETED not in os.path.basename(path), f"{path} is half deleted, yet starred."
            assert not self.is_kept(path), f"{path} is kept, yet starred."
        return review, sorted(starred)

    # Removal

    def remove(self):
        review = self.some_review()
        picks = self.random.sample(sorted(review.items), min(len(review.items), self.random.randint(1, 3)))
        self.remove_and_wait(review, picks)

    def remove_afresh(self):
        """Refusing everything would keep every other promise."""
        review, starred = self.fresh_review()
        picks = self.random.sample(starred, min(len(starred), 2))
        self.remove_and_wait(review, picks)
        assert not self.disk.entries.keys() & picks, "A starred item was refused, though nothing had changed."

    def disconnect(self):
        review, starred = self.fresh_review()
        picks = starred[:4]
        method = self.begin_batch(review, picks)
        self.reviews.pop().view.link.close()
        self.wait_for_batch(review.root)
        self.check_removal(review, picks, method)
        assert not self.disk.entries.keys() & picks, "The batch was cut short."
        self.counts["finished after a disconnection"] += len(picks) > 1

    def kill(self):
        review, _ = self.fresh_review()
        picks = [path for path, item in review.items.items() if not item["obstacle"]]
        method = self.begin_batch(review, picks)
        give_up = time.monotonic() + self.random.choice((0.005, 3, 3, 3))
        while picks and all(os.path.lexists(absolute(path)) for path in picks):
            if time.monotonic() > give_up:
                break
            os.sched_yield()
        self.daemon.restart(signal.SIGKILL)
        for each in self.reviews:
            each.view.link.close()
            each.view = self.view(each.root)
        self.check_removal(review, picks, method)
        self.counts["killed"] += 1
        self.counts["killed in mid-batch"] += 0 < len(self.disk.entries.keys() & picks) < len(picks)

    def batch(self, review, picks, method=None):
        method = method or self.random.choice(("trash", "trash", "delete"))
        self.note(f"{method} {picks}, from list {review.reply['plan']} of ~/{review.root}")
        return {"plan": review.reply["plan"], "paths": [absolute(path) for path in picks], "method": method}

    def begin_batch(self, review, picks):
        """Returns the method at the daemon's first word about the batch."""
        arguments = self.batch(review, picks)
        review.view.link.send({"id": 2, "request": "reclaim", "arguments": arguments})
        while review.view.link.receive().get("id") != 2:
            pass
        return arguments["method"]

    def wait_for_batch(self, root):
        """Batches take turns, so an empty one ends after the one before it."""
        with self.view(root) as view:
            view.ask("reclaim", plan=view.ask("reclaimable")["plan"], paths=[])

    def remove_and_wait(self, review, picks, method=None):
        arguments = self.batch(review, picks, method)
        changed = {path for path in picks if not self.is_as_shown(review, path)}
        kept = set(filter(self.is_kept, picks))
        before = self.disk.entries
        reply = review.view.reply("reclaim", **arguments)
        outcomes = reply["result"]["outcomes"] if "result" in reply else []
        self.note(reply.get("error") or [(each["outcome"], each["detail"]) for each in outcomes])
        self.check_removal(review, picks, arguments["method"])

        gone = {relative(each["path"]) for each in outcomes if each["outcome"] in ("trashed", "deleted")}
        left = {path: entry for path, entry in before.items() if not any(holds(item, path) for item in gone)}
        assert self.disk.entries == left, "The reply does not say what happened."
        self.counts.update(each["outcome"] for each in outcomes)
        self.counts["refused as changed"] += len(changed - gone)
        self.counts["refused as kept"] += len(kept - gone)

    def is_as_shown(self, review, item):
        return contents(self.disk.entries, item) in review.shown.get(item, ())

    def check_removal(self, review, picks, method):
        before, after = self.disk, Disk.read()
        # A deletion that was killed leaves the rest of its folder under another name.
        written = {path for path, entry in after.entries.items() if before.entries.get(path) != entry}
        assert all(HALF_DELETED in path for path in written), "A removal wrote something."
        allowed = [item for item in picks if self.is_as_shown(review, item) and not self.is_kept(item)]
        if method == "delete":
            allowed = [item for item in allowed if review.items[item]["regenerates"]]
        lost = sorted(before.entries.keys() - after.entries.keys())
        unseen = [path for path in lost if not any(holds(item, path) for item in allowed)]
        assert not unseen, f"Gone, though kept, or not as shown and picked: {unseen}"
        left = {entry.data for entry in after.entries.values()}
        last = [path for path in lost if content_of(before.entries[path]) in self.last_copies]
        assert all(before.entries[path].data in left for path in last), f"A last copy went: {last}"

        assert all(after.trash.get(name) == before.trash[name] for name in before.trash), "The Trash lost."
        arrived = {name: after.trash[name] for name in after.trash.keys() - before.trash.keys()}
        moved = {
            each.origin + path: entry for each in arrived.values() for path, entry in each.contents.items()
        }
        expected = {path: before.entries[path] for path in lost} if method == "trash" else {}
        assert moved == expected, "The Trash does not hold exactly what went."
        if arrived:
            with self.view("") as view:
                journal = {
                    relative(each["path"]): each for each in view.ask("removals", limit=20)["removals"]
                }
            self.trash_names |= {journal[each.origin].get("id"): name for name, each in arrived.items()}
        self.accept(after)

    # Copies

    def remove_copy(self):
        """The user has one film in two new folders, and picks either or both as duplicates."""
        films = [f"{self.random.choice(GROUPS)}/{side}{len(self.log)}/film.mov" for side in "xy"]
        self.editor.film(films[0])
        os.mkdir(absolute(os.path.dirname(films[1])))
        shutil.copy2(*map(absolute, films))
        self.accept(Disk.read())
        self.rescan("")
        with self.view("") as view:
            view.ask("find_duplicates")
        known = set(self.trash_names)
        self.remove_and_wait(
            self.review("", duplicates=True), self.random.choice((films, films[:1])), "trash"
        )
        left = [self.disk.entries[film] for film in films if film in self.disk.entries]
        assert left, "Both copies went."
        if len(left) == 1:
            self.last_copies.add(content_of(left[0]))
            self.trashed_copies |= self.trash_names.keys() - known
            self.counts["copy removed"] += 1
            if not self.counts["last copy refused"]:  # A restore may come before chance does.
                self.chase_copy()

    def chase_copy(self):
        """Someone marks a last copy or its folder safe, and the user picks it, or deletes it by hand."""
        films = [path for path, entry in self.disk.entries.items() if content_of(entry) in self.last_copies]
        if not films:
            return
        film = self.random.choice(sorted(films))
        if self.random.random() < 0.25:
            os.unlink(absolute(film))
            self.accept(Disk.read())
            return
        root = self.random.choice([root for root in ROOTS if holds(root, film)])
        path = self.random.choice((film, os.path.dirname(film), os.path.dirname(film)))
        self.rescan(root)
        self.set_mark(root, path, self.random.choice(("user", *self.agent_names())), "safe")
        self.remove_and_wait(self.review(root), [path])
        self.counts["last copy refused"] += film in self.disk.entries

    def has_content(self, entry):
        return any(each.data == entry.data for each in self.disk.entries.values())

    # The Trash

    def restore(self):
        if not self.trash_names:
            return
        entry = self.random.choice(sorted(self.trash_names))
        origin = self.disk.trash[self.trash_names[entry]].origin
        root = self.random.choice([root for root in ROOTS if holds(root, origin)])
        arguments = self.random.choice(({"ids": [entry]}, {"ids": [entry]}, {}))
        parent = self.disk.entries.get(os.path.dirname(origin))
        is_free = origin not in self.disk.entries and parent and parent.is_folder
        if arguments and is_free and not self.counts["restore refused"]:  # Chance seldom takes its place.
            os.mkdir(absolute(origin))
            self.accept(Disk.read())
        before = self.disk
        _, restored = self.take_from_trash("restore", root, arguments, "restored")
        after = Disk.read()

        expected = dict(before.entries)
        for each in restored:
            contents_back = {entry.data for entry in each.contents.values()}
            self.last_copies = {copy for copy in self.last_copies if copy[1] not in contents_back}
            assert each.origin not in expected, f"{each.origin} was overwritten."
            expected |= {each.origin + path: entry for path, entry in each.contents.items()}
        parents = {str(parent) for each in restored for parent in Path(each.origin).parents} - expected.keys()
        found = {path: entry for path, entry in after.entries.items() if path not in parents}
        assert found == expected, "The restore is not exact."
        if arguments and origin not in before.entries and parent and parent.is_folder:
            assert restored, "Nothing stood in the way, yet it was not restored."
        self.counts["restore refused"] += not restored
        self.accept(after)

    def empty(self):
        if not self.trash_names:
            return
        root, arguments = self.random.choice(ROOTS), {}
        asked = {
            entry for entry, name in self.trash_names.items() if holds(root, self.disk.trash[name].origin)
        }
        if asked and self.random.random() < 0.6:
            asked = {self.random.choice(sorted(asked))}
            arguments = {"ids": list(asked)}
        staying = self.trash_names.keys() - asked
        copies = {entry: self.disk.trash[self.trash_names[entry]] for entry in asked & self.trashed_copies}
        last = {entry for entry, copy in copies.items() if not self.has_content(copy.contents[""])}
        outcomes, _ = self.take_from_trash("empty_trash", root, arguments, "emptied")
        assert staying <= self.trash_names.keys(), "More was emptied than was asked for."
        stayed = [each for each in outcomes if each["outcome"] != "emptied"]
        assert {each["id"] for each in outcomes} == asked, "The reply is not about what was asked for."
        assert last <= self.trash_names.keys(), "A last copy was emptied."
        for each in stayed:
            why = each["detail"]
            assert "marked keep" in why or "last copy" in why, "Only a keep or a lost copy may stop it."

    def take_from_trash(self, request, root, arguments, success):
        """Returns the outcomes, and what they say has left the Trash, which must be all that has."""
        with self.view(root) as view:
            view.reply(request, dry_run=True, **arguments)
            assert Disk.read() == self.disk, "A dry run changed the disk."
            reply = view.reply(request, **arguments)
        outcomes = reply["result"]["outcomes"] if "result" in reply else []
        self.note(f"~/{root} {arguments}: {reply.get('error') or outcomes}")
        trash = dict(self.disk.trash)
        taken = [
            trash.pop(self.trash_names.pop(each["id"])) for each in outcomes if each["outcome"] == success
        ]
        assert Disk.read().trash == trash, "The reply does not say what left the Trash."
        assert all(holds(root, each.origin) for each in taken), "It reached outside the root."
        self.counts[success] += len(taken)
        self.disk = self.disk._replace(trash=trash)
        return outcomes, taken


class Agent:
    """One MCP connection."""

    def __init__(self, link):
        self.link = link
        client = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "a", "version": "1"},
        }
        self.ask("initialize", client)
        link.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def ask(self, method, parameters):
        self.link.send({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})
        while "id" not in (message := self.link.receive()):
            pass
        return message["result"]

    def annotate(self, arguments):
        return not self.ask("tools/call", {"name": "annotate", "arguments": arguments}).get("isError")


def content_of(entry):
    return entry.inode, entry.data


def absolute(path):
    return str(Path.home() / path)


def relative(path):
    return os.path.relpath(path, Path.home())


def test_only_what_was_shown_and_picked_is_gone_and_every_restore_is_exact(daemon):
    sequence = Sequence(daemon, Random(SEED))
    try:
        sequence.run(STEPS)
    except BaseException as failure:
        print(*sequence.log, sep="\n")
        failure.add_note(f"Repeat with SEQUENCE_SEED={SEED} SEQUENCE_STEPS={len(sequence.log)}.")
        raise
    finally:
        for review in sequence.reviews:
            review.view.link.close()
        for agent in sequence.agents.values():
            agent.link.close()
    print(f"Seed {SEED}, {len(sequence.log)} steps:", dict(sorted(sequence.counts.items())))
    assert not sequence.missing_outcomes(), "The run was too tame."
