"""Homographies on pixel coordinates, with pixel centres on whole numbers."""

from typing import Any

import cv2
import numpy as np

from irst_ros.arrays import Array


def translation(x: float, y: float) -> Array:
    return np.array([[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]])


def enlargement(factor: int) -> Array:
    """The homography from a downsampled image's pixels to the full image's."""
    return translation((factor - 1) / 2, (factor - 1) / 2) @ np.diag([factor, factor, 1.0])


def transform(homography: Array, points: Array) -> Array:
    """Map points (N, 2) through one homography (3, 3), or through each of (K, 3, 3)."""
    mapped = points @ homography[..., :2].swapaxes(-1, -2) + homography[..., None, :, 2]
    return mapped[..., :2] / mapped[..., 2:]


def transform_boxes(homography: Array, boxes: Array) -> Array:
    """Maps rows of x, y, width and height. A box rotates as its inscribed ellipse does."""
    sizes = np.sqrt(boxes[:, 2:] ** 2 @ homography[:2, :2].T ** 2)
    return np.hstack([transform(homography, boxes[:, :2]), sizes])


def centre_of(shape: tuple[int, ...]) -> Array:
    return np.array([shape[1] - 1, shape[0] - 1]) / 2


def is_inside(points: Array, shape: tuple[int, ...]) -> Array:
    return (np.abs(points - centre_of(shape)) < (shape[1] / 2, shape[0] / 2)).all(-1)


def warp(source: Array, to_source: Array, shape: tuple[int, ...], **options: Any) -> Array:
    """Sample `source` at `to_source` × pixel. The options are OpenCV's."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    if abs(to_source[2, 0]) + abs(to_source[2, 1]) > 1e-12:
        return cv2.warpPerspective(source, to_source, shape[::-1], flags=flags, **options)
    affine = to_source[:2] / to_source[2, 2]  # which is four times as fast
    return cv2.warpAffine(source, affine, shape[::-1], flags=flags, **options)
