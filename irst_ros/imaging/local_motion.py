"""Residual optical flow: the parallax that remains after alignment by one homography."""

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.conditioning import COARSE
from irst_ros.imaging.geometry import enlargement, warp

MIN_SIDE = 16
REGIONS = 5, 6
_ENLARGE = enlargement(COARSE)
_RING = np.pad(np.zeros((3, 3), np.uint8), 1, constant_values=1)


def without_spots(coarse: Array) -> Array:
    """Removes isolated spots but not lines. On clear sky, the flow would follow a formation."""
    return cv2.min(cv2.max(coarse, cv2.erode(coarse, _RING)), cv2.dilate(coarse, _RING))


def by_region(flow: Array) -> Array:
    """(N, 2): the median flow in each grid cell. Each large layer dominates some cell."""
    rows, columns = REGIONS
    # Not cv2.resize, which fails on a field of one pixel in OpenCV 4.5.
    y = np.arange(rows * 7) * flow.shape[0] // (rows * 7)
    x = np.arange(columns * 7) * flow.shape[1] // (columns * 7)
    samples = flow[y[:, None], x]
    cells = samples.reshape(rows, 7, columns, 7, 2).transpose(0, 2, 4, 1, 3).reshape(-1, 2, 49)
    return np.partition(cells, 24)[..., 24]


class LocalMotion:
    """Dense flow on coarse images. A patch spans 32 px, so a small target seldom dominates one."""

    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)
        self._flow.setPatchStride(5)
        self._flow.setGradientDescentIterations(6)

    def __call__(self, current: Array, older: Array, to_older: Array) -> Array:
        """For each coarse pixel, its shift to the aligned older frame, in full-size pixels."""
        if min(current.shape) < MIN_SIDE:
            return np.zeros((*current.shape, 2), np.float32)
        to_coarse = np.linalg.inv(_ENLARGE) @ to_older @ _ENLARGE
        aligned = warp(
            older, to_coarse, older.shape, dst=current.copy(), borderMode=cv2.BORDER_TRANSPARENT
        )
        return COARSE * self._flow.calc(*map(without_spots, (current, aligned)), None)  # type: ignore[call-overload]
