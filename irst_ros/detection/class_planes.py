"""The input of a class network, for both inference and training."""

import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.conditioning import compress

STRIDE, COARSEST = 4, 16
"""Pixels per cell of the prediction, and of the network's coarsest level."""


def class_planes(intensity: Array, conditioned: Array, median: float, level: float) -> Array:
    """The conditioned frame, and the intensity relative to the whole scene."""
    return np.stack([conditioned, compress(intensity - np.float32(median), 4 * level)])


def padded(planes: Array) -> Array:
    return np.pad(planes, [(0, 0), *((0, -side % COARSEST) for side in planes.shape[1:])])
