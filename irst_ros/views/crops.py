"""Magnified crops of one target, and JPEG encoding for slow links."""

import cv2
import numpy as np

from irst_ros.arrays import Array

JPEG_QUALITY = 80


def magnified(grey: Array, x: float, y: float, size: float, minimum: int, shown: int) -> Array:
    """A contrast-stretched crop, enlarged from at least `minimum` to `shown` pixels square."""
    side = max(round(2.5 * size), minimum) | 1
    centre = np.rint((x, y)).clip(0, np.array(grey.shape[::-1]) - 1)
    patch = cv2.getRectSubPix(grey, (side, side), centre.tolist())
    patch = cv2.convertScaleAbs(patch - patch.min(), alpha=255 / max(float(np.ptp(patch)), 1e-6))
    return cv2.resize(patch, (shown, shown), interpolation=cv2.INTER_NEAREST)


def jpeg(pixels: Array) -> bytes:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
