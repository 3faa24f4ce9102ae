"""The network's prediction for one frame, and its peaks."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from irst_ros.arrays import Array

NEIGHBOURS = np.ones((3, 3), np.uint8)
CLOSEST_PEAKS = 4.0


@dataclass(frozen=True)
class Heatmap:
    cells: Array
    """(5, rows, columns): the logit, the centre's offset in cells, and log width and height."""
    stride: int
    shape: tuple[int, ...]
    """The frame's height and width."""

    def scores(self) -> Array:
        """Scores from 0 to 1, at the frame's resolution."""
        scale = self.stride
        full = cv2.resize(sigmoid(self.cells[0]), None, fx=scale, fy=scale)
        return full[: self.shape[0], : self.shape[1]]

    def peaks(self, floor: float, limit: int) -> Array:
        """Rows of x, y, width, height and logit, strongest first. A target may have several."""
        logits = self.cells[0]
        found = np.flatnonzero(logits >= np.maximum(cv2.dilate(logits, NEIGHBOURS), floor))
        found = found[np.argsort(-logits.ravel()[found], kind="stable")[:limit]]
        logit, dx, dy, *log_size = self.cells.reshape(5, -1)[:, found].astype(float)
        rows, columns = np.divmod(found, logits.shape[1])
        x = ((columns + dx + 0.5) * self.stride - 0.5).clip(0, self.shape[1] - 1)
        y = ((rows + dy + 0.5) * self.stride - 0.5).clip(0, self.shape[0] - 1)
        return np.column_stack([x, y, *np.exp(np.clip(log_size, 0, 5)), logit])

    def logit_at(self, x: float, y: float) -> float:
        rows, columns = self.cells.shape[1:]
        row = min(max(int((y + 0.5) / self.stride), 0), rows - 1)
        column = min(max(int((x + 0.5) / self.stride), 0), columns - 1)
        return float(self.cells[0, row, column])


def logit_of(score: float) -> float:
    score = min(max(score, 1e-6), 1 - 1e-6)
    return math.log(score / (1 - score))


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def one_per_target(peaks: Array) -> Array:
    """Drop each peak that lies on a stronger one's body, wings or tail."""
    x, y, width, height, _ = peaks.T[..., None]
    reach = CLOSEST_PEAKS + 0.6 * np.maximum(width, height)
    covers = (x - x.T) ** 2 + (y - y.T) ** 2 < reach**2
    return peaks[~np.triu(covers, 1).any(0)]
