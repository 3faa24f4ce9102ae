"""Homographies on pixel coordinates, with pixel centres on whole numbers."""

import numpy as np

from irst_ros.arrays import Array


def translation(x: float, y: float) -> Array:
    return np.array([[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]])


def transform(homography: Array, points: Array) -> Array:
    """Map points (N, 2) through one homography (3, 3), or through each of (K, 3, 3)."""
    mapped = points @ homography[..., :2].swapaxes(-1, -2) + homography[..., None, :, 2]
    return mapped[..., :2] / mapped[..., 2:]


def centre_of(shape: tuple[int, ...]) -> Array:
    return np.array([shape[1] - 1, shape[0] - 1]) / 2


def is_inside(points: Array, shape: tuple[int, ...]) -> Array:
    return (np.abs(points - centre_of(shape)) < (shape[1] / 2, shape[0] / 2)).all(-1)
