"""Reads the order, numbers and timestamps of a folder's images from their file names."""

import itertools
import re
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

NUMBER = re.compile(r"\d+(?:\.\d+)*")
EPOCH_SECONDS = (10**9, 4 * 10**9)
"""The years 2001 to 2096."""


def numbers_in(file: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", file.stem)]


def series_of(files: list[Path]) -> list[list[Path]]:
    """The groups whose names differ only in their numbers, the largest first."""
    groups = defaultdict(list)
    for file in files:
        groups[NUMBER.sub("0", file.stem)].append(file)
    return sorted(groups.values(), key=len, reverse=True)


def stamps_in(files: list[Path]) -> list[Decimal] | None:
    """Each file's time in seconds, if one of the numbers in the names is a timestamp."""
    # Ten digits and nine are a ROS timestamp's seconds and nanoseconds.
    stems = (re.sub(r"(?<!\d)(\d{10})[_-](\d{9})(?!\d)", r"\1.\2", file.stem) for file in files)
    columns = zip(*(reversed(NUMBER.findall(stem)) for stem in stems), strict=False)
    found = (_as_stamps(column) for column in columns)
    return next((s for s in found if s and len(set(s)) == len(files)), None)


def frame_numbers(files: list[Path]) -> list[int] | None:
    """The last whole number in each name, if those rise."""
    # A number after a dot is a counter, as in `cam2.10`, unless the names are timestamps.
    is_timed = stamps_in(files) is not None
    found = (NUMBER.findall(f.stem) if is_timed else re.findall(r"\d+", f.stem) for f in files)
    numbers = [next((int(text) for text in texts[::-1] if text.isdigit()), -1) for texts in found]
    return numbers if all(a < b for a, b in itertools.pairwise([-1, *numbers])) else None


def _as_stamps(texts: tuple[str, ...]) -> list[Decimal] | None:
    if any(text.count(".") > 1 for text in texts):
        return None
    values = [Decimal(text) for text in texts]
    if any("." in text for text in texts):
        whole = {int(value) for value in values}
        is_time = len(whole) > 1 or whole == {0} or min(whole) >= EPOCH_SECONDS[0]
        return values if is_time else None
    for digits in (3, 6, 9):
        seconds = [value.scaleb(-digits) for value in values]
        if EPOCH_SECONDS[0] <= min(seconds) and max(seconds) < EPOCH_SECONDS[1]:
            return seconds
    return None
