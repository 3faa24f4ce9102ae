"""Ties the fixed frame, with x east and y north, to latitude and longitude."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymap3d

from irst_ros.arrays import Array
from irst_ros.errors import InputError

BASELINE, MAX_DISAGREEMENT = 30.0, 0.3
"""Over this many metres, tf and the GPS fixes may differ by this fraction of the distance."""


@dataclass(frozen=True)
class Anchor:
    """A point of the fixed frame, and where it is on the WGS 84 ellipsoid."""

    point: Array
    latitude: float
    longitude: float
    altitude: float = 0.0

    def degrees(self, points: Array) -> Array:
        """Latitudes and longitudes (N, 2) of points (N, 3)."""
        east, north, up = (points - self.point).T
        found = pymap3d.enu2geodetic(east, north, up, self.latitude, self.longitude, self.altitude)
        return np.column_stack(found[:2])

    def metres(self, latitude: Array | float, longitude: Array | float) -> Array:
        """The fixed frame's x and y of these places."""
        here = self.latitude, self.longitude, self.altitude
        east, north, _ = pymap3d.geodetic2enu(latitude, longitude, self.altitude, *here)
        return np.stack([east, north], -1) + self.point[:2]


def is_on_earth(latitude: Array | float, longitude: Array | float) -> Array:
    """Receivers give zeros or NaN until they have a fix."""
    is_zero = np.equal(latitude, 0) & np.equal(longitude, 0)
    return np.asarray((np.abs(latitude) <= 90) & (np.abs(longitude) <= 180) & ~is_zero)


def is_valid(fix: Any) -> bool:
    """Whether a NavSatFix has a position."""
    return fix.status.status >= 0 and bool(is_on_earth(fix.latitude, fix.longitude))


class Anchoring:
    """Keeps the latest anchor, as long as the fixed frame's axes agree with the fixes."""

    def __init__(self) -> None:
        self._latest: Anchor | None = None
        self._checked: Anchor | None = None
        self._problem = ""

    def add(self, fix: Any, receiver: Array) -> None:
        """`receiver` is the GPS receiver's position in tf at the fix's timestamp."""
        altitude = fix.altitude if math.isfinite(fix.altitude) else 0.0
        self._latest = Anchor(receiver, fix.latitude, fix.longitude, altitude)
        before = self._checked = self._checked or self._latest
        by_tf = (receiver - before.point)[:2]
        if (length := math.hypot(*by_tf)) < BASELINE:
            return
        by_fix = before.metres(fix.latitude, fix.longitude) - before.point[:2]
        self._checked, self._problem = self._latest, ""
        if math.dist(by_tf, by_fix) > MAX_DISAGREEMENT * length:
            self._problem = (
                f"the receiver moved {by_fix[0]:.0f} m east and {by_fix[1]:.0f} m north, but tf"
                f" gives x {by_tf[0]:.0f} and y {by_tf[1]:.0f}; camera.fixed_frame needs x east"
                " and y north"
            )

    def anchor(self) -> Anchor | None:
        if self._problem:
            raise InputError(self._problem)
        return self._latest
