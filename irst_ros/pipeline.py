"""A frame's whole way through. The node, the commands and the benchmarks all call this."""

import threading
from dataclasses import replace

import numpy as np

from irst_ros.arrays import Array
from irst_ros.clock import Clock
from irst_ros.detection.detector import Detector
from irst_ros.errors import InputError
from irst_ros.imaging.camera import CameraModel
from irst_ros.imaging.front_end import FrontEnd, read_mask
from irst_ros.imaging.intensity import to_intensity
from irst_ros.imaging.motion import MotionEstimator
from irst_ros.imaging.rotation import RotationAid
from irst_ros.results import Result, Status, TrackState
from irst_ros.settings import Settings, is_live
from irst_ros.tracking.bearings import with_bearings
from irst_ros.tracking.tracker import Tracker

LONGEST_SHUTTER = 1.0


class Pipeline:
    """Finds and follows targets in one camera's frames. Any thread may call any method."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self._mask = read_mask(self.settings.input)
        self._detector = Detector(self.settings.detector, self.settings.input.polarity == "both")
        self._tracker = Tracker(self.settings)
        self._between_frames = threading.Lock()
        self._last: tuple[Array, Result] | None = None
        self._unseen = 0.0
        """Seconds since the last frame that was not a repeat."""

    @property
    def engine_name(self) -> str:
        return self._detector.engine.name

    def process(
        self,
        image: Array,
        stamp: float,
        camera: CameraModel | None = None,
        rotation: Array | None = None,
    ) -> Result:
        """Take the next frame, stamped in seconds.

        `camera` gives the tracks bearings. `rotation` (3×3) turns the camera's optical frame into
        a fixed frame with z up; bearings are then in that frame.
        """
        intensity = to_intensity(image)
        if camera is None and (degrees := self.settings.camera.field_of_view):
            camera = CameraModel.from_field_of_view(degrees, image.shape[1], image.shape[0])
        with self._between_frames:
            if self._begins_anew(image, stamp):
                self._restart(intensity.shape)
            self._unseen += self._clock.tick(float(stamp))
            if self._last is not None and _are_equal(image, self._last[0]):
                return self._repeat(self._last[1])
            interval, self._unseen = self._unseen, 0.0

            picture = self._front_end(intensity)
            motion = self._motion.update(picture.thumbnail, picture.shrink)
            motion = self._rotation_aid.correct(motion, camera, rotation)
            heatmap = None
            if self.settings.tracker.mode != "attention":
                heatmap = self._detector.detect(picture, motion)
            tracked = self._tracker.update(picture, motion, heatmap, interval)
            tracks = with_bearings(tracked.tracks, camera, rotation) if camera else tracked.tracks

            self._frames += 1
            status = Status.RUNNING
            if picture.is_flat:
                status = Status.BLIND
            elif self._frames <= self.settings.detector.window:
                status = Status.WARMING_UP
            result = Result(
                tracked.detections,
                tracks,
                status,
                intensity.shape,
                self._front_end.origin,
                heatmap,
                tracked.responses,
                motion.quality,
            )
            self._last = image.copy(), result
            return result

    def lock(self, x: float | None = None, y: float | None = None, *, track_id: int = 0) -> int:
        """Follow the object at a pixel, or a track, whatever the detector says. Returns its id.

        The pixel is one of the latest frame, or of the first if there has been none yet.
        """
        with self._between_frames:
            if track_id:
                return self._tracker.lock_track(track_id)
            if x is None or y is None:
                raise InputError("a lock needs a pixel's x and y, or a track id")
            return self._tracker.lock_pixel(x, y)

    def unlock(self) -> None:
        """Let the locked track live or end by its evidence, like any other."""
        with self._between_frames:
            self._tracker.unlock()

    def reset(self) -> None:
        """Forget all frames and tracks. Ids go on counting."""
        with self._between_frames:
            self._last = None
            self._tracker.clear()

    def retune(self, settings: Settings) -> None:
        """Change the settings that may change between frames: the thresholds."""
        before = self.settings.flat()
        for name, value in settings.flat().items():
            if value != before[name] and not is_live(name):
                raise InputError(f"{name} cannot change while frames are being processed")
        with self._between_frames:
            self.settings = self._tracker.settings = settings

    def _begins_anew(self, image: Array, stamp: float) -> bool:
        if self._last is None:
            return True
        last = self._last[0]
        return (image.shape, image.dtype) != (last.shape, last.dtype) or self._clock.has_jumped(
            stamp
        )

    def _restart(self, shape: tuple[int, ...]) -> None:
        self._last = None
        self._front_end = FrontEnd(self.settings.input, self._mask, shape)
        self._clock = Clock()
        self._motion = MotionEstimator()
        self._rotation_aid = RotationAid(self._front_end.origin, self._front_end.shape)
        self._detector.restart(self._front_end.shape, self._front_end.visible)
        self._tracker.restart(self._front_end.origin, self._front_end.visible)
        self._frames, self._unseen = 0, 0.0

    def _repeat(self, last: Result) -> Result:
        """A repeated frame is no new evidence."""
        tracks = [track for track in last.tracks if track.state != TrackState.LOST]
        status = Status.BLIND if self._unseen > LONGEST_SHUTTER else last.status
        return replace(last, tracks=tracks, status=status)


def _are_equal(first: Array, second: Array) -> bool:
    # One row tells most frames apart.
    middle = len(first) // 2
    return all(
        np.array_equal(a, b, equal_nan=first.dtype.kind == "f")
        for a, b in ((first[middle], second[middle]), (first, second))
    )
