"""Reads sizes and durations as people type them, and writes them briefly."""

import re
import time
import unicodedata
from typing import NewType

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import quoted

Size = NewType("Size", int)
"""A size is in bytes."""

Duration = NewType("Duration", int)
"""A duration is in seconds."""

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MONTH = 30 * DAY
YEAR = 365 * DAY

_QUANTITY = re.compile(r"(\d{1,20}(?:[.,]\d{1,20})*|\.\d{1,20})\s*([a-z]*)")

# As in du and ls: a bare letter is a power of 1024, and "MB" a power of 1000.
_SIZE_UNITS = dict.fromkeys(("", "b", "byte", "bytes"), 1) | {
    spelling: base**power
    for power, prefix in enumerate(("kilo", "mega", "giga", "tera", "peta"), start=1)
    for spelling, base in (
        (prefix[0], 1024),
        (prefix[0] + "i", 1024),
        (prefix[0] + "ib", 1024),
        (prefix[0] + "b", 1000),
        (prefix + "byte", 1000),
        (prefix + "bytes", 1000),
    )
}
_DURATION_UNITS = {
    spelling: seconds
    for spellings, seconds in (
        ("s sec secs second seconds", 1),
        ("min mins minute minutes", MINUTE),
        ("h hr hrs hour hours", HOUR),
        ("d day days", DAY),
        ("w wk wks week weeks", 7 * DAY),
        ("mo mos month months", MONTH),
        ("y yr yrs year years", YEAR),
    )
    for spelling in spellings.split()
}


def parse_size(text: str) -> Size:
    number, unit = _split(text)
    if number is None or unit not in _SIZE_UNITS:
        raise Refusal(f"{quoted(text)} is not a size. Write it like 500MB, 1.5 GB or 2GiB.")
    return Size(round(number * _SIZE_UNITS[unit]))


def parse_duration(text: str) -> Duration:
    number, unit = _split(text.lower().removesuffix(" ago"))
    if number == 0:
        return Duration(0)
    if number is not None and unit == "m":
        raise Refusal(f"{quoted(text)} could be minutes or months. Write {number:g}min or {number:g}mo.")
    if number is None or unit not in _DURATION_UNITS:
        raise Refusal(f"{quoted(text)} is not a duration. Write it like 90d, 6mo or 1 year.")
    return Duration(round(number * _DURATION_UNITS[unit]))


def format_size(size: int) -> str:
    """Writes a size to three significant figures, in binary units."""
    size = int(size)  # Arithmetic on numpy's scalars is several times slower.
    if abs(size) < 1024:
        return f"{size} B"
    power = min((abs(size).bit_length() - 1) // 10, 6)
    value = size / 1024**power
    decimals = 2 if abs(value) < 9.995 else 1 if abs(value) < 99.95 else 0
    return f"{value:.{decimals}f} {'KMGTPE'[power - 1]}iB"


def format_age(seconds: float) -> str:
    """Writes an age, rounded down, so that nothing reads as older than it is."""
    for floor, length, unit in (
        (2 * YEAR, YEAR, "y"),
        (2 * MONTH, MONTH, "mo"),
        (DAY, DAY, "d"),
        (HOUR, HOUR, "h"),
        (MINUTE, MINUTE, "min"),
    ):
        if seconds >= floor:
            return f"{int(seconds // length)}{unit}"
    return f"{max(0, int(seconds))}s"


def format_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def _split(text: str) -> tuple[float | None, str]:
    match = _QUANTITY.fullmatch(unicodedata.normalize("NFKC", text).strip().lower())
    if match is None:
        return None, ""
    digits, unit = match.groups()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        whole, decimal = digits.replace(",", ""), digits.replace(",", ".")
        raise Refusal(f"The comma in {quoted(text)} is ambiguous. Write {whole} or {decimal}.")
    if re.fullmatch(r"\d+(,\d{3})+(\.\d+)?", digits) and not digits.startswith("0"):
        return float(digits.replace(",", "")), unit
    if digits.count(",") + digits.count(".") > 1:
        return None, ""
    return float(digits.replace(",", ".")), unit
