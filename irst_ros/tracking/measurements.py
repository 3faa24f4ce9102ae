"""The interface between image processing and the tracker, in pixels of the cropped image."""

from dataclasses import dataclass, field
from typing import NamedTuple

from irst_ros.arrays import Array

TARGET = "target"
RING_POINTS = 8
"""The number of points around a measurement at which the background's flow is sampled."""


@dataclass(frozen=True)
class Measurement:
    serial: int
    x: float
    y: float
    variance: float
    """The variance of x, and also of y."""
    width: float
    height: float
    sign: int
    """1 for hot, and -1 for cold."""
    log_odds: float
    """The detector's log-odds that this is a target, or an object of its class."""
    kind: str = TARGET
    signal_to_clutter: float = 0.0
    similarity: dict[int, float] = field(default_factory=dict)
    """The attention tracker's log-odds of a match with earlier measurements, by their `serial`.

    The keys are not track ids, so that recorded scans can be replayed to another tracker.
    """
    background_flow: Array | float = field(default=0.0, compare=False)
    """The residual optical flow (N, 2) around it after global alignment, in pixels per second."""
    looks_airborne: bool = False
    """Whether it looks like a flying object, which is a target even when it does not move."""

    @property
    def size(self) -> float:
        return max(self.width, self.height)


def position_variance(width: float, height: float) -> float:
    """The variance of a measured x or y. A larger target has a less exact centre."""
    return (0.35 + max(width, height) / 20) ** 2


class Step(NamedTuple):
    """The time and the camera's motion from one frame to the next."""

    seconds: float
    to_current: Array
    """The homography from the previous frame's pixels."""
    error: float
    """The homography's standard deviation in pixels, if it is valid."""
    uncertainty: float
    """The probability that the homography does not describe the camera's motion."""
    shape: tuple[int, ...]


class Scan(NamedTuple):
    """One frame's input to the tracker. A list of these can be replayed."""

    step: Step
    measurements: list[Measurement]
    layers: Array | float = 0.0
    """The residual flow (N, 2) in each region of the frame, as in `Measurement.background_flow`."""


class Roi(NamedTuple):
    """Where a track expects its target."""

    track_id: int
    serial: int
    """The `serial` of the track's latest measurement."""
    x: float
    y: float
    variance: float
    width: float
    height: float
    sign: int
    maturity: float
    """From 0 to 1, rising with the time for which it has been clearly detected."""
    is_confirmed: bool
    is_locked: bool
    is_clear: bool
    """Whether it was clearly detected in the latest frame."""
    is_missing: bool

    @property
    def size(self) -> float:
        return max(self.width, self.height)
