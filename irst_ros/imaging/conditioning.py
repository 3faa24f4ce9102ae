"""Conditioning: normalises a frame, so that gain, offset and bit depth do not matter."""

import cv2
import numpy as np

from irst_ros.arrays import Array

# A target wider than this keeps only its outline and fine details.
BACKGROUND_WINDOW = 31
COARSE = 4


def high_pass(image: Array, visible: Array | None = None) -> Array:
    """The image minus its local mean. Pixels that are not `visible` are ignored, and become 0."""
    image = image.astype(np.float32, copy=False)
    window = (BACKGROUND_WINDOW, BACKGROUND_WINDOW)
    if visible is None:
        return image - cv2.blur(image, window)
    weights = visible.astype(np.float32)
    return (
        image - cv2.blur(image * weights, window) / (cv2.blur(weights, window) + 1e-12)
    ) * weights


def clutter_level(detail: Array, visible: Array | None = None) -> float:
    """The mean magnitude of a high-passed frame, capped so that a fire cannot dominate it."""
    # An odd step, so that the sample does not alias with a column pattern.
    step = int(np.sqrt(detail.size / 4096)) | 1
    magnitudes = np.abs(detail[::step, ::step]).ravel()
    if visible is not None and (seen := visible[::step, ::step].ravel()).any():
        magnitudes = magnitudes[seen]
    ranks = [magnitudes.size * percent // 100 for percent in (85, 95)]
    high, higher = np.partition(magnitudes, ranks)[ranks]
    level = np.minimum(magnitudes, min(2.5 * high, higher)).mean()
    # A synthetic sky may have no noise. The strongest feature then sets the scale.
    return max(float(level), cv2.norm(detail, cv2.NORM_INF) / 2000, 1e-6)


def compress(detail: Array, level: float) -> Array:
    """Linear near the clutter level and logarithmic far above it, keeping the sign."""
    magnitude = cv2.addWeighted(np.abs(detail), 0.5 / level, detail, 0, 1)
    cv2.log(magnitude, magnitude)  # five times as fast as NumPy's
    magnitude *= 2
    return np.copysign(magnitude, detail, out=magnitude)


def condition(image: Array) -> Array:
    detail = high_pass(image)
    return compress(detail, clutter_level(detail))


def thumbnail(conditioned: Array, longest_side: int = 400) -> tuple[Array, int]:
    """An 8-bit copy, shrunk by the returned whole factor, for registration and sampling."""
    height, width = conditioned.shape
    factor = min(-(-max(height, width) // longest_side), max(min(height, width) // 16, 1))
    # The blur weakens the sensor's fixed pattern, which would pull motion towards zero.
    return to_bytes(cv2.GaussianBlur(shrunk(conditioned, factor), (3, 3), 0)), factor


def shrunk(image: Array, factor: int = COARSE) -> Array:
    """Downsamples by averaging blocks of pixels."""
    rows, columns = (max(side // factor, 1) for side in image.shape)
    whole = image[: rows * factor, : columns * factor]
    if factor == 4 and min(image.shape) >= 4:  # halving twice is three times as fast
        return shrunk(shrunk(whole, 2), 2)
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)


def to_bytes(conditioned: Array) -> Array:
    return cv2.addWeighted(conditioned, 22, conditioned, 0, 128, dtype=cv2.CV_8U)
