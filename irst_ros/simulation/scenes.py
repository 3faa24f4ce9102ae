"""What the simulated camera looks at: a still, or real footage with its own targets."""

import functools
from dataclasses import dataclass, field

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.conditioning import clutter_level, high_pass
from irst_ros.imaging.intensity import to_intensity
from irst_ros.simulation.randomness import log_uniform
from irst_ros.simulation.textures import fractal

NO_TARGETS = np.empty((0, 4))
HOT_SPOTS = 12


@dataclass
class Scene:
    pictures: list[Array]
    """Frames on the scale of 8 bits. A still has one."""
    to_first: list[Array] = field(default_factory=lambda: [np.eye(3)])
    """Each image's homography to the first image."""
    targets: list[Array] = field(default_factory=lambda: [NO_TARGETS])
    """Each image's real targets, as rows of x, y, width and height."""
    sky: Array | None = None
    """Where a still shows sky. None for footage, in which it must be guessed."""
    ignored: dict[int, Array] = field(default_factory=dict)
    """By image, the boxes of moving objects that are neither targets nor clutter."""
    objects: dict[str, Array] = field(default_factory=dict)
    """By class, the boxes of a still's labelled objects."""
    false_alarms: Array = field(default_factory=lambda: NO_TARGETS)
    """Boxes that the network in training has wrongly taken for objects."""
    focus: Array = field(default_factory=lambda: NO_TARGETS)
    """If there are any, every training crop shows one of these boxes."""
    clutter: float = field(init=False)

    def __post_init__(self) -> None:
        self.clutter = clutter_level(high_pass(self.pictures[0]))

    @property
    def is_still(self) -> bool:
        return len(self.pictures) == 1

    @property
    def is_raw(self) -> bool:
        """Footage of more than 8 bits, whose targets may lie far above 255."""
        return not self.is_still and self.pictures[0].dtype != np.uint8

    @functools.cached_property
    def hot_spots(self) -> Array:
        """Rows of x and y: the places of the first image that look most like targets."""
        picture = self.pictures[0].astype(np.float32)
        spots = cv2.morphologyEx(picture, cv2.MORPH_TOPHAT, np.ones((11, 11), np.uint8))
        surroundings = cv2.blur(spots, (31, 31))
        standing_out: Array = cv2.blur(spots, (3, 3)) / (surroundings + 1)
        peaks = np.argwhere(standing_out == cv2.dilate(standing_out, np.ones((15, 15), np.uint8)))
        return peaks[np.argsort(-standing_out[tuple(peaks.T)])[:HOT_SPOTS], ::-1]


def on_8_bit_scale(image: Array, like: Array | None = None) -> Array:
    """Scales without clipping. Frames of one clip use the scale of the frame given as `like`."""
    grey = to_intensity(image)
    if image.dtype == np.uint8:
        return grey.astype(np.uint8)
    # Keep the precision of 16-bit images, on the scale that the simulator's contrasts assume.
    low, high = np.percentile(grey if like is None else to_intensity(like), (0.5, 99.5))
    return ((grey - low) * (255 / max(high - low, 1e-6))).astype(np.float32)


def make_scene(rng: np.random.Generator, side: int = 640, sky: float | None = None) -> Scene:
    """A synthetic landscape. `sky` is the fraction at the top that is sky; random by default."""
    sky = float(rng.choice([0.0, 0.0, 0.5, 0.7, 1.2, 1.2])) if sky is None else sky
    rows = np.arange(side)[:, None] / side
    ridge = sky + 0.03 * fractal(rng, side, 1.0)[0] + 0.004 * fractal(rng, side, 0.2)[0]
    is_sky = rows < ridge if sky else np.zeros((side, side), bool)
    picture = np.where(is_sky, _sky(rng, side) + 30 * rows, _ground(rng, side))
    picture = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), rng.uniform(0.4, 0.9))
    return Scene([picture.clip(0, 255)], sky=is_sky)


def as_clouds(rng: np.random.Generator, still: Scene) -> Scene:
    """A blurred still looks like an overcast sky, and has more variety than noise."""
    picture = still.pictures[0]
    small = cv2.resize(picture, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(
        cv2.medianBlur(small, 5).astype(np.float32), (0, 0), rng.uniform(0.6, 2)
    )
    clouds = cv2.resize(small, picture.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return Scene([clouds * np.float32(rng.uniform(0.3, 0.8))], sky=np.ones(picture.shape, bool))


def _sky(rng: np.random.Generator, side: int) -> Array:
    clouds = fractal(rng, side, rng.uniform(0.7, 1.2), rng.uniform(1, 3)) - rng.uniform(-1, 1.5)
    edge = np.tanh(clouds.clip(0) * log_uniform(rng, 0.5, 12))
    billows = rng.random() * np.abs(fractal(rng, side, rng.uniform(0.5, 1), 1.3))
    return 40 + log_uniform(rng, 4, 70) * (edge * (1 - 0.3 * billows) + 0.4 * clouds.clip(0))


def _ground(rng: np.random.Generator, side: int) -> Array:
    ground = 120 + rng.uniform(5, 20) * fractal(rng, side, rng.uniform(0.3, 0.9), 2)
    for _ in range(3):  # woods, fields and rock, each with its own grain
        region = np.tanh((fractal(rng, side, 1.0, 2) - 0.5).clip(0) * 8)
        grain = fractal(rng, side, rng.uniform(-0.3, 0.4), log_uniform(rng, 0.7, 2.5))
        grain += rng.uniform(0, 0.6) * grain.clip(0) ** 2
        ground += region * (rng.normal(0, 25) + log_uniform(rng, 3, 22) * grain)
    for _ in range(rng.integers(0, 8)):  # roads and wires
        start, end = rng.integers(0, side, (2, 2)).tolist()
        cv2.line(ground, start, end, rng.uniform(60, 220), int(rng.integers(1, 4)))
    for centre in rng.uniform(0, side, (rng.integers(0, 6), 2)):  # villages
        for x, y in rng.normal(centre, (40, 15), (rng.integers(1, 30), 2)).tolist():
            size = (log_uniform(rng, 1.5, 25), log_uniform(rng, 1.5, 10))
            corners = cv2.boxPoints(((x, y), size, rng.normal(0, 15))).astype(np.int32)
            cv2.fillConvexPoly(ground, corners, rng.uniform(70, 255))
    return ground
