"""The camera's geometry: from pixels to rays in its optical frame (z forward, x right, y down)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError

COEFFICIENTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4, "fisheye": 4}
FISHEYES = ("equidistant", "fisheye")
CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-9)


class Region(NamedTuple):
    """A rectangle of a frame's pixels."""

    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True)
class CameraModel:
    matrix: Array
    """The intrinsic matrix: from distorted rays to pixels."""
    distortion: Array
    is_fisheye: bool = False
    size: tuple[int, int] | None = None
    """The width and height of the images that it describes; None for whatever images arrive."""

    @classmethod
    def from_field_of_view(cls, degrees: float, width: int, height: int) -> "CameraModel":
        """An ideal lens with this horizontal field of view."""
        focal = width / 2 / math.tan(math.radians(degrees) / 2)
        matrix = [[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]]
        return cls(np.array(matrix), np.zeros(5), size=(width, height))

    @classmethod
    def from_calibration(
        cls,
        k: Sequence[float],
        d: Sequence[float] = (),
        model: str = "plumb_bob",
        binning: tuple[int, int] = (1, 1),
        roi_offset: tuple[int, int] = (0, 0),
        size: tuple[int, int] | None = None,
    ) -> "CameraModel":
        """From CameraInfo's fields. Binning 0 means 1.

        `size` is the ROI's, or else the calibration's. It and the offset are in unbinned pixels.
        """
        matrix = np.array(k, float).reshape(3, 3)
        if not matrix[2].any():  # some drivers fill in only the four usual numbers
            matrix[2, 2] = 1
        is_finite = np.isfinite([*matrix.flat, *d]).all()
        if not (is_finite and min(matrix[0, 0], matrix[1, 1], np.linalg.det(matrix)) > 0):
            raise InputError("the camera is not calibrated: its matrix k has no focal length")
        if any(d) and model not in COEFFICIENTS:
            raise InputError(f"the distortion model '{model}' is none of {', '.join(COEFFICIENTS)}")
        is_fisheye = model in FISHEYES
        count = 4 if is_fisheye else 14
        if any(d[count:]):
            raise InputError(f"{model} takes {COEFFICIENTS[model]} coefficients, not {len(d)}")
        distortion = np.zeros(count)
        distortion[: len(d)] = d[:count]
        bins = np.maximum(binning, 1)
        matrix = _resizing(1 / bins, -np.array(roi_offset, float) / bins) @ matrix
        binned = size and (int(size[0] // bins[0]), int(size[1] // bins[1]))
        return cls(matrix, distortion, is_fisheye, binned)

    def fitted(self, frame: Region, picture: Region, cropped: Region) -> "CameraModel":
        """Adapts the model to a frame whose size may differ from the calibrated images.

        `picture` is the frame without the camera's data rows, and `cropped` is the part in use.
        """
        if self.size is None:
            return self
        width, height = self.size
        exact = [r for r in (frame, picture, cropped) if (r.width, r.height) == self.size]
        # Resizing rounds each side to whole pixels, and a packed frame's crop has a margin.
        similar = [
            r for r in (picture, frame) if abs(r.width * height / (r.height * width) - 1) < 0.02
        ]
        if not exact + similar:
            raise InputError(
                f"the calibration is for {width}×{height} images, but these are"
                f" {frame.width}×{frame.height}, which is another aspect ratio"
            )
        region = (exact + similar)[0]
        scale = np.array([region.width / width, region.height / height])
        if region is picture and picture != frame:
            scale[1] = scale[0]
        margin = (np.array([region.width, region.height]) - scale * self.size) / 2
        matrix = _resizing(scale, margin + region[:2]) @ self.matrix
        return replace(self, matrix=matrix, size=(frame.width, frame.height))

    def rays(self, pixels: Array) -> Array:
        """Unit vectors (N, 3) for pixels (N, 2)."""
        points = np.ascontiguousarray(pixels, float).reshape(-1, 1, 2)
        distorted, unit = cv2.perspectiveTransform(points, np.linalg.inv(self.matrix)), np.eye(3)
        if self.is_fisheye:
            normalised = cv2.fisheye.undistortPoints(distorted, unit, self.distortion)
        else:
            # The default of five iterations is off by pixels near a wide lens's corners.
            # OpenCV 4 keeps the variant that takes criteria under another name.
            undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
            normalised = undistort(
                distorted, unit, self.distortion, R=None, P=None, criteria=CONVERGED
            )
        rays = np.column_stack([normalised[:, 0], np.ones(len(points))])
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)

    def pixels(self, normalised: Array) -> Array:
        """Pixels (N, 2) for rays given as x/z and y/z (N, 2)."""
        points = np.ascontiguousarray(normalised, float)[:, None]
        unit, zero = np.eye(3), np.zeros(3)
        if self.is_fisheye:
            distorted = cv2.fisheye.distortPoints(points, unit, self.distortion)
        else:
            rays = np.column_stack([normalised, np.ones(len(normalised))])
            distorted = cv2.projectPoints(rays, zero, zero, unit, self.distortion)[0]
        return cv2.perspectiveTransform(distorted, self.matrix)[:, 0]


def _resizing(scale: Array, shift: Array) -> Array:
    """Scales about the image's corner, which is half a pixel before the first pixel's centre."""
    x, y = shift + (scale - 1) / 2
    return np.array([[scale[0], 0, x], [0, scale[1], y], [0, 0, 1]])
