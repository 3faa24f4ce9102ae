"""Finds hot, dead and blinking pixels at run time, and repairs them.

A defect is a single pixel. The optics always blur a real target into neighbouring pixels, so a
target that a gimbal keeps centred is wider than a defect in the running mean.
"""

import re

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.geometry import is_inside

SAMPLE_EVERY = 2
REVIEW_EVERY = 5
"""In samples."""
MEMORY = 20
# How far a defect stands above its neighbours, in clutter levels.
PROMINENCE = 0.8
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
_DY, _DX = np.mgrid[-2:3, -2:3].reshape(2, -1)
_OUTER = np.maximum(abs(_DY), abs(_DX)) == 2
_TOUCHING = abs(_DY) + abs(_DX) == 1


def format_defects(points: Array, shape: tuple[int, ...]) -> str:
    """Rows of x and y as the setting `input.defects`."""
    return f"{shape[1]}x{shape[0]}:" + "".join(f" {x:.0f},{y:.0f}" for x, y in points)


def parse_defects(text: str, shape: tuple[int, ...]) -> Array:
    pairs = np.array(re.findall(r"(\d+)[x,](\d+)", text), int).reshape(-1, 2)
    if len(pairs) and tuple(pairs[0]) != shape[::-1]:
        raise InputError(
            f"input.defects is for frames of {pairs[0, 0]}×{pairs[0, 1]},"
            f" and this one is {shape[1]}×{shape[0]}"
        )
    return pairs[1:]


class DefectMap:
    def __init__(self, shape: tuple[int, ...], known: Array) -> None:
        """`known` holds rows of x and y that are always repaired."""
        self._shape = shape
        x, y = known[is_inside(known, shape)].astype(int).T
        self._known = y * shape[1] + x
        self._mean = np.zeros(shape, np.float32)
        self._change = np.zeros(shape, np.float32)
        self._frames = 0
        self._set(self._known)

    def repair(self, intensity: Array) -> None:
        """Replace each known defect by the median of its neighbours, in place."""
        if self.pixels.size:
            repaired = np.median(intensity.take(self._neighbours), 1)
            self._removed = intensity.take(self.pixels) - repaired
            intensity.put(self.pixels, repaired)

    def learn(self, detail: Array, level: float) -> None:
        """Updates the statistics, from the frame that was just repaired, after its high-pass."""
        self._frames += 1
        samples, skipped = divmod(self._frames, SAMPLE_EVERY)
        if skipped:
            return
        scaled = detail * np.float32(1 / level)
        scaled.flat[self.pixels] += self._removed / level
        rate = 1 / min(samples, MEMORY)
        cv2.accumulateWeighted(scaled, self._mean, rate)
        cv2.accumulateWeighted(cv2.absdiff(scaled, self._mean), self._change, rate)
        if samples % REVIEW_EVERY == 0:
            self._set(np.union1d(self._review(np.abs(self._mean)), self._review(self._change)))

    def _review(self, evidence: Array) -> Array:
        """The isolated peaks of `evidence`, and the known defects that still stand out."""
        prominence = (evidence - cv2.dilate(evidence, RING)).ravel()
        suspects = np.flatnonzero(prominence > PROMINENCE)
        patches = evidence.take(self._around(suspects))
        base, spread = patches[:, _OUTER].mean(1), patches[:, _OUTER].std(1)
        above, left, right, below = patches[:, _TOUCHING].T
        peak = evidence.take(suspects) - base
        spill = np.maximum(above + below, left + right) / 2 - base
        alone = (peak > 7 * spread) & (spill < 0.04 * peak + 0.4 * spread)
        return np.union1d(suspects[alone], self.pixels[prominence[self.pixels] > PROMINENCE / 4])

    def _set(self, pixels: Array) -> None:
        self.pixels = pixels = np.union1d(pixels, self._known)
        """Flat indices."""
        self._neighbours = self._around(pixels)[:, _TOUCHING]
        self._removed = np.zeros(len(pixels), np.float32)

    def _around(self, pixels: Array) -> Array:
        """Flat indices of each pixel's 5×5 patch, mirrored at the border."""
        height, width = self._shape
        rows, columns = np.divmod(pixels[:, None], width)
        rows = np.abs(height - 1 - np.abs(height - 1 - np.abs(rows + _DY))) % height
        columns = np.abs(width - 1 - np.abs(width - 1 - np.abs(columns + _DX))) % width
        return rows * width + columns
