"""A target's direction from the camera, with its uncertainty and its rate."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from irst_ros.arrays import Array
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.headers import OPTICAL_TO_BODY
from irst_ros.locating.poses import Pose
from irst_ros.locating.results import Bearing

STEPS = np.array([[0, 0], [0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]])


class Target(Protocol):
    """The part of a track that a bearing needs."""

    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...
    @property
    def velocity(self) -> tuple[float, float]: ...
    @property
    def covariance(self) -> Array: ...


def bearings(targets: Sequence[Target], camera: CameraModel, pose: Pose | None) -> list[Bearing]:
    """The bearings, in the fixed frame if there is a pose, and otherwise in the optical frame."""
    if not targets:
        return []
    centres = np.array([(target.x, target.y) for target in targets])
    rays = camera.rays((centres[:, None] + STEPS).reshape(-1, 2)).reshape(-1, len(STEPS), 3)
    upright = rays @ np.transpose(OPTICAL_TO_BODY if pose is None else pose.rotation)
    directions = (rays if pose is None else upright)[:, 0]
    return [
        _bearing(target, direction, around, 0 if pose is None else pose.variance)
        for target, direction, around in zip(targets, directions, upright, strict=True)
    ]


def _bearing(target: Target, direction: Array, rays: Array, pose_variance: float) -> Bearing:
    """It works with vectors, because differences of angles jump at ±π and at the poles."""
    x, y, z = rays[0].tolist()
    level = math.hypot(x, y)
    azimuth, elevation = math.atan2(y, x), math.atan2(z, level)
    cos, sin = math.cos(azimuth), math.sin(azimuth)
    left_and_up = np.array([[-sin, cos, 0], [-z * cos, -z * sin, level]])
    jacobian = left_and_up @ (rays[1::2] - rays[2::2]).T
    spread = jacobian @ target.covariance[:2, :2] @ jacobian.T + pose_variance * np.eye(2)
    # Near a pole, the azimuth's deviation is limited to that of a uniform distribution.
    to_angles = np.diag([1 / max(level, math.sqrt(3 * spread[0, 0]) / math.pi, 1e-12), 1])
    rates = (to_angles @ jacobian @ target.velocity).tolist()
    of_angles, of_direction = to_angles @ spread @ to_angles, left_and_up.T @ spread @ left_and_up
    return Bearing(direction, azimuth, elevation, of_angles, rates[0], rates[1], of_direction)
