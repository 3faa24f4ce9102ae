"""A camera that moves over a scene with targets in it. Any frame can be rendered at any time.

Time is counted in frames of a 30 Hz camera, and need not be whole.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.geometry import centre_of, transform, transform_boxes, translation, warp
from irst_ros.simulation.layers import Layer, Path
from irst_ros.simulation.scenes import Scene
from irst_ros.simulation.sensor import Sensor
from irst_ros.simulation.silhouettes import Silhouette
from irst_ros.simulation.snow import Snow
from irst_ros.simulation.sprites import Sprite
from irst_ros.simulation.textures import streak

ORIGIN = np.zeros(2, int)


@dataclass
class Body:
    """Something hot or cold that is drawn into the scene."""

    sprite: Sprite | Silhouette
    start: Array
    """Its pixel in frame 0."""
    path: Path
    """Its travel over the ground since frame 0, in that frame's pixels."""
    peak: Callable[[float], float]
    is_target: bool = True
    growth: Callable[[float], float] = lambda time: 1.0
    is_airborne: bool | None = True
    """Whether a single image shows that it is in the air, or None if that is unclear."""


@dataclass
class Flight:
    scene: Scene
    shape: tuple[int, int]
    view: Array
    """The homography from frame 0's pixels to the scene's image."""
    pan: Path
    """The camera's travel since frame 0, in pixels."""
    roll_and_zoom: Path
    """The roll in radians, and the logarithm of the zoom."""
    sensor: Sensor | None
    exposure: float = 0.0
    """The exposure time as a fraction of the frame interval, for motion blur."""
    contrast: float = 1.0
    first_picture: int = 0
    pictures_per_frame: int = 1
    bodies: list[Body] = field(default_factory=list)
    layers: list[Layer] = field(default_factory=list)
    snow: Snow | None = None
    _poses: dict[float, tuple[Array, Array]] = field(default_factory=dict)

    def to_ground(self, time: float) -> Array:
        """The homography from a frame's pixels to those of frame 0, for static things."""
        return self._pose(time)[1]

    def render(self, time: float, origin: Array = ORIGIN, margin: int = 0) -> Array:
        """The frame at `time`. `origin` moves the window over an unbounded sensor, and `margin`
        widens it on each side."""
        origin, shape = origin - margin, (self.shape[0] + 2 * margin, self.shape[1] + 2 * margin)
        to_picture, to_ground = self._pose(time)
        picture, window = self.scene.pictures[self.picture_at(time)], translation(*origin)
        image = warp(picture, to_picture @ window, shape, borderMode=cv2.BORDER_REFLECT)
        image = image.astype(np.float32, copy=False) * self.contrast + 110 * (1 - self.contrast)
        for layer in self.layers:
            layer.draw(image, time, to_ground @ window)
        shake = (self.pan(time) - self.pan(time - 1)) * self.exposure
        if np.abs(shake).max() > 0.7:
            image = cv2.filter2D(image, -1, streak(shake))
        from_ground = np.linalg.inv(to_ground)
        for body in self.bodies:
            travel = body.path(time)
            centre = transform(from_ground, (body.start + travel)[None])[0] - origin
            smear = (travel - body.path(time - 1)) * self.exposure - shake
            body.sprite.draw(image, centre, body.peak(time), smear, body.growth(time))
        if self.snow is not None:
            self.snow.draw(image, time)
        return image if self.sensor is None else self.sensor.read_out(image, time, origin)

    def targets(self, time: float) -> Array:
        """Rows of x, y, width and height, drawn targets first, in the image or not."""
        from_ground = np.linalg.inv(self.to_ground(time))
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
        return np.vstack([*drawn, self.in_frame(self.scene.targets[self.picture_at(time)], time)])

    def in_frame(self, boxes: Array, time: float) -> Array:
        """Boxes of the scene's image, as the frame shows them."""
        return transform_boxes(np.linalg.inv(self._pose(time)[0]), boxes)

    def picture_at(self, time: float) -> int:
        index = self.first_picture + round(self.pictures_per_frame * time)
        return min(max(index, 0), len(self.scene.pictures) - 1)

    def _pose(self, time: float) -> tuple[Array, Array]:
        if time not in self._poses:
            if len(self._poses) > 16:
                self._poses.clear()
            roll, zoom = self.roll_and_zoom(time)
            centre = centre_of(self.shape)
            turn = cv2.getRotationMatrix2D(tuple(centre), np.degrees(roll), np.exp(zoom))
            to_picture = self.view @ translation(*self.pan(time)) @ np.vstack([turn, (0, 0, 1)])
            start = self.scene.to_first[self.picture_at(0)] @ self.view
            now = self.scene.to_first[self.picture_at(time)] @ to_picture
            self._poses[time] = to_picture, np.linalg.solve(start, now)
        return self._poses[time]
