"""Chooses the camera model for a frame's pixels."""

import logging

from irst_ros.errors import InputError
from irst_ros.locating.camera import CameraModel, Region

logger = logging.getLogger(__name__)


class Optics:
    """For the frames of one size. The regions are those of `CameraModel.fitted`."""

    def __init__(
        self, field_of_view: float, frame: Region, picture: Region, cropped: Region
    ) -> None:
        self._regions = frame, picture, cropped
        self._ideal: CameraModel | None = None
        if field_of_view:
            ideal = CameraModel.from_field_of_view(field_of_view, picture.width, picture.height)
            self._ideal = ideal.fitted(*self._regions)
        self._has_warned = False

    def model(self, calibrated: CameraModel | None) -> CameraModel | None:
        """The calibration where it fits the frames, else the field of view, else none."""
        try:
            return self._ideal if calibrated is None else calibrated.fitted(*self._regions)
        except InputError as error:
            if not self._has_warned:
                logger.warning("ignoring the calibration: %s", error)
            self._has_warned = True
            return self._ideal
