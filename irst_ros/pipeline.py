"""The processing steps for one frame. The node, the commands and the benchmarks all use this."""

import math
import threading
from dataclasses import replace

import numpy as np

from irst_ros.arrays import Array
from irst_ros.describing import located, tracks_of
from irst_ros.detection.detector import Detector
from irst_ros.errors import InputError
from irst_ros.hot_spots import HotSpots
from irst_ros.imaging.front_end import Picture
from irst_ros.imaging.preparation import Preparation, PreparedFrame
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.poses import Pose
from irst_ros.measuring import Measurer
from irst_ros.results import Result, Status
from irst_ros.settings import HOT_SPOT, Settings, is_live
from irst_ros.tracking.lock import RecentFrames
from irst_ros.tracking.measurements import Measurement, Scan, Step
from irst_ros.tracking.reidentification import Reidentifier
from irst_ros.tracking.report import is_reported, to_detection
from irst_ros.tracking.score import ScoreModel
from irst_ros.tracking.tracker import Tracker
from irst_ros.tracking.tracks import TrackState

MAX_SHUTTER_SECONDS = 1.0


class Pipeline:
    """Finds and follows targets in one camera's frames.

    Any thread may call `process`, `lock`, `unlock`, `reset` and `retune`. The two stages of
    `process` share no state, so `prepare` can also run in a thread of its own, some frames ahead.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self._preparation = Preparation(self.settings)
        self._detector = Detector(
            self.settings.detector.trained_only(), self.settings.input.polarity
        )
        self._measurer = Measurer(self.settings, self._detector)
        self._tracker = self.new_tracker(self.settings)
        self._hot_spots, self._reidentifier = HotSpots(), Reidentifier(self._tracker.new_id)
        self._between_frames = threading.Lock()
        self._picture: Picture | None = None
        self._recent, self._seconds = RecentFrames(), 0.0
        self._early_lock: tuple[int, float, float] | None = None

    @property
    def engine_name(self) -> str:
        return self._detector.engine.name

    def new_tracker(self, settings: Settings) -> Tracker:
        """A separate tracker, for replaying this pipeline's scans."""
        return Tracker(settings, ScoreModel.bundled(self._detector.architecture.has_verifier))

    def process(
        self,
        image: Array,
        stamp: float,
        camera: CameraModel | None = None,
        rotation: Array | Pose | None = None,
    ) -> Result:
        """Processes the next frame. `stamp` is in seconds.

        With a `camera`, tracks get bearings. `rotation` (3×3) maps the camera's optical frame to a
        fixed frame with z up, and bearings are then in that frame. If `camera.fixed_frame` is set,
        bearings need it. For ground positions, pass a full `Pose` as `rotation`.
        """
        with self._between_frames:
            frame = self.prepare(image, stamp, camera, rotation)
            try:
                return self.track(frame)
            except BaseException:
                self._preparation.reset()  # the two stages are no longer synchronised
                raise

    def prepare(
        self, image: Array, stamp: float, camera: CameraModel | None, rotation: Array | Pose | None
    ) -> PreparedFrame:
        """Crop, repair and condition the frame, and estimate the camera's motion."""
        if not (rotation is None or isinstance(rotation, Pose)):
            rotation = Pose.from_rotation(rotation)
        return self._preparation(image, float(stamp), camera, rotation)

    def track(self, frame: PreparedFrame) -> Result:
        """Detects and measures targets, updates the tracks, and adds their bearings."""
        if frame.is_repeat:
            return self._located(self._repeated(frame), frame)
        picture, step, tracker = frame.picture, _step_of(frame), self._tracker
        if frame.position == 0:
            self._restart(picture)
        self._picture, self._seconds = picture, self._seconds + step.seconds
        heatmap = None
        if self.settings.tracker.mode != "attention":
            heatmap = self._detector.propose(picture, frame.motion, step.seconds)
        rois = tracker.predict(step)
        found = self._measurer.measure(picture, step, heatmap, rois)
        scan = Scan(step, found)
        if heatmap is not None:
            layers = self._detector.layer_velocities()
            scan = Scan(step, self._with_hot_spots(picture, found), layers)
        hypotheses = tracker.update(scan)
        self._recent.add(frame.stamp, step, tracker.tracks)
        if self._early_lock is not None:
            (track_id, x, y), self._early_lock = self._early_lock, None
            self._lock_new(picture, track_id, *(np.array([x, y]) - picture.origin))
            hypotheses = [*(t for t in hypotheses if t.state == TrackState.LOST), *tracker.tracks]
        taken = {t.id: t.latest for t in tracker.tracks if not (t.time_since_update or t.is_shared)}
        self._measurer.remember(picture, rois, [t.roi() for t in tracker.tracks], taken)
        tracks = tracks_of(hypotheses, rois, picture, self.settings)
        status = Status.RUNNING
        if picture.is_flat:
            status = Status.BLIND
        elif self._seconds <= self.settings.detector.window_seconds:
            status = Status.WARMING_UP
        self._last: Result = Result(
            [],
            tracks,
            status,
            picture.source_shape,
            picture.origin,
            heatmap,
            list(self._measurer.latest_responses.values()),
            frame.motion.quality,
            scan=scan,
        )
        return self._located(self._last, frame)

    def _with_hot_spots(self, picture: Picture, found: list[Measurement]) -> list[Measurement]:
        if HOT_SPOT not in self.settings.detector.still_targets:
            return found
        spots = (track for track in self._tracker.tracks if track.kind == HOT_SPOT)
        tracked = [(spot.filter.x, spot.filter.y, spot.size) for spot in spots]
        return self._hot_spots.merged(picture, found, tracked, self.settings)

    def _restart(self, picture: Picture) -> None:
        self._detector.restart(picture.conditioned.shape, picture.visible)
        self._tracker.end_all()
        self._measurer.clear()
        self._recent, self._seconds = RecentFrames(), 0.0

    def _repeated(self, frame: PreparedFrame) -> Result:
        """A repeated image adds no information. If it stays frozen, all tracks end."""
        if frame.interval <= MAX_SHUTTER_SECONDS:
            tracks = [track for track in self._last.tracks if track.state != TrackState.LOST]
            return replace(self._last, tracks=tracks, scan=None)
        self._tracker.end_all()
        tracks = tracks_of(self._tracker.take_ended(), [], frame.picture, self.settings)
        return replace(self._last, tracks=tracks, status=Status.BLIND, scan=None)

    def _located(self, result: Result, frame: PreparedFrame) -> Result:
        """Adds bearings, positions, public ids and the detections to a result."""
        tracks, camera = result.tracks, frame.camera
        if self.settings.camera.fixed_frame and frame.pose is None:
            camera = None
        if camera is not None:
            tracks = located(tracks, camera, frame.pose, self.settings.ground)
        tracks = self._reidentifier.update(tracks, 0.0 if frame.is_repeat else frame.interval)
        return replace(
            result,
            detections=[to_detection(track) for track in tracks if is_reported(track)],
            tracks=tracks,
            has_bearings=camera is not None,
            places=self._reidentifier.places(),
        )

    def lock(
        self,
        x: float | None = None,
        y: float | None = None,
        *,
        track_id: int = 0,
        stamp: float | None = None,
    ) -> int:
        """Locks on the object at a pixel, or on a track, and returns the track's id.

        The pixel refers to the frame with that `stamp`. Without one it refers to the latest frames,
        or to the first frame if none has arrived yet.
        """
        with self._between_frames:
            if (mode := self.settings.tracker.mode) not in ("fused", "attention"):
                raise InputError(f"tracker.mode '{mode}' has no attention tracker to lock with")
            if not (track_id := self._reidentifier.own_id(track_id)):
                if x is None or y is None:
                    raise InputError("a lock needs a pixel's x and y, or a track id")
                if not (math.isfinite(x) and math.isfinite(y) and min(x, y) >= -0.5):
                    raise InputError(f"cannot lock on ({x:g}, {y:g}): that is outside the image")
                if self._picture is None:
                    self._early_lock = self._tracker.new_id(), x, y
                    return self._early_lock[0]
                x, y = (np.array([x, y]) - self._picture.origin).tolist()
                living = {track.id for track in self._tracker.tracks}
                if not (track_id := self._recent.track_at(x, y, stamp, living)):
                    track_id = self._tracker.new_id()
                    self._lock_new(self._picture, track_id, *self._recent.now(x, y, stamp))
            self._tracker.lock(track_id)
            assert self._picture is not None
            self._measurer.remember(self._picture, [], [t.roi() for t in self._tracker.tracks], {})
            return self._reidentifier.public_id(track_id)

    def _lock_new(self, picture: Picture, track_id: int, x: float, y: float) -> None:
        """Starts a locked track. It replaces a track that has just started on that object."""
        tracks = self._tracker.tracks
        same = [
            t
            for t in tracks
            if not t.age and math.dist((x, y), (t.filter.x, t.filter.y)) < 3 + t.size / 2
        ]
        at = same[0].latest if same else self._measurer.object_at(picture, x, y)
        self._tracker.tracks = [track for track in tracks if track not in same]
        self._tracker.lock(track_id, at)

    def unlock(self) -> None:
        """Releases the lock. The track then continues or ends by its score, like any other."""
        with self._between_frames:
            self._early_lock = None
            self._tracker.unlock()

    def reset(self) -> None:
        """Forgets all frames, tracks and positions. Ids are not reused.

        The next result reports the tracks as lost.
        """
        with self._between_frames:
            self._preparation.reset()
            self._tracker.end_all()
            self._reidentifier.forget()
            self._picture = self._early_lock = None

    def retune(self, settings: Settings) -> None:
        """Change the settings that may change between frames, such as the thresholds."""
        before = self.settings.flat()
        for name, value in settings.flat().items():
            if value != before[name] and not is_live(name):
                raise InputError(f"{name} cannot change while frames are being processed")
        with self._between_frames:
            self.settings = self._tracker.settings = settings
            self._preparation.retune(settings)


def _step_of(frame: PreparedFrame) -> Step:
    motion, shape = frame.motion, frame.picture.conditioned.shape
    return Step(
        frame.interval, np.linalg.inv(motion.to_previous), motion.error, motion.uncertainty, shape
    )
