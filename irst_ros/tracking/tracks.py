"""What the tracker gives. Positions are source pixels, with pixel centres on whole numbers."""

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
    """Given once, in the frame where the track ends."""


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
    """Pixels per second against the background, so without the camera's own motion."""
    covariance: Array
    """4×4, of x, y and the velocity."""
    width: float
    height: float
    score: float
    signal_to_clutter: float
    roi: tuple[float, float, float]
    """The centre's x and y, and the side, of the square where the target was sought."""
    bearing: Bearing | None = None
    kind: str = TARGET
    position: Position | None = None
    intensity: float | None = None
    """The image's value at its hottest pixel, or a cold target's coldest. None while unseen."""
    temperature: float | None = None
    """That value in °C."""
