"""The part of a sequence between two times."""

from collections.abc import Iterable, Iterator

from irst_ros.errors import InputError
from irst_ros.io.frame import Frame

ROUNDING = 1e-5


def excerpt(frames: Iterable[Frame], start: float, end: float) -> Iterator[Frame]:
    """From `start` up to `end`, in seconds from the first frame. The frames are unchanged."""
    first, seconds, is_empty = None, 0.0, True
    for frame in frames:
        # Use a bag's recording time, as players do. Its timestamps may be missing or may jump.
        time = frame.stamp if frame.recorded is None else frame.recorded / 1e9
        first = time if first is None else first
        if (seconds := time - first + ROUNDING) >= end:
            break
        if seconds >= start:
            is_empty = False
            yield frame
    if is_empty and seconds >= end:
        raise InputError(f"no frame lies between {start:g} s and {end:g} s")
    if is_empty:
        raise InputError(f"no frame lies after {start:g} s: the last is at {seconds:.2f} s")
