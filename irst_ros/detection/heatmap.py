"""The network's prediction for one frame, and its peaks."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from irst_ros.arrays import Array

AROUND = np.array([(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)])
LARGEST_LOG_SIZE = 5.2
FRINGE_PIXELS, FRINGE_CONTRAST = 12.0, 1.5
"""The second is in conditioned units, and means a factor of two or more."""


@dataclass(frozen=True)
class Heatmap:
    cells: Any
    """(channels, rows, columns), as `prediction_head` describes them. A tensor on a GPU."""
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
        sizes = np.exp(np.clip(more[:2], 0, LARGEST_LOG_SIZE))
        return np.column_stack([x, y, *sizes, sign, logit])

    def logits_at(self, points: Array) -> Array:
        """The best of the four cells around each point."""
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


def is_part(rows: Array) -> Array:
    """Which rows lie inside the box of a likely object of twice their size or more, and are
    not much likelier than it."""
    size, likely = rows[:, 2:4].max(1), rows[:, 5] > 0
    inside = (np.abs(rows[:, None, :2] - rows[likely, :2]) < 0.55 * rows[likely, 2:4]).all(2)
    is_rival = rows[likely, 5] > rows[:, 5:6] - 2
    return np.asarray((inside & is_rival & (2 * size[:, None] < size[likely])).any(1))


def is_fringe(rows: Array, conditioned: Array) -> Array:
    """Which rows lie right beside a likelier, far brighter point: the tail behind a hot engine."""
    x, y = np.rint(rows[:, :2]).astype(int).clip(0, np.array(conditioned.shape[::-1]) - 1).T
    strength, size = rows[:, 4] * conditioned[y, x], rows[:, 2:4].max(1)
    engines = (rows[:, 5] > 0) & (size < FRINGE_PIXELS)
    is_near = np.linalg.norm(rows[:, None, :2] - rows[engines, :2], axis=2) < FRINGE_PIXELS
    is_near &= size[:, None] < 3 * FRINGE_PIXELS
    is_weaker = strength[:, None] + FRINGE_CONTRAST < strength[engines]
    return np.asarray((is_near & is_weaker & (rows[:, 5:6] < rows[engines, 5])).any(1))


def strongest_apart(rows: Array, pixels: float, sizes: float) -> Array:
    """The indices of the rows that lie further than `pixels` + `sizes` from any stronger one."""
    order = np.argsort(-rows[:, 5], kind="stable")
    x, y, width, height = rows[order, :4].T[..., None]
    longer = np.maximum(width, height)
    reach_x, reach_y = (pixels + sizes * (side + longer) / 2 for side in (width, height))
    covers = ((x - x.T) / reach_x) ** 2 + ((y - y.T) / reach_y) ** 2 < 1
    # A wide box that is probably nothing must not hide a speck that a track is asking about.
    covers &= (rows[order, 5:6] > 0) | (longer < 2 * np.maximum(longer.T, 2 * pixels))
    # Nor must a hot spot in the middle of a wide target hide that target.
    covers &= 7 * np.maximum(longer, 2 * pixels) > longer.T
    return order[~np.triu(covers, 1).any(0)]
