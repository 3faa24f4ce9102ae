"""Candidates are rows of an array. This file names the columns, and removes duplicate rows."""

import numpy as np

from irst_ros.arrays import Array

XY, SIZE, SIGN, LOGIT = slice(0, 2), slice(2, 4), 4, 5
"""The columns: x and y; width and height; 1 for hot or -1 for cold; and the score's logit."""
FRINGE_PIXELS, FRINGE_CONTRAST = 12.0, 1.5
"""The contrast is in conditioned units. 1.5 of them is a factor of at least two in intensity."""


def is_part(rows: Array) -> Array:
    """Marks rows that are a part of a larger object, such as a wing.

    Such a row lies inside a likely object of at least twice its size, and does not score much
    higher than that object.
    """
    size, likely = rows[:, SIZE].max(1), rows[:, LOGIT] > 0
    inside = (np.abs(rows[:, None, XY] - rows[likely, XY]) < 0.55 * rows[likely, SIZE]).all(2)
    is_rival = rows[likely, LOGIT] > rows[:, LOGIT, None] - 2
    return np.asarray((inside & is_rival & (2 * size[:, None] < size[likely])).any(1))


def is_fringe(rows: Array, conditioned: Array) -> Array:
    """Marks rows next to a much brighter point with a higher score, such as an engine's exhaust."""
    x, y = np.rint(rows[:, XY]).astype(int).clip(0, np.array(conditioned.shape[::-1]) - 1).T
    strength, size = rows[:, SIGN] * conditioned[y, x], rows[:, SIZE].max(1)
    engines = (rows[:, LOGIT] > 0) & (size < FRINGE_PIXELS)
    is_near = np.linalg.norm(rows[:, None, XY] - rows[engines, XY], axis=2) < FRINGE_PIXELS
    is_near &= size[:, None] < 3 * FRINGE_PIXELS
    is_weaker = strength[:, None] + FRINGE_CONTRAST < strength[engines]
    return np.asarray((is_near & is_weaker & (rows[:, LOGIT, None] < rows[engines, LOGIT])).any(1))


def non_max_suppression(rows: Array, pixels: float, sizes: float) -> Array:
    """The indices of the rows that have no stronger row within `pixels` + `sizes` × its size."""
    order = np.argsort(-rows[:, LOGIT], kind="stable")
    x, y, width, height = rows[order, :4].T[..., None]
    longer = np.maximum(width, height)
    reach_x, reach_y = (pixels + sizes * (side + longer) / 2 for side in (width, height))
    covers = ((x - x.T) / reach_x) ** 2 + ((y - y.T) / reach_y) ** 2 < 1
    # A large box with a low score must not suppress a small spot that a track may need.
    covers &= (rows[order, LOGIT, None] > 0) | (longer < 2 * np.maximum(longer.T, 2 * pixels))
    # A hot spot in the middle of a large target must not suppress that target.
    covers &= 7 * np.maximum(longer, 2 * pixels) > longer.T
    return order[~np.triu(covers, 1).any(0)]
