"""Random kills, suspensions and damage, during calls: nothing hangs, is lost, or is answered wrongly.

`CHAOS_FAULTS` sets how many faults there are, and `CHAOS_SEED` which. An error is an allowed answer to the
call that met a fault. Afterwards, and after following the advice for a damaged file, all must be right.
"""

import os
import random
import re
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from elbowroom.services.client.link import lock_owner
from tests.support.daemon import GIVE_UP, elbowroom, end_daemon, eventually
from tests.support.fake_browser import FakeBrowser, linked
from tests.support.forest import MIB, plant
from tests.support.pipe import Pipe
from tests.support.processes import children_of
from tests.support.repository import write_files
from tests.support.view import View

FAULTS = int(os.environ.get("CHAOS_FAULTS", "30"))
SEED = os.environ.get("CHAOS_SEED", "1")
FOLDERS = [f"album{number}" for number in range(8)]


def overwrite(content, chance):
    start = chance.randrange(len(content))
    junk = chance.randbytes(chance.choice([1, 8, 300]))
    return (content[:start] + junk + content[start + len(junk) :])[: len(content)]


def alter_a_value(content, chance):
    """Most of a small database is free space, so this aims at the bytes that are in use."""
    at = chance.choice([at for at, byte in enumerate(content) if byte] or [0])
    return content[:at] + bytes([content[at] ^ 1 << chance.randrange(8)]) + content[at + 1 :]


DAMAGES = [overwrite, alter_a_value, lambda content, chance: content[: chance.randrange(len(content))]]


class Trial:
    def __init__(self, home, root, pipe, chance):
        self.home, self.root, self.pipe, self.chance = home, root, pipe, chance
        self.waiter = ThreadPoolExecutor(1)
        self.counts = Counter()
        self.edits = 0
        self.reasons = {}  # By folder: the reasons that its mark may have.

    def reply(self):
        """The next reply's text, or None for an error. A hang fails the test."""
        message = self.waiter.submit(self.pipe.receive).result(GIVE_UP)
        self.last_error = str(message)
        failed = "error" in message or message["result"].get("isError")
        return None if failed else message["result"]["content"][0]["text"]

    def ask(self, tool, **arguments):
        self.pipe.send("tools/call", name=tool, arguments=arguments)
        return self.reply()

    def stored(self):
        """What the user has stored, or the error that refuses it."""
        with View(self.home, self.root) as view:
            replies = [view.reply(request) for request in ("marks", "removals", "closed_batches")]
        if errors := [reply["error"] for reply in replies if "error" in reply]:
            return errors[0]
        marks, *journals = (reply["result"] for reply in replies)
        return {Path(mark["path"]).name: mark["reason"] for mark in marks["marks"]}, journals

    def begin(self):
        """Makes a mark, a removal and a closed tab, and notes the right answers."""
        self.pipe.call("annotate", path=FOLDERS[0], verdict="keep", reason="First.")
        self.pipe.call("annotate", path="spare.bin", verdict="safe", reason="Spare.")
        with View(self.home, self.root) as view:
            plan = view.ask("reclaimable")["plan"]
            view.ask("reclaim", plan=plan, paths=[str(self.root / "spare.bin")], method="trash")
        with linked(self.home, FakeBrowser(*(f"https://example.com/{number}" for number in range(3)))):
            listing = eventually(lambda: "/2" in (text := self.pipe.call("tabs_list")) and text)
            self.pipe.call(
                "tabs_close", tabIds=[int(re.search(r"(?m)^\s*(\d+) .*/2", listing)[1])], force=True
            )
        marks, self.journals = self.stored()
        assert [len(*journal.values()) for journal in self.journals] == [1, 1]
        self.reasons = {folder: {reason} for folder, reason in marks.items()}
        self.largest = self.files_in(self.pipe.call("top", kind="files"))
        self.map = self.pipe.call("repo_map")

    @staticmethod
    def files_in(text):
        return re.findall(r"([\d.]+ MiB).*(album\d/song\.bin)", text)

    def start_a_call(self):
        """Sends a call, and returns what checks its reply."""
        self.edits += 1
        match self.chance.choice(["annotate", "annotate", "repo_map", "rescan"]):
            case "annotate":
                folder, reason = self.chance.choice(FOLDERS), f"Reason {self.edits}."
                self.pipe.send(
                    "tools/call",
                    name="annotate",
                    arguments={"path": folder, "verdict": "keep", "reason": reason},
                )
                self.reasons.setdefault(folder, {None}).add(reason)
                return lambda text: self.reasons.update({folder: {reason}})
            case "repo_map":  # A new comment needs a parser, and changes nothing in the map.
                write_files(self.root, {"part0.py": f"def step_0(): step_1()  # {self.edits}"})
                self.pipe.send("tools/call", name="repo_map")
                return self.check_map
            case "rescan":
                self.pipe.send("tools/call", name="rescan")
                return lambda text: None

    def check_map(self, text):
        assert text == self.map or text.startswith("PARTIAL")

    def strike_during_a_call(self, fault):
        on_success = self.start_a_call()
        time.sleep(self.chance.choice([0, 0.002, 0.01, 0.05, 0.2]))
        daemon = lock_owner(self.home)
        if fault == "kill":
            end_daemon(self.home, signal.SIGKILL)
        elif fault == "terminate":
            end_daemon(self.home)
        elif fault == "suspend":
            os.kill(daemon, signal.SIGSTOP)
            time.sleep(self.chance.uniform(0, 0.5))
            os.kill(daemon, signal.SIGCONT)
        elif fault == "suspend and stop":
            os.kill(daemon, signal.SIGSTOP)
            assert elbowroom("stop").returncode == 0
        if (text := self.reply()) is not None:
            on_success(text)
        self.counts["calls that failed"] += text is None

    def strike_a_parser(self, how):
        daemon, parsers = lock_owner(self.home), []
        self.edits += 1
        write_files(self.root, {"part0.py": f"def step_0(): step_1()  # {self.edits}"})
        self.pipe.send("tools/call", name="repo_map")
        reply = self.waiter.submit(self.pipe.receive)
        while not (parsers or reply.done()):
            parsers = [each for index in children_of(daemon) for each in (index, *children_of(index))]
        for parser in self.chance.sample(parsers, min(len(parsers), 1)):
            with suppress(ProcessLookupError):
                os.kill(parser, how)
        self.check_map(reply.result(GIVE_UP)["result"]["content"][0]["text"])

    def damage_a_file(self):
        if self.chance.random() < 0.7:
            end_daemon(self.home, self.chance.choice([signal.SIGTERM, signal.SIGKILL]))
        files = sorted(path for path in self.home.state.rglob("*") if path.is_file() and path.stat().st_size)
        kinds = {path.name if path.parent == self.home.state else "snapshot": path for path in files}
        for spared in ("daemon.lock", "reserve"):
            kinds.pop(spared, None)
        path = kinds[self.chance.choice(sorted(kinds))]
        print("Damaging", path.name)
        backup = path.read_bytes()
        path.write_bytes(self.chance.choice(DAMAGES)(backup, self.chance))
        self.ask("top")
        if isinstance(refusal := self.stored(), str):
            assert "damaged" in refusal or "format version" in refusal, (path, refusal)
            self.counts["damages that needed the advice"] += 1
            end_daemon(self.home)
            if path.suffix == ".sqlite":
                path.write_bytes(backup)
            else:
                path.unlink()

    def check_everything(self):
        # The first call after a kill may have been sent before the relay noticed.
        largest = self.ask("top", kind="files") or self.ask("top", kind="files")
        assert self.files_in(largest or "") == self.largest, self.last_error
        assert self.ask("repo_map") == self.map, self.last_error
        stored = self.stored()
        assert not isinstance(stored, str), stored
        marks, journals = stored
        assert journals == self.journals
        assert all(marks.get(folder) in self.reasons.get(folder, {None}) for folder in FOLDERS), marks
        self.reasons = {folder: {reason} for folder, reason in marks.items()}


def test_random_faults_cause_no_hang_no_lost_write_and_no_wrong_answer(home):
    songs = {f"{folder}/song.bin": (number + 2) * MIB for number, folder in enumerate(FOLDERS)}
    root = plant(Path.home() / "music", songs | {"spare.bin": MIB})
    write_files(
        root, {f"part{number}.py": f"def step_{number}(): step_{(number + 1) % 20}()" for number in range(20)}
    )
    chance = random.Random(SEED)
    weights = {
        "kill": 25,
        "terminate": 8,
        "suspend": 20,
        "suspend and stop": 2,
        "kill parser": 8,
        "suspend parser": 2,
        "damage": 35,
    }
    with Pipe(root, cwd=root) as pipe:
        trial = Trial(home, root, pipe, chance)
        trial.begin()
        assert len(trial.largest) == len(FOLDERS)
        for fault in chance.choices(list(weights), list(weights.values()), k=FAULTS):
            trial.counts[fault] += 1
            if fault == "damage":
                trial.damage_a_file()
            elif fault.endswith("parser"):
                trial.strike_a_parser(signal.SIGKILL if fault == "kill parser" else signal.SIGSTOP)
            else:
                trial.strike_during_a_call(fault)
            trial.check_everything()
    print(dict(trial.counts))
