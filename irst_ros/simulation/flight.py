"""A camera that moves over a scene with targets in it. Any frame can be rendered at any time."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.geometry import centre_of, transform, translation
from irst_ros.simulation.scenes import Scene
from irst_ros.simulation.sensor import Sensor
from irst_ros.simulation.sprites import Sprite

ORIGIN = np.zeros(2, int)
Path = Callable[[float], Array]


@dataclass
class Body:
    """Something hot that is drawn into the scene."""

    sprite: Sprite
    start: Array
    """Its pixel in frame 0."""
    path: Path
    """Its travel over the ground since frame 0, in that frame's pixels."""
    peak: Callable[[float], float]
    is_target: bool = True
    growth: Callable[[float], float] = lambda time: 1.0


@dataclass
class Flight:
    scene: Scene
    shape: tuple[int, int]
    view: Array
    """The homography from frame 0's pixels to the scene's picture."""
    pan: Path
    """The camera's travel since frame 0, in pixels."""
    roll_and_zoom: Path
    """In radians, and as a logarithm."""
    sensor: Sensor | None
    exposure: float = 0.0
    """The share of a frame's interval that blurs it."""
    contrast: float = 1.0
    first_picture: int = 0
    pictures_per_frame: int = 1
    bodies: list[Body] = field(default_factory=list)
    _poses: dict[int, tuple[Array, Array]] = field(default_factory=dict)

    def to_ground(self, time: int) -> Array:
        """The homography from a frame's pixels to those of frame 0, for static things."""
        return self._pose(time)[1]

    def render(self, time: int, origin: Array = ORIGIN) -> Array:
        """The frame at `time`; `origin` moves the window over an endless sensor."""
        to_picture, to_ground = self._pose(time)
        image: Array = cv2.warpPerspective(
            self.scene.pictures[self._picture(time)],
            to_picture @ translation(*origin),
            self.shape[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        ).astype(np.float32)
        image = (image - 110) * self.contrast + 110
        shake = (self.pan(time) - self.pan(time - 1)) * self.exposure
        if np.abs(shake).max() > 0.7:
            image = cv2.filter2D(image, -1, _streak(shake))
        from_ground = np.linalg.inv(to_ground)
        for body in self.bodies:
            travel = body.path(time)
            centre = transform(from_ground, (body.start + travel)[None])[0] - origin
            smear = (travel - body.path(time - 1)) * self.exposure - shake
            body.sprite.draw(image, centre, body.peak(time), smear, body.growth(time))
        return image if self.sensor is None else self.sensor.read_out(image, time, origin)

    def targets(self, time: int) -> Array:
        """Rows of x, y, width and height, drawn targets first, in the picture or not."""
        to_picture, to_ground = self._pose(time)
        from_ground = np.linalg.inv(to_ground)
        drawn = [
            np.concatenate(
                [
                    transform(from_ground, (body.start + body.path(time))[None])[0],
                    body.sprite.extent(body.growth(time)),
                ]
            )
            for body in self.bodies
            if body.is_target
        ]
        real = self.scene.targets[self._picture(time)]
        from_picture = np.linalg.inv(to_picture)
        sizes = real[:, 2:] @ np.abs(from_picture[:2, :2]).T
        return np.vstack([*drawn, np.hstack([transform(from_picture, real[:, :2]), sizes])])

    def _picture(self, time: int) -> int:
        index = self.first_picture + self.pictures_per_frame * time
        return min(max(index, 0), len(self.scene.pictures) - 1)

    def _pose(self, time: int) -> tuple[Array, Array]:
        if time not in self._poses:
            if len(self._poses) > 16:
                self._poses.clear()
            roll, zoom = self.roll_and_zoom(time)
            centre = centre_of(self.shape)
            turn = cv2.getRotationMatrix2D(tuple(centre), np.degrees(roll), np.exp(zoom))
            to_picture = self.view @ translation(*self.pan(time)) @ np.vstack([turn, (0, 0, 1)])
            start = self.scene.to_first[self._picture(0)] @ self.view
            now = self.scene.to_first[self._picture(time)] @ to_picture
            self._poses[time] = to_picture, np.linalg.solve(start, now)
        return self._poses[time]


def _streak(shake: Array) -> Array:
    """The kernel of a straight motion blur."""
    radius = int(np.abs(shake).max() / 2) + 1
    axis = np.arange(-radius, radius + 1)
    points = np.linspace(-0.5, 0.5, 4 * radius)[:, None] * shake
    x, y = (1 - np.abs(axis - points.T[..., None])).clip(0)
    return (y.T @ x / len(points)).astype(np.float32)
