"""What locating adds to a track."""

from dataclasses import dataclass

from irst_ros.arrays import Array


@dataclass(frozen=True)
class Bearing:
    """A direction, never a range. Angles are radians; rates are against the background."""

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
