"""Template matching for large targets, on a map of corner strength.

The attention tracker reduces a large target to a few blurred cells, which match almost any wall.
Corners stay in place when the target's polarity changes, and straight edges in the background have
none.
"""

import cv2
import numpy as np

from irst_ros.appearance.correlation import REACH, similarity_logits
from irst_ros.appearance.response import Response
from irst_ros.arrays import Array
from irst_ros.imaging.conditioning import shrunk
from irst_ros.imaging.geometry import warp
from irst_ros.tracking.measurements import Roi

TARGET_CELLS, MIN_CELLS = 17, 7
SAMPLES = 3
"""Samples along each side of a cell."""
MARGIN = 2
SCALES = 1, 1 / 1.04, 1.04


class CornerTemplate:
    """It tracks its own scale, because the detector's boxes are too rough for it."""

    def __init__(self, image: Array, roi: Roi) -> None:
        self.cell = roi.size / TARGET_CELLS
        self._sides = np.array([roi.width, roi.height]) / self.cell
        columns, rows = (max(round(side), MIN_CELLS) | 1 for side in self._sides)
        self._corners = _corner_map(image, roi.x, roi.y, self.cell, rows, columns)

    def box(self, response: Response) -> Array:
        """The target's width and height."""
        return self._sides * response.cell

    def search(self, image: Array, x: float, y: float) -> Response:
        """Returns the response at the best of three scales."""
        responses = (self._search(image, x, y, self.cell * scale) for scale in SCALES)
        return max(responses, key=lambda response: response.logits.max())

    def update(self, image: Array, response: Response, rate: float) -> None:
        """Blends the target's appearance at the response's peak into the template."""
        self.cell = response.cell
        seen = _corner_map(image, *response.peak(0.0), self.cell, *self._corners.shape)
        self._corners = self._corners + rate * (seen - self._corners)

    def _search(self, image: Array, x: float, y: float, cell: float) -> Response:
        rows, columns = self._corners.shape
        seen = _corner_map(image, x, y, cell, rows + 2 * REACH, columns + 2 * REACH)
        correlation = cv2.matchTemplate(seen, self._corners, cv2.TM_CCORR)
        energy = cv2.matchTemplate(seen, self._corners, cv2.TM_SQDIFF) + 2 * correlation
        return Response(similarity_logits(correlation, energy), np.array([x, y]), cell, seen)


def _corner_map(image: Array, x: float, y: float, cell: float, rows: int, columns: int) -> Array:
    """Shi and Tomasi's corner strength in each cell, minus its local mean."""
    # Oversample by two and then downsample, so that thin parts do not alias.
    step = cell / (2 * SAMPLES)
    height, width = (2 * SAMPLES * (side + 2 * MARGIN) for side in (rows, columns))
    left, top = x - step * (width - 1) / 2, y - step * (height - 1) / 2
    to_image = np.array([[step, 0, left], [0, step, top], [0, 0, 1]])
    crop = shrunk(warp(image, to_image, (height, width), borderMode=cv2.BORDER_REPLICATE), 2)
    strength = np.sqrt(cv2.cornerMinEigenVal(crop, 3).clip(0))
    strength = shrunk(cv2.blur(strength, (SAMPLES, SAMPLES)), SAMPLES)
    strength -= cv2.blur(strength, (2 * MARGIN + 1,) * 2)
    return 10 * strength[MARGIN:-MARGIN, MARGIN:-MARGIN]
