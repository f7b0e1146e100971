"""What masking hides, what it leaves and what it costs: `python -m tests.benchmarks.masking`.

`--articles` is a checkout of scrapinghub/article-extraction-benchmark, whose pages supply real addresses.
"""

import argparse
import html
import random
import re
import time
from pathlib import Path

from elbowroom.services.tabs.privacy.masking import mask_address, mask_text
from elbowroom.services.toolkit.gate import mask_credentials
from tests.benchmarks.measure import milliseconds, print_table
from tests.benchmarks.notes import articles
from tests.support.credentials import HEX, PLAIN, made_up_credentials

REPOSITORY = Path(__file__).parents[2]
ALPHABETS = {"Hexadecimal": HEX, "Small letters": PLAIN[:26], "Base 62": PLAIN, "Base 64": PLAIN + "-_"}
LENGTHS = (8, 12, 16, 24, 32)
SAMPLES = 1000
REPLY_CHARACTERS = 16_000
# Each repeats the start of something to mask, without ever completing it.
AWKWARD = ("eyJ", "sk-a-", "-----BEGIN PRIVATE KEY----- ", "://a:", "a.b/?a=", "a-1/", "%25")


def processor_seconds(action, *arguments):
    started = time.process_time()
    action(*arguments)
    return time.process_time() - started


def random_id_rows():
    chance = random.Random(0)
    for name, alphabet in ALPHABETS.items():
        row = [name]
        for length in LENGTHS:
            urls = [f"https://a.test/{''.join(chance.choices(alphabet, k=length))}" for _ in range(SAMPLES)]
            row.append(f"{sum(mask_address(url) == url for url in urls) / SAMPLES:.1%}")
        yield row


def gate_rows(size):
    credentials = [one for seed in range(SAMPLES // 10) for one in made_up_credentials(seed)]
    missed = sum(one[-12:] in mask_credentials(f"key = {one}\n") for one in credentials)
    yield ["Made-up credentials that pass", f"{missed} of {len(credentials):,}"]
    source = "".join(path.read_text() for path in sorted((REPOSITORY / "services").rglob("*.py")))
    lines = source.splitlines()
    changed = sum(one != other for one, other in zip(lines, map(mask_credentials, lines), strict=True))
    yield ["Lines of this project's source that change", f"{changed} of {len(lines):,}"]
    reply = source[:REPLY_CHARACTERS]
    yield ["A reply of 16,000 characters", milliseconds(processor_seconds(mask_credentials, reply))]
    for name, mask in (("The gate", mask_credentials), ("A page's addresses", mask_text)):
        small, large = (
            max(processor_seconds(mask, piece * (length // len(piece))) for piece in AWKWARD)
            for length in (size, 4 * size)
        )
        yield [f"{name}: worst time for four times the text", f"{large / small:.1f} times"]


def real_address_rows(folder):
    pages = (page.decode(errors="replace") for _, page, _ in articles(folder))
    urls = {html.unescape(url) for page in pages for url in re.findall(r'<a [^>]*href="(http[^"]+)"', page)}
    for reader in ("agent", "user"):
        whole = sum(mask_address(url, reader) == url for url in urls)
        yield [reader, f"{whole / len(urls):.1%} of {len(urls):,}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=Path)
    parser.add_argument("--size", type=int, default=50_000, help="characters of awkward text")
    arguments = parser.parse_args()
    print_table("The gate", ["", ""], list(gate_rows(arguments.size)))
    print_table("Random path segments that are shown whole", ["Length", *LENGTHS], list(random_id_rows()))
    if arguments.articles:
        print_table("Real addresses", ["Reader", "Shown whole"], list(real_address_rows(arguments.articles)))


if __name__ == "__main__":
    main()
