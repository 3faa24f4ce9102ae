"""Where a bearing meets level ground."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from irst_ros.arrays import Array
from irst_ros.locating.poses import Pose
from irst_ros.locating.results import Bearing, Position
from irst_ros.settings import GroundSettings

ELLIPSE_95 = 5.991
"""The squared Mahalanobis distance that holds 95% of a normal distribution in the plane."""


def positions(
    bearings: Sequence[Bearing], pose: Pose | None, ground: GroundSettings
) -> list[Position | None]:
    """The ground positions. None for a ray that is too shallow, or if there is no ground model."""
    if ground.model == "none" or pose is None or pose.position is None:
        return [None] * len(bearings)
    found = [_on_plane(bearing, pose.position, ground) for bearing in bearings]
    points = [position.point for position in found if position]
    if pose.anchor is None or not points:
        return found
    degrees = iter(pose.anchor.degrees(np.array(points)).tolist())
    return [position and replace(position, degrees=tuple(next(degrees))) for position in found]


def _on_plane(bearing: Bearing, camera: Array, ground: GroundSettings) -> Position | None:
    ray, drop = bearing.direction, float(camera[2]) - ground.height
    if not (drop > 0 and -bearing.elevation >= math.radians(ground.min_depression)):
        return None
    distance, per_metre_up = drop / -ray[2], ray / ray[2]
    by_ray = distance * (np.eye(3) - np.outer(per_metre_up, (0, 0, 1)))
    # An error along the ray has no effect, so the attitude's error can be isotropic.
    spread = bearing.direction_covariance + math.radians(ground.attitude_deviation) ** 2 * np.eye(3)
    covariance = (
        by_ray @ spread @ by_ray.T
        + ground.height_deviation**2 * np.outer(per_metre_up, per_metre_up)
        + ground.position_deviation**2 * np.diag([1, 1, 0])
    )
    x, y, _ = camera + distance * ray
    return Position(np.array([x, y, ground.height]), covariance)
