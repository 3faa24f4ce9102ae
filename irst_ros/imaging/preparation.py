"""Everything that happens to a frame before the detector: timing, conditioning, registration."""

from dataclasses import dataclass, replace

import numpy as np

from irst_ros.arrays import Array
from irst_ros.clock import Clock
from irst_ros.imaging.front_end import PACKED_LAYOUTS, FrontEnd, Picture, read_mask
from irst_ros.imaging.intensity import to_intensity
from irst_ros.imaging.motion import Motion, MotionEstimator
from irst_ros.imaging.rotation import RotationAid
from irst_ros.locating.camera import CameraModel, Region
from irst_ros.locating.optics import Optics
from irst_ros.locating.poses import Pose
from irst_ros.settings import Settings


@dataclass(frozen=True)
class PreparedFrame:
    picture: Picture
    motion: Motion
    interval: float
    """Seconds since the last frame that was not a repeat."""
    camera: CameraModel | None
    """Fitted to the source frame's pixels."""
    pose: Pose | None
    position: int
    """How many different frames came before it in this sequence."""
    stamp: float
    is_repeat: bool = False


class Preparation:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._mask = read_mask(settings.input)
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Array, PreparedFrame] | None = None

    def retune(self, settings: Settings) -> None:
        self._settings = settings
        if self._last is not None:
            self._optics = self._new_optics(self._last[1].picture.source_shape)

    def _new_optics(self, shape: tuple[int, ...]) -> Optics:
        return Optics(self._settings.camera.field_of_view, *regions_of(self._front_end, shape))

    def _restart(self, shape: tuple[int, ...]) -> None:
        self.reset()
        self._front_end = FrontEnd(self._settings.input, self._mask, shape)
        self._clock, self._unseen = Clock(), 0.0
        self._motion = MotionEstimator()
        self._rotation_aid = RotationAid(self._front_end.origin, self._front_end.shape)
        self._optics = self._new_optics(shape)

    def __call__(
        self, image: Array, stamp: float, camera: CameraModel | None, pose: Pose | None
    ) -> PreparedFrame:
        intensity = to_intensity(image)
        if self._starts_new_sequence(image, stamp):
            self._restart(intensity.shape)
        self._unseen += self._clock.tick(stamp)
        if self._last is not None and _are_equal(image, self._last[0]):
            repeat = replace(self._last[1], interval=self._unseen, is_repeat=True)
            # A repeated image keeps its first pose. If only one of the two copies has a pose, the
            # bearings would be in the wrong coordinate frame, so none are given.
            is_same_frame = (pose is None) == (repeat.pose is None)
            return repeat if is_same_frame else replace(repeat, camera=None)
        interval, self._unseen = self._unseen, 0.0
        camera = self._optics.model(camera)
        picture = self._front_end(intensity)
        motion = self._motion.update(picture)
        motion = self._rotation_aid.correct(motion, camera, _exact_rotation(camera, pose))
        position = 0 if self._last is None else self._last[1].position + 1
        frame = PreparedFrame(picture, motion, interval, camera, pose, position, stamp)
        self._last = image.copy(), frame
        return frame

    def _starts_new_sequence(self, image: Array, stamp: float) -> bool:
        if self._last is None or self._clock.has_jumped(stamp):
            return True
        return (image.shape, image.dtype) != (self._last[0].shape, self._last[0].dtype)


def _exact_rotation(camera: CameraModel | None, pose: Pose | None) -> Array | None:
    """None for an extrapolated pose whose error exceeds half a pixel: it would add false motion."""
    if camera is None or pose is None:
        return None
    return pose.rotation if camera.matrix[0, 0] * np.sqrt(pose.variance) < 0.5 else None


def regions_of(front_end: FrontEnd, shape: tuple[int, ...]) -> tuple[Region, Region, Region]:
    """Three regions: the whole frame, the image without data rows, and the cropped image."""
    height, width = shape
    left, top = map(int, front_end.origin)
    frame, cropped = Region(0, 0, width, height), Region(left, top, *front_end.shape[::-1])
    above, below = PACKED_LAYOUTS.get((height, width), (0, 0))
    is_packed = top >= above and top + cropped.height <= height - below
    return frame, Region(0, above, width, height - above - below) if is_packed else frame, cropped


def _are_equal(first: Array, second: Array) -> bool:
    # One row tells most frames apart.
    middle = len(first) // 2
    return all(
        np.array_equal(a, b, equal_nan=first.dtype.kind == "f")
        for a, b in ((first[middle], second[middle]), (first, second))
    )
