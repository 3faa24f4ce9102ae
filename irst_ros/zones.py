"""Zones, and their one-line text format. ROS parameters cannot hold nested structures."""

import re
from typing import NamedTuple

from irst_ros.errors import InputError

PIXELS, ANGLES, GROUND, LATLON = "pixels", "angles", "ground", "latlon"
LIMITS = {PIXELS: (1e6, 1e6), ANGLES: (360, 90), GROUND: (1e8, 1e8), LATLON: (90, 360)}
"""The largest magnitude of each coordinate."""
MAX_ZONES, MAX_CORNERS = 100, 1000
EXAMPLE = "roofs pixels 0,300 640,280 640,512 0,512"

_SPACE = re.compile(rf"\b({'|'.join(LIMITS)})\b", re.IGNORECASE)


class Zone(NamedTuple):
    name: str
    space: str
    """One of `LIMITS`."""
    corners: tuple[tuple[float, float], ...]

    @classmethod
    def parse(cls, text: str) -> "Zone":
        """From `NAME SPACE X,Y X,Y …`. Two corners are those of a rectangle."""
        *before, rest = _SPACE.split(text)
        if not (name := "".join(before[:-1]).strip().rstrip(": ")):
            raise InputError(
                f"'{text[:60]}' is not a zone: write a name, one of {', '.join(LIMITS)}, and the"
                f" corners, as in '{EXAMPLE}'"
            )
        if re.search(r"\d,-?\d", name):
            raise InputError(f"'{name[:60]}' is not a name: write ';' between two zones")
        space = before[-1].lower()
        try:
            return cls(name, space, _polygon(_corners(rest), space))
        except InputError as error:
            raise InputError(f"the zone '{name}' {error}") from None


def _corners(text: str) -> list[tuple[float, float]]:
    tidy = re.sub(r"[():°]", " ", text).replace("−", "-")
    # A comma after a corner separates corners, if a space or a bracket is next to it.
    tidy = re.sub(r"(,\s*[^\s,]+)\s*,\s", r"\1 ", tidy)
    corners = []
    for pair in ",".join(map(str.strip, tidy.split(","))).split():
        try:
            first, second = map(float, pair.split(","))
        except ValueError:
            raise InputError(
                f"has the corner '{pair[:60]}': write two numbers, as in 12.5,40, and a space"
                " between corners"
            ) from None
        corners.append((first, second))
    return corners


def _polygon(corners: list[tuple[float, float]], space: str) -> tuple[tuple[float, float], ...]:
    import shapely  # imported late, because few runs have zones

    if not 2 <= len(corners) <= MAX_CORNERS:
        raise InputError(f"needs 2 to {MAX_CORNERS} corners, and has {len(corners)}")
    across, along = LIMITS[space]
    for x, y in corners:
        if not (abs(x) <= across and abs(y) <= along):
            raise InputError(f"has the corner {x:g},{y:g}; {space} end at ±{across:g},±{along:g}")
    if len(corners) == 2:
        (left, top), (right, bottom) = corners
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    if not shapely.Polygon(corners).is_valid:
        raise InputError("crosses itself or has no area: list its corners in order around it")
    return tuple(corners)
