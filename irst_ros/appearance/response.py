"""The attention tracker's response map for one region of interest."""

from dataclasses import dataclass

import cv2
import numpy as np

from irst_ros.appearance.correlation import REACH
from irst_ros.arrays import Array

OFFSETS = np.arange(-REACH, REACH + 1)
NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Response:
    logits: Array
    """The log-odds that the target is in each cell."""
    centre: Array
    cell: float
    """Pixels per cell."""
    features: Array

    def at(self, points: Array, outside: float) -> Array:
        """The best logit within a cell of each of `points` (N, 2)."""
        cells = np.rint((points - self.centre) / self.cell).astype(int)
        columns, rows = (cells.clip(-REACH, REACH) + REACH).T
        found = cv2.dilate(self.logits, NEIGHBOURS)[rows, columns]
        return np.where(np.abs(cells).max(1) <= REACH, found, outside)

    def grid(self) -> tuple[Array, Array]:
        """The cells' x as a row, and y as a column."""
        return self.centre[0] + self.cell * OFFSETS, self.centre[1] + self.cell * OFFSETS[:, None]

    def peak(self, prior: Array | float) -> tuple[float, float]:
        """The sub-pixel position of the best peak, given a log prior over the cells."""
        is_peak = self.logits >= cv2.dilate(self.logits, NEIGHBOURS)
        row, column = divmod(
            int(np.where(is_peak, self.logits + prior, -1e9).argmax()), len(OFFSETS)
        )
        x = column + _vertex(self.logits[row], column) - REACH
        y = row + _vertex(self.logits[:, column], row) - REACH
        return float(self.centre[0] + self.cell * x), float(self.centre[1] + self.cell * y)


def _vertex(values: Array, index: int) -> float:
    """The offset of the top of a parabola through a peak and its two neighbours."""
    if not 0 < index < len(values) - 1:
        return 0.0
    before, top, after = values[index - 1 : index + 2].tolist()
    return 0.5 * (after - before) / (2 * top - before - after + 1e-6)
