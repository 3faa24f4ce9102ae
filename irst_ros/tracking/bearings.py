"""Each track's direction from the camera, with its uncertainty and its rate."""

import math
from dataclasses import replace

import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.camera import OPTICAL_TO_BODY, CameraModel
from irst_ros.tracking.tracks import Bearing, Track

STEPS = np.array([[0, 0], [0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]])


def with_bearings(tracks: list[Track], camera: CameraModel, rotation: Array | None) -> list[Track]:
    if not tracks:
        return tracks
    centres = np.array([(track.x, track.y) for track in tracks])
    rays = camera.rays((centres[:, None] + STEPS).reshape(-1, 2)).reshape(-1, len(STEPS), 3)
    upright = rays @ np.transpose(OPTICAL_TO_BODY if rotation is None else rotation)
    directions = (rays if rotation is None else upright)[:, 0]
    return [
        replace(track, bearing=_bearing(track, direction, around))
        for track, direction, around in zip(tracks, directions, upright, strict=True)
    ]


def _bearing(track: Track, direction: Array, rays: Array) -> Bearing:
    """From vectors and not from differences of angles, so that ±π and the poles are no seam."""
    x, y, z = rays[0].tolist()
    level = math.hypot(x, y)
    azimuth, elevation = math.atan2(y, x), math.atan2(z, level)
    cos, sin = math.cos(azimuth), math.sin(azimuth)
    left_and_up = np.array([[-sin, cos, 0], [-z * cos, -z * sin, level]])
    jacobian = left_and_up @ (rays[1::2] - rays[2::2]).T
    # At a pole the azimuth is unknown, not infinite: its deviation stops at that of a uniform one.
    sideways = math.sqrt(jacobian[0] @ track.covariance[:2, :2] @ jacobian[0])
    jacobian[0] /= max(level, sideways * math.sqrt(3) / math.pi, 1e-12)
    covariance = jacobian @ track.covariance[:2, :2] @ jacobian.T
    return Bearing(direction, azimuth, elevation, covariance, *(jacobian @ track.velocity).tolist())
