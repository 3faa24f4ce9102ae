"""Measures a hot object directly from the pixels."""

import functools

import cv2
import numpy as np

from irst_ros.arrays import Array

Box = tuple[float, float, float, float]
"""The centre's x and y, then width and height."""


def tighten(picture: Array, box: Box, sign: int = 1) -> Box:
    """Shrink a loose box to the hot object in it: the pixels above half of its contrast.

    With a `sign` of -1 it is a cold object.
    """
    x, y, width, height = box
    patch, left, top = _cut(picture, box)
    if min(patch.shape) < 3:
        return box
    patch = cv2.GaussianBlur(sign * patch, (3, 3), 0.6)
    rim = np.sort(border_of(patch))
    patch -= rim[len(rim) // 2]
    # Weight the centre, because clutter can enter the box at its edges.
    peak = divmod(int((patch * _hann(*patch.shape)).argmax()), patch.shape[1])
    if patch[peak] <= 0:
        return x, y, width / 2, height / 2
    _, regions = cv2.connectedComponents((patch >= 0.45 * patch[peak]).astype(np.uint8))
    own = regions == regions[peak]
    moments, (_, _, width, height) = cv2.moments(patch * own), cv2.boundingRect(own.view(np.uint8))
    x, y = left + moments["m10"] / moments["m00"], top + moments["m01"] / moments["m00"]
    return x, y, float(width), float(height)


@functools.lru_cache(512)
def _hann(rows: int, columns: int) -> Array:
    return np.outer(np.hanning(rows + 2)[1:-1], np.hanning(columns + 2)[1:-1]).astype(np.float32)


def object_at(picture: Array, x: float, y: float) -> Box:
    """The hot object at or just beside a pixel, whatever its size.

    The Hessian's determinant picks the scale: unlike contrast, it is small along a road or an edge.
    """
    patch, left, top = _cut(picture, (x, y, 100, 100))
    rows, columns = np.indices(patch.shape)
    distance = np.hypot(columns + left - x, rows + top - y)
    best, box = 0.0, (x, y, 3.0, 3.0)
    for sigma in (0.8 * 1.4 ** np.arange(9)).tolist():
        smooth = cv2.GaussianBlur(patch - patch.mean(), (0, 0), sigma)
        xx, yy = (cv2.Sobel(smooth, -1, 2 - k, k, ksize=1) for k in (0, 2))
        xy = cv2.Sobel(smooth, -1, 1, 1) / 4
        # σ⁴ would be scale-free; σ³ prefers a small target to the terrain under it.
        blobness = sigma**3 * (xx * yy - xy**2) * (xx < 0) * (distance <= max(2.5, sigma / 2))
        _, strength, _, (column, row) = cv2.minMaxLoc(blobness)
        if strength > best:
            best, box = strength, (left + column, top + row, 1 + 4 * sigma, 1 + 4 * sigma)
    found = tighten(picture, box)
    is_there = np.hypot(found[0] - x, found[1] - y) <= max(3, min(found[2:]) / 2)
    return found if is_there else (x, y, 3.0, 3.0)


def signal_to_clutter(picture: Array, box: Box) -> float:
    contrast, clutter = contrast_and_clutter(picture, box)
    return contrast / clutter


def contrast_and_clutter(picture: Array, box: Box) -> tuple[float, float]:
    """The peak contrast to a ring 5 px outside the box, and that ring's standard deviation."""
    x, y, width, height = box
    inner, _, _ = _cut(picture, box)
    outer, _, _ = _cut(picture, (x, y, width + 10, height + 10))
    if inner.size == 0:
        return 0.0, 1.0
    mean, deviation = (value.item() for value in cv2.meanStdDev(border_of(outer)))
    low, high, _, _ = cv2.minMaxLoc(inner)
    contrast = max(high - mean, mean - low)
    return contrast, max(deviation, contrast / 1000, 1e-12)


def prominence(picture: Array, box: Box, sign: int, level: float) -> float:
    """The object's contrast, divided by the median contrast of spots of its size nearby.

    If video compression has removed the noise, a fraction of the clutter `level` is the divisor.
    """
    x, y, width, height = box
    sigma = max(min(width, height) / 4, 0.6)
    patch, left, top = _cut(picture, (x, y, 3 * width + 30, 3 * height + 30))
    patch -= patch.mean()
    inner, outer = (cv2.GaussianBlur(patch, (0, 0), k * sigma) for k in (1, 3))
    spots = sign * (inner - outer)
    own = spots[_window((x - left, y - top, width / 2 + 1, height / 2 + 1))]
    return float(own.max(initial=0) / max(np.median(np.abs(spots)), level / 12))


def global_signal_to_clutter(picture: Array, boxes: list[Box]) -> list[float]:
    """The detector paper's Eq. 14: (box mean − image mean) / image standard deviation."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(picture))
    patches = (_cut(picture, box)[0] for box in boxes)
    return [abs(float(p.mean()) - mean) / max(deviation, 1e-12) if p.size else 0.0 for p in patches]


def _cut(picture: Array, box: Box) -> tuple[Array, int, int]:
    rows, columns = _window(box)
    return picture[rows, columns].astype(np.float32), columns.start, rows.start


def _window(box: Box) -> tuple[slice, slice]:
    x, y, width, height = box
    left, top = max(round(x - width / 2), 0), max(round(y - height / 2), 0)
    right, bottom = max(round(x + width / 2) + 1, 0), max(round(y + height / 2) + 1, 0)
    return slice(top, bottom), slice(left, right)


def border_of(patch: Array) -> Array:
    return np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
