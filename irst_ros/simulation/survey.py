"""A drone's search over level ground on which people stand. The world has x east and y north."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from irst_ros.arrays import Array
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.poses import Pose
from irst_ros.settings import GroundSettings
from irst_ros.simulation.textures import fractal

KELVIN_PER_COUNT, COLDEST, SPAN, NOISE = 0.01, 278.15, 9.0, 0.04
TEXTURE_PIXELS, TEXTURE_METRES = 1024, 0.25
BODY_METRES = np.array([0.18, 0.3])
"""The deviations of a figure's outline, across and along."""
BLUR = 0.7


@dataclass
class Survey:
    people: Array
    """Rows of x and y."""
    size: tuple[int, int] = (640, 512)
    field_of_view: float = 45.0
    warmth: float = 18.0
    """A person's temperature above the ground's, in kelvin."""
    seed: int = 0

    def __post_init__(self) -> None:
        self.camera = CameraModel.from_field_of_view(self.field_of_view, *self.size)
        self._rng = np.random.default_rng(self.seed)
        ground = fractal(self._rng, TEXTURE_PIXELS, 0.5)
        self._ground = COLDEST + SPAN * (ground - ground.min()) / np.ptp(ground)

    def render(self, pose: Pose) -> Array:
        """A radiometric mono16 frame. The horizon must be out of view."""
        assert pose.position is not None
        from_ground = self.camera.matrix @ pose.rotation.T @ np.c_[np.eye(3, 2), -pose.position]
        from_texture = from_ground @ np.diag([TEXTURE_METRES, TEXTURE_METRES, 1])
        kelvin = cv2.warpPerspective(
            self._ground, from_texture, self.size, borderMode=cv2.BORDER_REFLECT
        )
        for x, y, depth in np.c_[self.people, np.ones(len(self.people))] @ from_ground.T:
            if depth > 0:
                self._draw(kelvin, x / depth, y / depth, self.camera.matrix[0, 0] / depth)
        kelvin += NOISE * self._rng.standard_normal(kelvin.shape, np.float32)
        return np.rint(kelvin / KELVIN_PER_COUNT).astype(np.uint16)

    def _draw(self, kelvin: Array, x: float, y: float, pixels_per_metre: float) -> None:
        across, along = np.hypot(BODY_METRES * pixels_per_metre, BLUR)
        columns = np.flatnonzero(abs(np.arange(self.size[0]) - x) < 4 * across)
        rows = np.flatnonzero(abs(np.arange(self.size[1]) - y) < 4 * along)[:, None]
        squared = ((columns - x) / across) ** 2 + ((rows - y) / along) ** 2
        kelvin[rows, columns] += self.warmth * np.exp(-squared / 2)


def looking(position: Array, heading: float, depression: float) -> Pose:
    """The optical frame's pose. Degrees: clockwise from north, and below the horizon."""
    turn, tilt = math.radians(heading), math.radians(depression)
    ahead, right = (math.sin(turn), math.cos(turn), 0), (math.cos(turn), -math.sin(turn), 0)
    forward = math.cos(tilt) * np.array(ahead) - (0, 0, math.sin(tilt))
    return Pose(np.c_[right, np.cross(forward, right), forward], np.array(position, float))


def lawn_mower(
    lanes: int,
    length: float,
    spacing: float,
    step: float,
    depression: float = 90,
    height: float = 60,
) -> Iterator[Pose]:
    """A search pattern of north-south lanes, each further east, at `step` metres per frame.

    The drone and its camera turn on a half circle between the lanes.
    """
    for lane in range(lanes):
        way = -1 if lane % 2 else 1
        for along in np.arange(0, length, step)[::way]:
            yield looking(np.array([lane * spacing, along, height]), 90 - 90 * way, depression)
        turns = np.arange(0, math.pi, min(2 * step / spacing, 0.08)) if lane < lanes - 1 else ()
        for angle in turns:
            x = (lane + (1 - math.cos(angle)) / 2) * spacing
            y = length * (way > 0) + way * math.sin(angle) * spacing / 2
            yield looking(
                np.array([x, y, height]), 90 - way * (90 - math.degrees(angle)), depression
            )


def disturbed(pose: Pose, errors: GroundSettings, rng: np.random.Generator) -> Pose:
    """The pose with random errors, of the deviations in the settings."""
    assert pose.position is not None
    turn = Rotation.from_rotvec(rng.normal(0, math.radians(errors.attitude_deviation), 3))
    shift = rng.normal(0, [*[errors.position_deviation] * 2, errors.height_deviation])
    return Pose(turn.as_matrix() @ pose.rotation, pose.position + shift)


def scattered(
    rng: np.random.Generator, low: tuple[float, float], high: tuple[float, float], apart: float
) -> Array:
    """Ten random positions between two corners, at least `apart` from each other."""
    people: list[Array] = []
    while len(people) < 10:
        place = rng.uniform(low, high)
        people += [place] * all(np.linalg.norm(place - other) > apart for other in people)
    return np.array(people)
