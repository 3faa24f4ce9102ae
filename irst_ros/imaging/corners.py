"""Selects background corners, spread over the image, for estimating the camera's motion."""

from typing import NamedTuple

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.front_end import Picture

CELLS = 72
WINDOW = 7
"""In pixels of the half-size thumbnail, like `TEXTURE_WIDTH`."""
TEXTURE_WIDTH = 21
MIN_SLOPE = 25.0
MIN_EVENNESS = 0.07
SPOT_TO_TEXTURE = 0.15, 0.3
"""The fraction of a corner's strength that survives a median filter: for a spot, and for texture.
"""
TEXTURE_CONTRAST, TEXTURE_SHARE = 0.012, 0.03
"""Fractions of the image's intensity range, and of its area."""
FIXED_RATE = 0.3


class Corners(NamedTuple):
    points: Array
    """(N, 2), in the thumbnail's pixels."""
    weights: Array
    has_texture: bool
    """If false, zero motion may only mean that the corners are on text or sensor noise."""


def choose_corners(picture: Picture, fixed: Array) -> Corners:
    """The best point in each grid cell, so that each layer gets votes in proportion to its area.

    A good point has even texture in its whole window. A target is a single spot in a smooth window,
    so a formation gets little weight even if it is bright.
    """
    half = cv2.pyrDown(picture.thumbnail)
    sample = np.sort(picture.coarse_intensity[::3, ::3], None)
    contrast = float(sample[sample.size * 9 // 10] - sample[sample.size // 10])
    # Conditioning amplifies the noise of clear sky until it looks like texture, so the threshold
    # depends on the raw intensity.
    faintest = float(np.clip(2.5 * contrast / picture.level, MIN_SLOPE, 500))
    strength, without_spots = (
        4 * 255 * np.sqrt(cv2.cornerMinEigenVal(image, WINDOW).clip(0))
        for image in (half, cv2.medianBlur(half, 5))
    )
    evenness = strength * np.interp(without_spots / (strength + 1e-6), SPOT_TO_TEXTURE, (0, 1))
    evenness /= cv2.dilate(_slope(half), np.ones((WINDOW + 2,) * 2, np.uint8)) + faintest
    evenness *= 1 - cv2.dilate(fixed, np.ones((WINDOW,) * 2, np.uint8))
    inner = evenness[2:-2, 2:-2]
    side = max(int(np.sqrt(inner.size / CELLS)), 3)
    rows, columns = inner.shape[0] // side, inner.shape[1] // side
    top, left = (inner.shape[0] % side) // 2, (inner.shape[1] % side) // 2
    cells = inner[top : top + rows * side, left : left + columns * side]
    cells = cells.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(-1, side * side)
    within, best = cells.argmax(1), cells.max(1)
    row, column = np.divmod(np.arange(len(cells)), max(columns, 1))
    x, y = left + column * side + within % side, top + row * side + within // side
    kept = best > MIN_EVENNESS
    # Downsampling divides the noise by 4.
    floor = max(TEXTURE_CONTRAST * contrast, picture.level / 4)
    points = 2 * (np.column_stack([x, y])[kept] + 2).astype(np.float32)
    return Corners(points, best[kept] ** 2, _has_texture(picture.coarse_intensity, floor))


def _has_texture(intensity: Array, floor: float) -> bool:
    """Whether there are patches of texture wider than text or a target."""
    detail = cv2.blur(np.abs(intensity - cv2.blur(intensity, (7, 7))), (5, 5))
    wide = cv2.erode(detail, np.ones((TEXTURE_WIDTH,) * 2, np.uint8))
    return bool((wide > floor).mean() > TEXTURE_SHARE)


def learn_fixed(fixed: Array, before: Array, after: Array) -> None:
    """Updates the map of what is fixed to the sensor, from two thumbnails of a moving scene."""
    before, after = cv2.pyrDown(before), cv2.pyrDown(after)
    slope = cv2.blur(_slope(after), (3, 3))
    change = cv2.blur(cv2.absdiff(before, after), (3, 3))
    stayed = (slope > MIN_SLOPE) & (change < slope / 24)
    cv2.accumulateWeighted(stayed.astype(np.float32), fixed, FIXED_RATE)


def _slope(picture: Array) -> Array:
    return cv2.magnitude(*(cv2.Sobel(picture, cv2.CV_32F, k, 1 - k) for k in (0, 1)))
