"""Validates any input array, and converts it to a grey image. Every frame passes through here."""

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.palettes import heat_of

MAX_PIXELS = 4096 * 4096
MAX_SIDE = 16384


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise InputError(f"the frame is empty ({width}×{height})")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"the frame is {width}×{height}; the limit is 4096×4096 pixels in all,"
            f" and {MAX_SIDE} on a side"
        )


def to_intensity(image: Array) -> Array:
    """A float32 grey image from grey, BGR or BGRA pixels of any numeric type, or a palette."""
    if not isinstance(image, np.ndarray) or image.dtype.kind not in "uif":
        kind = image.dtype if isinstance(image, np.ndarray) else type(image).__name__
        raise InputError(f"a frame must be a NumPy array of numbers, not {kind}")
    if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"a frame must be H×W, or H×W×C with 1, 3 or 4 channels: {image.shape}")
    check_size(image.shape[1], image.shape[0])
    has_gaps = image.dtype.kind == "f"
    with np.errstate(over="ignore"):  # values beyond float32 become gaps
        pixels = image if image.dtype == np.uint8 else image.astype(np.float32, order="C")
    if image.shape[2:] in ((3,), (4,)):
        heat = heat_of(pixels) if pixels.dtype == np.uint8 else None
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if heat is None else heat
    grey = np.ascontiguousarray(pixels.reshape(image.shape[:2]), np.float32)
    return _fill_gaps(grey) if has_gaps else grey


def _fill_gaps(grey: Array) -> Array:
    """Replaces NaN and infinity with the local mean, so that a gap is not detected as a target."""
    known = np.abs(grey) < 1e15  # some drivers mark a gap with the largest float
    if known.all():
        return grey
    if not known.any():
        raise InputError("no pixel of the frame is a finite number")
    mean = np.float32(grey[known].mean())
    total = cv2.blur(np.where(known, grey - mean, np.float32(0)), (5, 5))
    share = cv2.blur(known.astype(np.float32), (5, 5))
    return np.where(known, grey, mean + total / np.maximum(share, 0.01))
