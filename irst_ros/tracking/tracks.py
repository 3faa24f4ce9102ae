"""The tracker's output. Positions are source pixels, with pixel centres on whole numbers."""

import enum
from dataclasses import dataclass

from irst_ros.arrays import Array
from irst_ros.locating.results import Bearing, Position
from irst_ros.tracking.measurements import TARGET


class TrackState(enum.IntEnum):
    TENTATIVE = 0
    CONFIRMED = 1
    COASTING = 2
    LOST = 3
    """Reported once, in the frame where the track ends."""


@dataclass(frozen=True)
class Detection:
    x: float
    y: float
    width: float
    height: float
    score: float
    track_id: int = 0
    kind: str = TARGET
    """Its class."""
    position: Position | None = None


@dataclass(frozen=True)
class Track:
    id: int
    state: TrackState
    locked: bool
    age: float
    """Seconds."""
    x: float
    y: float
    velocity: tuple[float, float]
    """Pixels per second relative to the background, so without the camera's own motion."""
    covariance: Array
    """4×4, of x, y and the velocity."""
    width: float
    height: float
    score: float
    signal_to_clutter: float
    roi: tuple[float, float, float]
    """The x, y and side of the square in which the target was searched for."""
    bearing: Bearing | None = None
    kind: str = TARGET
    position: Position | None = None
    intensity: float | None = None
    """The value of its hottest pixel, or a cold target's coldest. None if it was not measured."""
    temperature: float | None = None
    """That value in °C."""
