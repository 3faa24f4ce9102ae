"""All that passes between the pixels and the tracker. Places are the cropped picture's pixels."""

from dataclasses import dataclass, field
from typing import NamedTuple

from irst_ros.arrays import Array

TARGET = "target"
RING_POINTS = 8
"""How many places around a measurement give the velocity of the scenery."""


@dataclass(frozen=True)
class Measurement:
    serial: int
    x: float
    y: float
    variance: float
    """Of x and of y."""
    width: float
    height: float
    sign: int
    """1 for hot, and -1 for cold."""
    log_odds: float
    """The detector's, that this is a target or an object of its class."""
    kind: str = TARGET
    signal_to_clutter: float = 0.0
    similarity: dict[int, float] = field(default_factory=dict)
    """The attention tracker's log-odds that this is what an earlier measurement showed, by serial.

    It names measurements and not tracks, so that a recording can be replayed to another tracker.
    """
    background_flow: Array | float = field(default=0.0, compare=False)
    """Velocities (N, 2) of the scenery around it, in pixels a second against the background."""
    looks_airborne: bool = False
    """Whether one frame shows a flying object, so that it need not move to be a target."""

    @property
    def size(self) -> float:
        return max(self.width, self.height)


def position_variance(width: float, height: float) -> float:
    """The variance of a measured x or y. A larger target has a less exact centre."""
    return (0.35 + max(width, height) / 20) ** 2


class Step(NamedTuple):
    """From one frame to the next."""

    seconds: float
    to_current: Array
    """The homography from the previous frame's pixels."""
    error: float
    """Its deviation in pixels, where it is right."""
    uncertainty: float
    """From 0 to 1: how likely it is to say nothing about the camera's true motion."""
    shape: tuple[int, ...]


class Scan(NamedTuple):
    """One frame's input to the tracker. A list of these can be replayed."""

    step: Step
    measurements: list[Measurement]
    layers: Array | float = 0.0
    """Velocities (N, 2) of the scenery all over the frame, as in `Measurement.scenery`."""


class Roi(NamedTuple):
    """Where a track expects its target."""

    track_id: int
    serial: int
    """Of its latest measurement."""
    x: float
    y: float
    variance: float
    width: float
    height: float
    sign: int
    maturity: float
    """From 0 to 1: how long it has been clearly seen."""
    is_confirmed: bool
    is_locked: bool
    is_clear: bool
    """Whether the detector was sure of it in the latest frame."""
    is_missing: bool

    @property
    def size(self) -> float:
        return max(self.width, self.height)
