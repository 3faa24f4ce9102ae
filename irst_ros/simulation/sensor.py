"""What a thermal camera adds to the scene."""

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.simulation.overlay import BurntIn
from irst_ros.simulation.randomness import RandomPath, log_uniform
from irst_ros.simulation.sprites import Sprite
from irst_ros.simulation.textures import NOISE_SIDE, noise_window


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
        self._gain = RandomPath(rng, (log_uniform(rng, 1e-4, 5e-3), 0.15))
        self._softness = rng.uniform(0.5, 1.0) if rng.random() < 0.15 else 0.0
        self._sharpening = rng.uniform(0.3, 2) if rng.random() < 0.3 else 0.0
        self._halo = (0.9, 1.5)[self._seed % 2]
        # Readout electronics ring along a row, leaving dark tails beside a hot point.
        self._ringing = rng.uniform(0.2, 0.9) if rng.random() < 0.35 else 0.0
        self._ringing_width = int(rng.choice([5, 9, 13]))
        self._video = video
        self._quality = int(rng.integers(45, 95)) if video and rng.random() < 0.3 else 0
        # A video codec keeps one frame's noise for many, and then replaces it.
        self._noise_lasts = rng.uniform(2, 30) if video and rng.random() < 0.15 else 0.0
        self.burnt_in: BurntIn | None = None
        self.dust: list[tuple[Sprite, Array, float]] = []
        """Specks on the sensor: a shape, a pixel and a peak."""

    @classmethod
    def plain(cls, rng: np.random.Generator, noise: float, defects: float) -> "Sensor":
        """A raw sensor, with no filters and no codec."""
        sensor = cls(rng, noise, defects, video=False)
        sensor._softness = sensor._sharpening = sensor._ringing = 0.0
        return sensor

    def read_out(self, radiance: Array, time: float, origin: Array) -> Array:
        """The frame at `time`, for the window of the sensor whose first pixel is `origin`."""
        rng = np.random.default_rng([self._seed, self._noise_number(time) % 2**32])
        fixed = self._pattern_origin + origin
        pattern = noise_window(fixed, radiance.shape)
        image: Array = radiance + self._pattern * pattern
        image += self.noise * noise_window(rng.integers(0, NOISE_SIDE, 2), radiance.shape)
        image += self._columns * noise_window((fixed[0], 0), (1, radiance.shape[1]))
        image += self._rows * rng.standard_normal((radiance.shape[0], 1), np.float32)
        for speck, pixel, peak in self.dust:
            speck.draw(image, pixel - origin, peak, np.zeros(2))
        spikes = np.zeros_like(image)
        if self._defect_limit < 1:
            bad = noise_window(fixed, radiance.shape, even=True) > self._defect_limit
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
        if self.burnt_in is not None:
            self.burnt_in.draw(image, time, origin)
        return self._encode(image) if self._video else image

    def _noise_number(self, time: float) -> int:
        if self._noise_lasts:
            return int((time + self._seed % 30) // self._noise_lasts)
        return int(time // 1) + 2**24 * round(64 * (time % 1))

    def _encode(self, image: Array) -> Array:
        image = np.rint(image.clip(0, 255)).astype(np.uint8)
        if not self._quality:
            return image
        _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self._quality])
        return np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
