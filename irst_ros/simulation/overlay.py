"""What a camera burns into its video: text, a ticking clock, a reticle and rows of data."""

import functools

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.simulation.randomness import log_uniform

LETTERS = "0123456789" * 3 + "::..,-+'°*%/()    ABCDEFGHILMNORSTUVWXZaeimo"
FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_PLAIN)
SYMBOL = "°"
"""Drawn as random strokes, which stand for icons and for Chinese characters."""


class BurntIn:
    def __init__(self, rng: np.random.Generator, shape: tuple[int, ...], lines: int = 2) -> None:
        self._seed, self._shape = int(rng.integers(2**62)), shape
        self._height = round(log_uniform(rng, 7, 24))
        self._font, self._weight = int(rng.choice(FONTS)), 1 + (self._height > rng.uniform(13, 30))
        self._ink = float(rng.choice([0, 255, 255, 255, 220]))
        self._flips = rng.random() < 0.4
        self._bias = rng.normal(0, 10)
        self._shadow = rng.random() < 0.25
        self._softness = rng.choice([0.1, rng.uniform(0.4, 0.9)])
        self._tick = log_uniform(rng, 2, 40)
        self.data_rows = int(rng.choice([1, 1, 2, 3])) * (rng.random() < 0.4)
        self._data_share = log_uniform(rng, 0.02, 0.4)
        self._lines = [
            (rng.integers((-30, 0), shape[::-1]), rng.random() ** 2, rng.integers(3, 14))
            for _ in range(rng.integers(1, lines + 1))
        ]
        self._reticle = np.zeros(shape, np.uint8)
        for _ in range(rng.integers(1, 4) * (rng.random() < 0.5)):
            corner = rng.integers(0, shape[::-1])
            for direction in rng.permutation([(1, 0), (0, 1), (-1, 0), (0, -1)])[
                : rng.integers(1, 5)
            ]:
                gap, length = rng.choice([0, 0, 5]), round(log_uniform(rng, 4, 90))
                start, end = (corner + direction * k for k in (gap, gap + length))
                cv2.line(self._reticle, start.tolist(), end.tolist(), 255, self._weight)
        self._mask = functools.lru_cache(8)(self._draw_mask)

    def draw(self, image: Array, time: float, origin: Array) -> None:
        shift = np.array([[1.0, 0, -origin[0]], [0, 1, -origin[1]]])
        mask = cv2.warpAffine(self._mask(int(time // self._tick)), shift, image.shape[::-1])
        if self._shadow:
            image *= 1 - np.roll(mask, (1, 1), (0, 1))
        ink: Array | float = self._ink
        if self._flips:  # black on what is bright, so it flickers on medium grey
            ink = 255.0 * (cv2.blur(image, (3, 3)) < np.median(image[::8, ::8]) + self._bias)
        image += (ink - image) * mask
        if self.data_rows and not origin[1]:
            rng = np.random.default_rng([self._seed, round(time) % 2**32])
            bits = rng.random((self.data_rows, image.shape[1] // 2 + 1))
            levels = 255 * (1 - bits / self._data_share).clip(0) ** 0.5
            image[: self.data_rows] = levels.repeat(2, 1)[:, : image.shape[1]]

    def _draw_mask(self, tick: int) -> Array:
        steady = np.random.default_rng(self._seed)
        ticking = np.random.default_rng([self._seed, tick % 2**32])
        mask, height = self._reticle.copy(), self._height
        scale = cv2.getFontScaleFromHeight(self._font, height)
        for (x, y), symbols, count in self._lines:
            for index in range(count):
                rng = ticking if (index + count) % 5 == 1 else steady
                letter = SYMBOL if rng.random() < symbols else LETTERS[rng.integers(len(LETTERS))]
                if letter == SYMBOL:
                    for _ in range(rng.integers(2, 9)):
                        start, end = rng.integers(0, height, (2, 2))
                        if (axis := rng.integers(5)) < 4:
                            end[axis % 2] = start[axis % 2]
                        a, b = (np.array([start, end]) + np.array([x, y - height])).tolist()
                        cv2.line(mask, a, b, 255, self._weight, cv2.LINE_AA)
                else:
                    place = int(x), int(y)
                    cv2.putText(
                        mask, letter, place, self._font, scale, 255, self._weight, cv2.LINE_AA
                    )
                x += round(height * (1.15 if letter == SYMBOL else 0.8))
        return cv2.GaussianBlur(mask, (5, 5), float(self._softness)) / np.float32(255)
