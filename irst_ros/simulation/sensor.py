"""What a thermal camera adds to the scene."""

import functools

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.simulation.randomness import Wander, log_uniform

NOISE_SIDE = 768


class Sensor:
    """Noise, fixed pattern, defects, sharpening, gain changes and, optionally, an 8-bit codec."""

    def __init__(self, rng: np.random.Generator, noise: float, defects: float, video: bool) -> None:
        self.noise = noise
        self._seed = int(rng.integers(2**62))
        self._pattern_origin = rng.integers(0, NOISE_SIDE, 2)
        self._pattern = noise * log_uniform(rng, 0.1, 1.5)
        self._columns, self._rows = noise * rng.random(2) ** 3 * (1.5, 0.7)
        # Pixels whose pattern value is the most extreme are the defective ones.
        self._defect_limit = 1 - defects
        self._defect_level = noise * log_uniform(rng, 5, 60)
        self._blinks = rng.random() < 0.5
        self._late_defects = rng.random() < 0.75
        self._gain = Wander(rng, (log_uniform(rng, 1e-4, 5e-3), 0.15))
        self._softness = rng.uniform(0.5, 1.0) if rng.random() < 0.15 else 0.0
        self._sharpening = rng.uniform(0.3, 2) if rng.random() < 0.3 else 0.0
        self._halo = (0.9, 1.5)[self._seed % 2]
        # Readout electronics ring along a row, leaving dark tails beside a hot point.
        self._ringing = rng.uniform(0.2, 0.9) if rng.random() < 0.35 else 0.0
        self._ringing_width = int(rng.choice([5, 9, 13]))
        self._video = video
        self._has_captions = video and rng.random() < 0.08
        self._quality = int(rng.integers(50, 95)) if video and rng.random() < 0.2 else 0

    @classmethod
    def plain(cls, rng: np.random.Generator, noise: float, defects: float) -> "Sensor":
        """A raw sensor, with no filters and no codec."""
        sensor = cls(rng, noise, defects, video=False)
        sensor._softness = sensor._sharpening = sensor._ringing = 0.0
        return sensor

    def read_out(self, radiance: Array, time: int, origin: Array) -> Array:
        """The frame at `time`, for the window of the sensor whose first pixel is `origin`."""
        rng = np.random.default_rng([self._seed, time % 2**32])
        normal, uniform = _noise_tiles()
        fixed = self._pattern_origin + origin
        pattern = _window(normal, fixed, radiance.shape)
        image: Array = radiance + self._pattern * pattern
        image += self.noise * _window(normal, rng.integers(0, NOISE_SIDE, 2), radiance.shape)
        image += self._columns * _window(normal, (fixed[0], 0), (1, radiance.shape[1]))
        image += self._rows * rng.standard_normal((radiance.shape[0], 1), np.float32)
        spikes = np.zeros_like(image)
        if self._defect_limit < 1:
            bad = _window(uniform, fixed, radiance.shape) > self._defect_limit
            lit = rng.random(int(bad.sum())) < (0.5 if self._blinks else 1)
            spikes[bad] = self._defect_level * (pattern[bad] + 0.7) * lit
        if not self._late_defects:  # then the filters below spread them
            image += spikes
        if self._softness:
            image = cv2.GaussianBlur(image, (0, 0), self._softness)
        if self._sharpening:
            image += self._sharpening * (image - cv2.GaussianBlur(image, (7, 7), self._halo))
        if self._ringing:
            image += self._ringing * (image - cv2.blur(image, (self._ringing_width, 1)))
        if self._late_defects:
            image += spikes
        gain, offset = self._gain(time).tolist()
        image = (image - 110) * (1 + gain) + 110 + 50 * offset
        if self._has_captions:
            self._caption(image, origin)
        return self._encode(image) if self._video else image

    def _caption(self, image: Array, origin: Array) -> None:
        """Text and a crosshair, burnt in as a gimbal's video has them."""
        rng = np.random.default_rng(self._seed)
        ink = float(rng.choice([20, 240, 240]))
        mask = np.zeros(image.shape, np.uint8)
        text_at, cross_at = (rng.integers(0, image.shape[::-1], (2, 2)) - origin).tolist()
        text = "".join(rng.choice(list("0123456789:.-+ AEIRZ"), 8))
        cv2.putText(mask, text, text_at, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.3, 0.7), 255)
        cv2.drawMarker(mask, cross_at, 255, cv2.MARKER_CROSS, int(rng.integers(12, 60)))
        image += (ink - image) * (mask / np.float32(255))

    def _encode(self, image: Array) -> Array:
        image = np.rint(image.clip(0, 255)).astype(np.uint8)
        if not self._quality:
            return image
        _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self._quality])
        return np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))


@functools.cache
def _noise_tiles() -> tuple[Array, Array]:
    """Slicing stored noise is far cheaper than drawing it for each frame."""
    rng = np.random.default_rng(0)
    shape = (NOISE_SIDE, NOISE_SIDE)
    return rng.standard_normal(shape, np.float32), rng.random(shape, np.float32)


def _window(tile: Array, origin: Array | tuple[int, int], shape: tuple[int, ...]) -> Array:
    left, top = (int(start) % NOISE_SIDE for start in origin)
    window = tile[top : top + shape[0], left : left + shape[1]]
    if window.shape == shape:
        return window
    rows = tile.take(np.arange(top, top + shape[0]), 0, mode="wrap")
    return rows.take(np.arange(left, left + shape[1]), 1, mode="wrap")
