"""Rows at a picture's top or bottom that hold a camera's data, or a black border, not the scene."""

import cv2
import numpy as np

from irst_ros.arrays import Array

DEPTH = 8
"""Video compression smears a data row over its block of so many rows."""
JUMP, SMEAR = 10.0, 3.0
"""In units of the usual step from one row to the next."""
MIN_JUMP = 0.05
"""A share of the picture's range of intensity."""
RATE = 0.1


class DataRows:
    """Learns them while running: along most of its length, such a row is unlike the next."""

    def __init__(self) -> None:
        self._steps: Array | None = None

    def cover(self, intensity: Array) -> None:
        """Replace them by the nearest row of the scene, in place."""
        if len(intensity) < 8 * DEPTH:
            return
        sides = intensity, intensity[::-1]
        steps = np.abs(np.diff([side[: 2 * DEPTH + 1, ::4] for side in sides], axis=1))
        steps = np.stack([steps.mean(2), np.sort(steps)[..., steps.shape[2] // 2]], 1)
        self._steps = steps if self._steps is None else self._steps + RATE * (steps - self._steps)
        low, high, _, _ = cv2.minMaxLoc(intensity[::16, ::16])
        for side, (means, medians) in zip(sides, self._steps, strict=True):
            usual = means[DEPTH:].mean()
            if medians[: DEPTH // 2].max() > max(JUMP * usual, MIN_JUMP * (high - low)):
                count = 1 + np.flatnonzero(means[:DEPTH] > SMEAR * usual).max(initial=0)
                side[:count] = side[count]
