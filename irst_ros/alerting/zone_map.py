"""Which zones a track is in."""

import logging
import math
from typing import NamedTuple

import numpy as np
import shapely

from irst_ros.arrays import Array
from irst_ros.settings import ZoneSettings
from irst_ros.tracking.tracks import Track
from irst_ros.zones import ANGLES, GROUND, LATLON, PIXELS, Zone

logger = logging.getLogger(__name__)

TURNS = {ANGLES: (360, 0), LATLON: (0, 360)}
"""A zone may extend past ±180°, so each point is also tested at ±360°."""


class Verdict(NamedTuple):
    is_allowed: bool
    zones: tuple[str, ...]
    """The names of the `zones.include` that contain the track."""


class ZoneMap:
    """A zone never suppresses an alert if the bearing or GPS fix that it needs is missing."""

    def __init__(self, settings: ZoneSettings) -> None:
        self._zones = [
            (zone, shapely.Polygon(zone.corners), includes) for zone, includes in settings.parsed()
        ]
        shapely.prepare([polygon for _, polygon, _ in self._zones])
        self._has_includes = bool(settings.include)
        self._warned: set[str] = set()

    def check(self, tracks: list[Track]) -> list[Verdict]:
        if not tracks:
            return []
        spaces = {zone.space for zone, _, _ in self._zones}
        coordinates = {space: _coordinates_of_all(tracks, space) for space in spaces}
        included, excluded = (
            np.full(len(tracks), not self._has_includes),
            np.zeros(len(tracks), bool),
        )
        names: list[list[str]] = [[] for _ in tracks]
        for zone, polygon, includes in self._zones:
            points, unknown = coordinates[zone.space]
            inside = shapely.intersects_xy(polygon, points[..., 0], points[..., 1]).any(0)
            if unknown.any():
                self._warn(zone)
            if includes:
                included |= inside | unknown
                for index in np.flatnonzero(inside):
                    names[index].append(zone.name)
            else:
                excluded |= inside
        return list(map(Verdict, (included & ~excluded).tolist(), map(tuple, names)))

    def _warn(self, zone: Zone) -> None:
        if zone.name not in self._warned:
            self._warned.add(zone.name)
            needs = "a bearing and a GPS fix" if zone.space == LATLON else "a bearing"
            logger.warning("the zone '%s' cannot filter tracks without %s", zone.name, needs)


def _coordinates_of_all(tracks: list[Track], space: str) -> tuple[Array, Array]:
    """Points (turns, N, 2) in that coordinate space, and which of the N are unknown."""
    found = [_coordinates(track, space) for track in tracks]
    points = np.array([[place or (math.nan, math.nan) for place in found]])
    if space in TURNS:
        points = points + np.outer((-1, 0, 1), TURNS[space])[:, None]
    return points, np.array([place is None for place in found])


def _coordinates(track: Track, space: str) -> tuple[float, float] | None:
    if space == PIXELS:
        return track.x, track.y
    if track.bearing is None:
        return None
    if space == ANGLES:
        return math.degrees(track.bearing.azimuth), math.degrees(track.bearing.elevation)
    if track.position is None:  # its ray does not meet the ground, so it is in no zone there
        return math.nan, math.nan
    x, y, _ = track.position.point.tolist()
    return (x, y) if space == GROUND else track.position.degrees
