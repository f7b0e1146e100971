"""32 agents making mixed calls as fast as they can, during rescans, with a page and a browser attached.

Usage: python -m tests.benchmarks.load [CALLS]
"""

import itertools
import random
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from tests.benchmarks.measure import (
    megabytes,
    milliseconds,
    print_table,
    resident_bytes_with_children,
    seconds_for,
)
from tests.benchmarks.queries import QUERIES, scanned
from tests.benchmarks.trees import million_files
from tests.support.daemon import Daemon, eventually
from tests.support.fake_browser import FakeBrowser, linked
from tests.support.home import private_home
from tests.support.page import launch_chromium
from tests.support.pipe import Pipe
from tests.support.view import View

AGENTS = 32
STAGES = 5
PROJECT = Path(__file__).parents[2]

CALLS = [
    *QUERIES,
    ("growth", {}),
    ("annotate", {"path": "d0", "verdict": "review", "reason": "Marked under load."}),
    ("tabs_list", {"groupBy": "domain"}),
    ("tabs_list", {"query": "rust guide"}),
    ("repo_map", {"project": str(PROJECT), "seed_anchors": ["Supervisor"]}),
]


@contextmanager
def page_on(home, tree):
    with View(home) as view:
        view.ask("show", path=str(tree))
        url = view.ask("address")["url"]
    with sync_playwright() as playwright, launch_chromium(playwright, Path.home()) as chromium:
        chromium.new_page().goto(url)
        yield


@contextmanager
def repeating(action, pause):
    """Yields the seconds that each run of the action took."""
    done, taken = threading.Event(), []

    def repeat():
        while not done.wait(pause):
            taken.append(seconds_for(action))

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(repeat)
        try:
            yield taken
        finally:
            done.set()
        outcome.result()


def make_calls(agents, count):
    """The replies that were errors."""
    numbers = itertools.count()

    def work(agent):
        errors = []
        while (number := next(numbers)) < count:
            tool, arguments = random.Random(number).choice(CALLS)
            reply = agent.request("tools/call", name=tool, arguments=arguments)
            if "error" in reply or reply["result"].get("isError"):
                errors.append(reply)
        return errors

    with ThreadPoolExecutor(len(agents)) as threads:
        return list(itertools.chain.from_iterable(threads.map(work, agents)))


def main(calls=10_000):
    tree, each_stage = million_files(), int(calls) // STAGES
    with private_home() as home, Daemon(home) as daemon, ExitStack() as stack:
        pinger, rescanner, *agents = (stack.enter_context(Pipe(tree, cwd=PROJECT)) for _ in range(AGENTS + 2))
        stack.enter_context(linked(home, FakeBrowser.with_backlog(874, 298)))
        stack.enter_context(page_on(home, tree))
        scanned(rescanner)
        eventually(lambda: daemon.actor("tabs")["browsers"])
        process, rows, failures = psutil.Process(daemon.process.pid), [], []
        for stage in range(1, STAGES + 1):
            started = time.perf_counter()
            with (
                repeating(lambda: rescanner.call("rescan"), pause=1) as rescans,
                repeating(lambda: pinger.request("ping")["result"], pause=0.02) as pings,
            ):
                errors = make_calls(agents, each_stage)
                rate = each_stage / (time.perf_counter() - started)
            failures += errors
            centiles = statistics.quantiles(pings, n=100)
            latencies = map(milliseconds, (centiles[49], centiles[98]))
            held = map(megabytes, (process.memory_info().rss, resident_bytes_with_children(process.pid)))
            work = [f"{stage * each_stage:,}", len(errors), f"{rate:.0f}", len(rescans)]
            rows.append([*work, *latencies, *held, process.num_fds()])
    header = ["Calls", "Errors", "Calls/s", "Rescans", "Ping, median", "Ping, 99%"]
    header += ["Daemon", "With its index process", "Descriptors"]
    print_table(f"{AGENTS} agents on a million files", header, rows)
    if failures:
        sys.exit(f"The first error: {failures[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
