"""The camera's geometry: from pixels to rays in its optical frame (z forward, x right, y down)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError

# REP 103: a body frame has x forward, y left and z up.
OPTICAL_TO_BODY = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
COEFFICIENTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}
CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-6)


@dataclass(frozen=True)
class CameraModel:
    matrix: Array
    """The intrinsic matrix, in the pixels of the frames as they arrive."""
    distortion: Array
    is_fisheye: bool = False

    @classmethod
    def from_field_of_view(cls, degrees: float, width: int, height: int) -> "CameraModel":
        """An ideal lens with this horizontal field of view."""
        focal = width / 2 / math.tan(math.radians(degrees) / 2)
        matrix = [[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]]
        return cls(np.array(matrix), np.zeros(5))

    @classmethod
    def from_calibration(
        cls,
        k: Sequence[float],
        d: Sequence[float] = (),
        model: str = "plumb_bob",
        binning: tuple[int, int] = (1, 1),
        roi_offset: tuple[int, int] = (0, 0),
    ) -> "CameraModel":
        """From CameraInfo's fields. The ROI is in unbinned pixels, and binning 0 means 1."""
        matrix = np.array(k, float).reshape(3, 3)
        if not (np.isfinite([*k, *d]).all() and matrix[0, 0] > 0 and matrix[1, 1] > 0):
            raise InputError("the camera is not calibrated: its matrix k has no focal length")
        if any(d) and model not in COEFFICIENTS:
            raise InputError(f"the distortion model '{model}' is none of {', '.join(COEFFICIENTS)}")
        is_fisheye = model == "equidistant"
        room = 4 if is_fisheye else 14
        if any(d[room:]):
            raise InputError(f"{model} takes {COEFFICIENTS[model]} coefficients, not {len(d)}")
        distortion = np.zeros(room)
        distortion[: len(d)] = d[:room]
        for axis in (0, 1):
            bins = max(binning[axis], 1)
            # A binned pixel's centre is the middle of the pixels that it gathers.
            matrix[axis, 2] -= roi_offset[axis] + (bins - 1) / 2
            matrix[axis] /= bins
        return cls(matrix, distortion, is_fisheye)

    def rays(self, pixels: Array) -> Array:
        """Unit vectors (N, 3) for pixels (N, 2)."""
        points = np.ascontiguousarray(pixels, float).reshape(-1, 1, 2)
        if self.is_fisheye:
            flat = cv2.fisheye.undistortPoints(points, self.matrix, self.distortion)
        else:
            # The default of five iterations is off by pixels near a wide lens's corners.
            # OpenCV 4 keeps the variant that takes criteria under another name.
            undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
            flat = undistort(
                points, self.matrix, self.distortion, R=None, P=None, criteria=CONVERGED
            )
        rays = np.column_stack([flat[:, 0], np.ones(len(points))])
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)
