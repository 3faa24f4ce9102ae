"""The network's prediction for one frame, and its peaks."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from irst_ros.arrays import Array

AROUND = np.array([(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)])
MAX_LOG_SIZE = 5.2


@dataclass(frozen=True)
class Heatmap:
    cells: Any
    """(channels, rows, columns), as `prediction_head` describes. With a GPU, it is a torch tensor.
    """
    stride: int
    shape: tuple[int, ...]
    """The frame's height and width."""

    @property
    def logits(self) -> Array:
        return self.cells[0]

    def scores(self) -> Array:
        """Scores from 0 to 1, at the frame's resolution."""
        scale = self.stride
        full = cv2.resize(sigmoid(self.logits), None, fx=scale, fy=scale)
        return full[: self.shape[0], : self.shape[1]]

    def peaks(self, floor: float, limit: int, side: int = 3) -> Array:
        """Rows of x, y, width, height, sign and logit, strongest first.

        A peak is the highest cell of a square with this `side`.
        """
        rows, columns = np.divmod(self._maxima(floor, limit, side), self.cells.shape[2])
        cells = self._at(rows, columns).astype(float)
        logit, dx, dy, *more = cells
        x = ((columns + dx + 0.5) * self.stride - 0.5).clip(0, self.shape[1] - 1)
        y = ((rows + dy + 0.5) * self.stride - 0.5).clip(0, self.shape[0] - 1)
        sign = np.where(more[2] < 0, -1, 1) if more[2:] else np.ones_like(x)
        sizes = np.exp(np.clip(more[:2], 0, MAX_LOG_SIZE))
        return np.column_stack([x, y, *sizes, sign, logit])

    def logits_at(self, points: Array) -> Array:
        """For each point, the highest logit of the four cells around it."""
        last = np.array(self.cells.shape[:0:-1]) - 1
        corners = (points[:, None] + 0.5) / self.stride + AROUND
        columns, rows = corners.astype(int).clip(0, last).T
        return self._at(rows, columns)[0].max(0)

    def _maxima(self, floor: float, limit: int, side: int) -> Array:
        """The flat indices of the local maxima, strongest first."""
        logits, square = self.logits, np.ones((side, side), np.uint8)
        found = np.flatnonzero(logits >= np.maximum(cv2.dilate(logits, square), floor))
        return found[np.argsort(-logits.ravel()[found], kind="stable")[:limit]]

    def _at(self, rows: Array, columns: Array) -> Array:
        return self.cells[:, rows, columns]


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)
