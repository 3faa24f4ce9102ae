"""Regions of interest, resampled so that any target is a few cells wide."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from irst_ros.appearance.ldn import ldn_codes
from irst_ros.arrays import Array

TARGET_CELLS = 4.0


class Region(NamedTuple):
    centre: Array
    cell: float
    """Pixels per cell."""
    sign: int = 1
    """-1 for a cold target, whose crop is then negated."""
    background: tuple[Array, Array] | None = None
    """An earlier image to subtract, and the homography to its pixels."""


def region_around(x: float, y: float, size: float, sign: int = 1) -> Region:
    # Centring on a whole pixel avoids interpolation, which would blur a small target.
    return Region(np.array([round(x), round(y)], float), max(size / TARGET_CELLS, 1.0), sign)


def cut_regions(image: Array, regions: Sequence[Region], side: int) -> Array:
    """Square crops (N, 2, side, side): the image stream and the LDN stream."""
    crops = np.empty((len(regions), side + 2, side + 2), np.float32)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for crop, ((x, y), cell, sign, background) in zip(crops, regions, strict=True):
        half = cell * (side + 1) / 2
        to_image = np.array([[cell, 0, x - half], [0, cell, y - half], [0, 0, 1]])
        cv2.warpAffine(image, to_image[:2], crop.shape, crop, flags)
        if background is not None:
            crop -= cv2.warpPerspective(
                background[0], background[1] @ to_image, crop.shape, flags=flags
            )
        crop *= sign
    streams = np.empty((len(regions), 2, side, side), np.float32)
    streams[:, 0] = crops[:, 1:-1, 1:-1]
    streams[:, 1] = ldn_codes(crops) / 8 - 4
    return streams
