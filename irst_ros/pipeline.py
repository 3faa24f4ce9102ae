"""A frame's whole way through. The node, the commands and the benchmarks all call this."""

import threading
from dataclasses import replace

from irst_ros.arrays import Array
from irst_ros.detection.detector import Detector
from irst_ros.detection.heatmap import Heatmap
from irst_ros.errors import InputError
from irst_ros.imaging.preparation import Preparation, PreparedFrame
from irst_ros.locating.bearings import bearings
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.poses import Pose
from irst_ros.results import Result, Status
from irst_ros.settings import Settings, is_live
from irst_ros.tracking.tracker import Tracker
from irst_ros.tracking.tracks import TrackState

LONGEST_SHUTTER = 1.0


class Pipeline:
    """Finds and follows targets in one camera's frames.

    Any thread may call `process`, `lock`, `unlock`, `reset` and `retune`. The three stages of
    `process` share no state, so each can also run in a thread of its own, a frame apart.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self._preparation = Preparation(self.settings)
        self._detector = Detector(self.settings.detector, self.settings.input.polarity == "both")
        self._tracker = Tracker(self.settings)
        self._between_frames = threading.Lock()

    @property
    def engine_name(self) -> str:
        return self._detector.engine.name

    def process(
        self,
        image: Array,
        stamp: float,
        camera: CameraModel | None = None,
        rotation: Array | Pose | None = None,
    ) -> Result:
        """Take the next frame, stamped in seconds.

        `camera` gives the tracks bearings. `rotation` (3×3) turns the camera's optical frame into
        a fixed frame with z up; bearings are then in that frame. With `camera.fixed_frame` set,
        there are none without it.
        """
        with self._between_frames:
            frame = self.prepare(image, stamp, camera, rotation)
            try:
                return self.track(frame, self.detect(frame))
            except BaseException:
                self._preparation.reset()  # the stages are out of step now
                raise

    def prepare(
        self, image: Array, stamp: float, camera: CameraModel | None, rotation: Array | Pose | None
    ) -> PreparedFrame:
        """Crop, repair and condition the frame, and estimate the camera's motion."""
        if not (rotation is None or isinstance(rotation, Pose)):
            rotation = Pose.from_rotation(rotation)
        return self._preparation(image, float(stamp), camera, rotation)

    def detect(self, frame: PreparedFrame) -> Heatmap | None:
        """Sample older frames, align them, and fuse them in time."""
        if frame.is_repeat or self.settings.tracker.mode == "attention":
            return None
        if frame.position == 0:
            self._detector.restart(frame.picture.conditioned.shape, frame.picture.visible)
        return self._detector.detect(frame.picture, frame.motion)

    def track(self, frame: PreparedFrame, heatmap: Heatmap | None) -> Result:
        """Fuse the heatmap with the attention tracker's ROIs, and give each track a bearing."""
        if frame.is_repeat:  # which is no new evidence
            tracks = [track for track in self._last.tracks if track.state != TrackState.LOST]
            status = Status.BLIND if frame.interval > LONGEST_SHUTTER else self._last.status
            return self._located(replace(self._last, tracks=tracks, status=status), frame)
        detections, tracks, responses = self._tracker.update(frame, heatmap)
        status = Status.RUNNING
        if frame.picture.is_flat:
            status = Status.BLIND
        elif frame.position < self.settings.detector.window:
            status = Status.WARMING_UP
        shape, origin = frame.picture.source_shape, frame.picture.origin
        self._last: Result = Result(
            detections, tracks, status, shape, origin, heatmap, responses, frame.motion.quality
        )
        return self._located(self._last, frame)

    def _located(self, result: Result, frame: PreparedFrame) -> Result:
        if frame.camera is None or (self.settings.camera.fixed_frame and frame.pose is None):
            return result
        pairs = zip(result.tracks, bearings(result.tracks, frame.camera, frame.pose), strict=True)
        tracks = [replace(track, bearing=bearing) for track, bearing in pairs]
        return replace(result, tracks=tracks, has_bearings=True)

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
            self._preparation.reset()
            self._tracker.clear()

    def retune(self, settings: Settings) -> None:
        """Change the settings that may change between frames: the thresholds."""
        before = self.settings.flat()
        for name, value in settings.flat().items():
            if value != before[name] and not is_live(name):
                raise InputError(f"{name} cannot change while frames are being processed")
        with self._between_frames:
            self.settings = self._tracker.settings = settings
