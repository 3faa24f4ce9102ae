"""What locating adds to a track."""

from dataclasses import dataclass, field

import numpy as np

from irst_ros.arrays import Array


@dataclass(frozen=True)
class Bearing:
    """A direction without a range. Angles are radians, and rates are relative to the background."""

    direction: Array
    """A unit vector, in the fixed frame if a rotation was given, else in the optical frame."""
    azimuth: float
    """Positive to the left, from the fixed frame's x axis or from the optical axis."""
    elevation: float
    """Positive upwards."""
    covariance: Array
    """2×2, of azimuth and elevation."""
    azimuth_rate: float
    elevation_rate: float
    direction_covariance: Array = field(default_factory=lambda: np.zeros((3, 3)))
    """The direction's 3×3 covariance, in a frame with z up. It is also valid straight down."""


@dataclass(frozen=True)
class Position:
    """A place on the ground."""

    point: Array
    """x, y and z in the fixed frame, in metres."""
    covariance: Array
    """3×3."""
    degrees: tuple[float, float] | None = None
    """The latitude and the longitude."""
