"""Finds rows of camera data or black border at the top and bottom of the image."""

import cv2
import numpy as np

from irst_ros.arrays import Array

DEPTH = 8
"""Video compression smears a data row over a block of this many rows."""
JUMP, SMEAR = 10.0, 3.0
"""Multiples of the typical difference between neighbouring rows."""
MIN_JUMP = 0.05
"""A fraction of the image's intensity range."""
RATE = 0.1


class DataRows:
    """Such a row differs sharply from the next one along most of its length, in every frame."""

    def __init__(self) -> None:
        self._steps: Array | None = None

    def cover(self, intensity: Array) -> None:
        """Replaces those rows with the nearest row of the scene, in place."""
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
