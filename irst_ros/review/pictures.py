"""The page's images: a strip of crops for each track, and whole frames to draw paths on."""

from functools import cached_property

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.intensity import to_intensity
from irst_ros.tracking.tracks import Track

CROP_SIDE, TARGETS_ACROSS = 32, 3
SCENE_SIDE = 512
CROP_QUALITY, SCENE_QUALITY = 85, 45


class View:
    """One frame. It is converted to grey only on demand, because most frames give no image."""

    def __init__(self, image: Array) -> None:
        self._image = image

    @cached_property
    def _grey(self) -> Array:
        return to_intensity(self._image)

    def crop(self, track: Track) -> Array:
        """A crop at the camera's resolution, or scaled down if the target is too large."""
        side = max(round(TARGETS_ACROSS * max(track.width, track.height)), CROP_SIDE)
        # On whole pixels, because interpolation would make a point target flicker.
        rows, columns = (
            (np.arange(side) + round(at - (side - 1) / 2)).clip(0, length - 1)
            for at, length in zip((track.y, track.x), self._grey.shape, strict=True)
        )
        patch = self._grey[np.ix_(rows, columns)]
        return cv2.resize(patch, (CROP_SIDE, CROP_SIDE), interpolation=cv2.INTER_AREA)

    def scene(self) -> bytes:
        height, width = self._grey.shape
        scale = min(SCENE_SIDE / max(height, width), 1)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        small = cv2.resize(self._grey, size, interpolation=cv2.INTER_AREA)
        low, high = np.percentile(small[::3, ::3], (0.2, 99.9))
        return _webp(small, low, high, SCENE_QUALITY)


def strip_of(crops: list[Array]) -> bytes:
    """Joins the crops with a common contrast, so that a fading target is seen to fade."""
    levelled = np.array([crop - np.median(crop) for crop in crops])
    low, high = np.median(levelled.min((1, 2))), np.median(levelled.max((1, 2)))
    room = 0.08 * (high - low)
    return _webp(np.hstack(list(levelled)), low - room, high + room, CROP_QUALITY)


def _webp(grey: Array, low: float, high: float, quality: int) -> bytes:
    shown = ((grey - low) * (255 / max(high - low, 1e-6))).clip(0, 255).astype(np.uint8)
    return cv2.imencode(".webp", shown, [cv2.IMWRITE_WEBP_QUALITY, quality])[1].tobytes()
