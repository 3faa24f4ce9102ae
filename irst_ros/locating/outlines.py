"""Where a zone's border lies in the image."""

import numpy as np
import shapely

from irst_ros.arrays import Array
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.headers import OPTICAL_TO_BODY
from irst_ros.locating.poses import Pose
from irst_ros.zones import ANGLES, LATLON, Zone

STEP_DEGREES = 0.5
"""The sampling step, because a straight line in angles is a curve in the image."""
NEAREST = 1e-4
"""The depth at which a line that passes behind the camera is cut."""


def border_in_picture(
    zone: Zone, camera: CameraModel, pose: Pose | None, height: float, shape: tuple[int, ...]
) -> list[Array]:
    """The visible pieces of the border, in pixels. `height` is the ground's z."""
    if (ring := _from_camera(zone, pose, height)) is None:
        return []
    optical = ring @ np.asarray(OPTICAL_TO_BODY if pose is None else pose.rotation)
    edges = _in_front(np.stack([optical[:-1], optical[1:]], 1))
    lines = shapely.multilinestrings(shapely.linestrings(edges[..., :2] / edges[..., 2:]))
    # Clipped before distortion: far outside the image, a distortion model folds back.
    rim = [(x * shape[1] - 0.5, y * shape[0] - 0.5) for x in (0, 0.5, 1) for y in (0, 0.5, 1)]
    rays = camera.rays(np.array(rim))
    low, high = np.percentile(rays[:, :2] / rays[:, 2:], (0, 100), axis=0)
    pieces = shapely.line_merge(shapely.clip_by_rect(lines, *low, *high))
    pieces = shapely.get_parts(shapely.segmentize(pieces, (high - low).max() / 20))
    return [camera.pixels(shapely.get_coordinates(piece)) for piece in pieces]


def _from_camera(zone: Zone, pose: Pose | None, height: float) -> Array | None:
    """Vectors to the points of the closed border, with z up."""
    ring = np.array([*zone.corners, zone.corners[0]])
    if zone.space == ANGLES:
        fine = shapely.segmentize(shapely.linestrings(ring), STEP_DEGREES)
        azimuth, elevation = np.radians(shapely.get_coordinates(fine)).T
        level = np.cos(elevation)
        return np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], 1)
    if pose is None or pose.position is None:
        return None
    if zone.space == LATLON:
        if pose.anchor is None:
            return None
        ring = pose.anchor.metres(*ring.T)
    return np.column_stack([ring, np.full(len(ring), height)]) - pose.position


def _in_front(edges: Array) -> Array:
    """The parts of edges (N, 2, 3) that lie in front of the camera."""
    edges = edges[edges[..., 2].max(1) > NEAREST]
    rows, ends = np.nonzero(edges[..., 2] < NEAREST)
    behind, ahead = edges[rows, ends], edges[rows, 1 - ends]
    fraction = (NEAREST - behind[:, 2:]) / (ahead - behind)[:, 2:]
    edges[rows, ends] = behind + fraction * (ahead - behind)
    return edges
