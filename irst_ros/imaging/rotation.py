"""Camera motion from the pose in tf, for images with too little texture to register."""

import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.geometry import centre_of, transform, translation
from irst_ros.imaging.motion import Motion
from irst_ros.locating.camera import CameraModel

# On clear sky, registration locks on the sensor's fixed pattern and reports no motion.
STILL_PIXELS, MOVED_PIXELS = 0.15, 0.75


class RotationAid:
    def __init__(self, origin: Array, shape: tuple[int, ...]) -> None:
        self._to_cropped = translation(*-origin)
        self._centre = centre_of(shape)[None]
        self._to_previous_pixels: Array | None = None

    def correct(self, seen: Motion, camera: CameraModel | None, rotation: Array | None) -> Motion:
        """Returns `seen`, or the motion from the rotation if the image could not show it."""
        previous, self._to_previous_pixels = self._to_previous_pixels, None
        if camera is None or rotation is None:
            return seen
        self._to_previous_pixels = self._to_cropped @ camera.matrix @ np.transpose(rotation)
        if previous is None:
            return seen
        measured = previous @ np.linalg.inv(self._to_previous_pixels)
        # It turned by about 90° or more.
        if measured[2, :2] @ self._centre[0] + measured[2, 2] < 0.1:
            return seen
        stuck = (
            self._shift(seen.to_previous) < STILL_PIXELS and self._shift(measured) > MOVED_PIXELS
        )
        return Motion(measured, 0.0, error=0.5) if stuck or not seen.is_known else seen

    def _shift(self, homography: Array) -> float:
        return float(np.abs(transform(homography, self._centre) - self._centre).max())
