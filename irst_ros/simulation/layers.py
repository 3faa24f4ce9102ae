"""Foreground layers, which move relative to the background by parallax or in the wind."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.geometry import translation, warp
from irst_ros.simulation.props import SIDE, VARIANTS, prop
from irst_ros.simulation.randomness import RandomPath, log_uniform, rotation

Path = Callable[[float], Array]


@dataclass
class Layer:
    picture: Array
    alpha: Array
    view: Callable[[float], Array]
    """At each time, the homography from frame 0's ground to the layer's pixels."""
    gain: float = 1.0
    offset: float = 0.0
    opacity: float = 1.0
    is_solid: bool = True
    """False for a cloud. A target in front of a cloud still counts as being in the sky."""

    def cover(self, time: float, to_ground: Array, shape: tuple[int, ...]) -> Array:
        return self.opacity * warp(self.alpha, self.view(time) @ to_ground, shape)

    def draw(self, image: Array, time: float, to_ground: Array) -> None:
        to_layer = self.view(time) @ to_ground
        picture = warp(self.picture, to_layer, image.shape, borderMode=cv2.BORDER_REFLECT)
        change = self.gain * picture + self.offset - image
        image += self.opacity * warp(self.alpha, to_layer, image.shape) * change


def prop_layers(
    rng: np.random.Generator, kind: str, at: Array, background: float, parallax: Path, zoom: float
) -> list[Layer]:
    """A prop around the pixel `at` of frame 0, against a background of that intensity."""
    shade, alpha = prop(kind, int(rng.integers(VARIANTS)))
    outline = np.argwhere((alpha[::4, ::4] > 0.2) & (alpha[::4, ::4] < 0.8))[:, ::-1] * 4
    anchor = outline[rng.integers(len(outline))] if len(outline) else np.full(2, SIDE / 2)
    if kind in ("waves", "buildings"):
        anchor = (anchor + rng.uniform(0, SIDE, 2)) / 2
    linear = np.eye(3)
    linear[:2, :2] = np.diag([rng.choice([-1, 1]), 1]) @ rotation(rng.normal(0, 0.03)) / zoom
    placed = translation(*anchor) @ linear @ translation(*-at)
    contrast = log_uniform(rng, 12, 170) * (-0.5 if rng.random() < 0.12 else 1)

    def layer(travel: Path, opacity: float = 1.0) -> Layer:
        def view(time: float) -> Array:
            return placed @ translation(*-travel(time))

        return Layer(shade, alpha, view, contrast, background, opacity, kind != "clouds")

    if kind == "clouds":
        return [layer(RandomPath(rng, (log_uniform(rng, 0.003, 0.2), 80)))]
    if kind == "waves":  # two crossing wave trains, so that crests come and go
        speed = log_uniform(rng, 0.1, 1.5)
        first, second = (RandomPath(rng, (speed, 30 * speed), (speed / 2, 1)) for _ in range(2))
        return [layer(first), layer(lambda time: second(time) + np.array([37, 9]), 0.5)]
    if kind in ("branches", "foliage") and rng.random() < 0.6:
        reach = log_uniform(rng, 0.3, 5)
        sway = RandomPath(rng, (reach * log_uniform(rng, 0.04, 0.3), reach))
        return [layer(lambda time: parallax(time) + sway(time) * (1, 0.4))]
    return [layer(parallax)]
