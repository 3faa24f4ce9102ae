"""Two classical single-frame detectors, to compare with."""

from collections.abc import Callable

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.intensity import to_intensity
from irst_ros.tracking.tracks import Detection

Saliency = Callable[[Array], Array]
PEAKS = 10
PATCH_SIDES = (3, 5, 7, 9)


def top_hat(image: Array) -> Array:
    return cv2.morphologyEx(image, cv2.MORPH_TOPHAT, np.ones((5, 5), np.uint8))


def mpcm(image: Array) -> Array:
    """The multiscale patch-based contrast measure (Wei, You and Li, 2016), for hot targets.

    A patch must differ from both of its neighbours along each of four lines through it.
    """
    height, width = image.shape
    best = np.zeros_like(image)
    for side in PATCH_SIDES:
        means = cv2.blur(image, (side, side))
        around = np.pad(means, side, mode="edge")
        above = [
            (means - around[y : y + height, x : x + width]).clip(0)
            for y in (0, side, 2 * side)
            for x in (0, side, 2 * side)
        ]
        best = np.maximum(best, np.min([above[k] * above[8 - k] for k in range(4)], 0))
    return best


def detect(saliency: Saliency, image: Array) -> list[Detection]:
    """The highest peaks, scored in standard deviations of the saliency map."""
    values = saliency(to_intensity(image))
    rows, columns = np.nonzero(values == cv2.dilate(values, np.ones((9, 9), np.uint8)))
    scores = (values[rows, columns] - values.mean()) / (values.std() + 1e-9)
    found: list[Detection] = []
    for index in np.argsort(-scores, kind="stable")[:PEAKS]:
        x, y = float(columns[index]), float(rows[index])
        if all(max(abs(x - d.x), abs(y - d.y)) > 4 for d in found):  # a flat top is one peak
            found.append(Detection(x, y, 0, 0, float(scores[index])))
    return found


BASELINES = {"top-hat": top_hat, "MPCM": mpcm}
