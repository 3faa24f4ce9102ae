"""Converts a camera's grey frame to the images that the detector and the tracker use."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.conditioning import clutter_level, compress, high_pass, shrunk, thumbnail
from irst_ros.imaging.data_rows import DataRows
from irst_ros.imaging.defects import DefectMap, parse_defects
from irst_ros.imaging.geometry import is_inside
from irst_ros.imaging.image_files import read_image
from irst_ros.settings import InputSettings

# Frame sizes (height, width) that occur only when a camera adds data rows, and the rows to crop at
# the top and bottom. Telemetry can be at either end, so both ends are cropped.
PACKED_LAYOUTS = {
    (514, 640): (2, 2),  # FLIR Boson 640
    (258, 320): (2, 2),  # FLIR Boson 320
    (122, 160): (2, 2),  # FLIR Lepton 3
    (384, 256): (0, 192),  # InfiRay P2 Pro
}


@dataclass(frozen=True)
class Picture:
    """The versions of one frame that later stages need. All are cropped."""

    intensity: Array
    coarse_intensity: Array
    conditioned: Array
    level: float
    """The clutter level: the intensity that is one unit of the conditioned image."""
    thumbnail: Array
    shrink: int
    """The thumbnail's downsampling factor."""
    is_flat: bool
    is_8_bit: bool
    visible: Array | None
    """True where `input.mask` does not hide the scene."""
    origin: Array
    """The source pixel where the cropped image begins."""
    source_shape: tuple[int, ...]

    def shows(self, points: Array) -> Array:
        """Which of these points (N, 2) are in the image, and not behind the mask."""
        shown = is_inside(points, self.conditioned.shape)
        if self.visible is not None:
            columns, rows = np.rint(points[shown]).astype(int).T
            shown[shown] = self.visible[rows, columns]
        return shown


def read_mask(settings: InputSettings) -> Array | None:
    """True where the camera sees the scene."""
    if not settings.mask:
        return None
    image = read_image(Path(settings.mask).expanduser())
    return np.atleast_3d(image).max(2) > 0


def crop_window(settings: InputSettings, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of a frame that hold the image."""
    height, width = shape
    top, bottom = settings.crop_top, settings.crop_bottom
    if settings.crop_known_layouts and not (top or bottom):
        top, bottom = PACKED_LAYOUTS.get((height, width), (0, 0))
    left, right = settings.crop_left, settings.crop_right
    if top + bottom >= height or left + right >= width:
        raise InputError(f"the input.crop settings leave nothing of a {width}×{height} frame")
    return slice(top, height - bottom), slice(left, width - right)


class FrontEnd:
    """Crops, masks, repairs and conditions the frames of one size."""

    def __init__(self, settings: InputSettings, mask: Array | None, shape: tuple[int, ...]) -> None:
        height, width = shape
        rows, columns = self._window = crop_window(settings, shape)
        self.origin = np.array([columns.start, rows.start], float)
        self.shape = (rows.stop - rows.start, columns.stop - columns.start)
        if mask is not None and mask.shape != shape:
            size = f"{mask.shape[1]}×{mask.shape[0]}"
            raise InputError(f"{settings.mask}: the mask is {size}, and the frame {width}×{height}")
        self.visible = None if mask is None else mask[self._window]
        if self.visible is not None and not self.visible.any():
            raise InputError(f"{settings.mask}: the mask is all black, which hides everything")
        self._negates = settings.polarity == "cold"
        self._source_shape, self._learns_defects = shape, settings.repair_defects
        self._data_rows = DataRows()
        self.defects = DefectMap(self.shape, parse_defects(settings.defects, shape) - self.origin)

    def __call__(self, frame: Array) -> Picture:
        """`frame` must be float32, and may be modified."""
        intensity = np.ascontiguousarray(frame[self._window])
        sample = intensity[::31, ::31]
        is_8_bit = bool((sample == sample.round().clip(0, 255)).all())
        if self._negates:
            np.negative(intensity, out=intensity)
        self._data_rows.cover(intensity)
        self.defects.repair(intensity)
        detail = high_pass(intensity, self.visible)
        level = clutter_level(detail, self.visible)
        if self._learns_defects:
            self.defects.learn(detail, level)
        conditioned = compress(detail, level)
        small, shrink = thumbnail(conditioned)
        low, high, _, _ = cv2.minMaxLoc(intensity)
        return Picture(
            intensity,
            shrunk(intensity),
            conditioned,
            level,
            small,
            shrink,
            low == high,
            is_8_bit,
            self.visible,
            self.origin,
            self._source_shape,
        )
