"""The set of tracks, frame by frame: predict, search, fuse, update, start and end."""

import itertools
import logging
import math
from typing import NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.heatmap import Heatmap, logit_of
from irst_ros.errors import InputError
from irst_ros.imaging.blobs import object_at, tighten
from irst_ros.imaging.front_end import Picture
from irst_ros.imaging.motion import Motion
from irst_ros.imaging.preparation import PreparedFrame
from irst_ros.settings import Settings
from irst_ros.tracking.appearance import AttentionTracker
from irst_ros.tracking.fusion import assign, find_candidates
from irst_ros.tracking.ground import GroundMemory
from irst_ros.tracking.hypothesis import MOST_EVIDENCE, Hypothesis, Sighting
from irst_ros.tracking.kalman import MotionFilter
from irst_ros.tracking.report import to_detection, to_track
from irst_ros.tracking.response import Response
from irst_ros.tracking.tracks import Detection, Track, TrackState

logger = logging.getLogger(__name__)

# In log-odds below the threshold: the weakest peak that starts a track, and that continues one.
START_MARGIN, CONTINUE_MARGIN = 0.3, 4.0
# The variance, in square pixels, of the camera's motion when it is known and when it is not.
KNOWN_MOTION, UNKNOWN_MOTION = 0.25, 4.0
# A long gap is no evidence that a target has gone.
LONGEST_MISS = 0.15
GOOD_MATCH = 1.0
# Below the first, a locked target is sought further out, where it must reach the second.
DOUBTFUL_MATCH, DISTANT_MATCH = -1.0, 0.5
VANISHED_MATCH = -3.0
WIDE_SEARCH_FRAMES = 8
# Below this size the optics decide how wide a target looks.
RESOLVED_PIXELS = 3.0


class Tracked(NamedTuple):
    detections: list[Detection]
    tracks: list[Track]
    responses: list[Response]


class Tracker:
    """Works in the cropped picture's pixels, and takes and gives source pixels."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        uses_attention = settings.tracker.mode in ("fused", "attention")
        self._attention = AttentionTracker(settings.tracker) if uses_attention else None
        self._ids = itertools.count(1)
        self._warned: set[str] = set()
        self.clear()

    def clear(self) -> None:
        self._tracks: list[Hypothesis] = []
        self._picture: Picture | None = None
        self._early_lock: tuple[int, float, float] | None = None

    def update(self, frame: PreparedFrame, heatmap: Heatmap | None) -> Tracked:
        picture, motion, interval = frame.picture, frame.motion, frame.interval
        if frame.position == 0:  # a lock that was asked for before this frame still holds
            self._tracks, self._ground = [], GroundMemory()
        self._picture = picture
        threshold = logit_of(self.settings.detector.threshold)
        peaks = self._peaks(picture, heatmap, threshold)
        self._predict(motion, interval)
        self._search(picture.conditioned)
        candidates = find_candidates(self._tracks, peaks, heatmap, threshold - START_MARGIN)
        matched = assign(self._tracks, candidates, threshold)
        self._correct(picture, {t: sighting for t, (_, sighting) in matched.items()}, interval)
        if self._early_lock is not None:
            early, self._early_lock = self._early_lock, None
            self._lock_object(picture, *early)
        self._start(picture, np.delete(candidates, [c for c, _ in matched.values()], 0), threshold)
        self._learn(picture)
        self._ground.remember(
            picture.conditioned, {t.id: (t.filter.x, t.filter.y) for t in self._tracks}
        )
        return self._report(picture.origin, threshold)

    def lock_pixel(self, x: float, y: float) -> int:
        self._check_can_lock()
        if not (math.isfinite(x) and math.isfinite(y) and min(x, y) >= -0.5):
            raise InputError(f"cannot lock on ({x:g}, {y:g}): that is outside the picture")
        if self._picture is None:
            self._early_lock = next(self._ids), x, y
            return self._early_lock[0]
        here = (x, y) - self._picture.origin
        distances = {
            math.dist(here, (t.filter.x, t.filter.y)) - t.size / 2: t for t in self._tracks
        }
        if distances and min(distances) < 3:
            return self.lock_track(distances[min(distances)].id)
        return self._lock_object(self._picture, next(self._ids), x, y)

    def lock_track(self, track_id: int) -> int:
        self._check_can_lock()
        track = next((track for track in self._tracks if track.id == track_id), None)
        if track is None or self._picture is None:
            raise InputError(f"cannot lock on track {track_id}: there is no such track now")
        self.unlock()
        track.locked, track.evidence = True, MOST_EVIDENCE
        track.state = max(track.state, TrackState.CONFIRMED)
        self._learn(self._picture)
        return track_id

    def unlock(self) -> None:
        self._early_lock = None
        for track in self._tracks:
            track.locked = False

    def _check_can_lock(self) -> None:
        if self._attention is None:
            raise InputError(
                f"tracker.mode '{self.settings.tracker.mode}' has no attention tracker to lock with"
            )

    def _lock_object(self, picture: Picture, track_id: int, x: float, y: float) -> int:
        here_x, here_y = ((x, y) - picture.origin).tolist()
        if not _is_in_view(picture, here_x, here_y):
            raise InputError(f"cannot lock on ({x:g}, {y:g}): that is outside the picture")
        sign = _sign_at(picture, here_x, here_y)
        here_x, here_y, width, height = object_at(sign * picture.intensity, here_x, here_y)
        self._tracks.append(
            Hypothesis(track_id, MotionFilter(here_x, here_y, 0.25), width, height, sign)
        )
        return self.lock_track(track_id)

    def _peaks(self, picture: Picture, heatmap: Heatmap | None, threshold: float) -> Array:
        if heatmap is None:
            return np.empty((0, 5))
        limit = self.settings.detector.max_candidates
        peaks = heatmap.peaks(threshold - CONTINUE_MARGIN, limit + 1)
        if len(peaks) > limit and peaks[-1, 4] > threshold:
            self._warn_once(f"more than {limit} peaks (detector.max_candidates)")
        if picture.visible is not None:
            peaks = peaks[picture.visible[tuple(np.rint(peaks[:, 1::-1].T).astype(int))]]
        return peaks[:limit]

    def _predict(self, motion: Motion, interval: float) -> None:
        self._ground.advance(motion)
        self._fringe = self._ground.fringe
        to_current = np.linalg.inv(motion.to_previous).tolist()
        for track in self._tracks:
            track.predict(interval, to_current, KNOWN_MOTION if motion.is_known else UNKNOWN_MOTION)

    def _search(self, image: Array) -> None:
        if self._attention is None:
            return
        known = [(t, t.appearance) for t in self._tracks if t.appearance is not None]
        regions = [self._ground.under(track.searched, track.id) for track, _ in known]
        responses = self._attention.search(image, regions, [look for _, look in known])
        for (track, look), region, response in zip(known, regions, responses, strict=True):
            track.response = response
            is_due = track.misses < 2 or track.misses % WIDE_SEARCH_FRAMES == 0
            is_sure = track.evidence == MOST_EVIDENCE and track.is_moving
            doubtful = DOUBTFUL_MATCH if track.locked else VANISHED_MATCH
            if (is_due if track.locked else is_sure) and response.logits.max() < doubtful:
                distant = self._attention.search_around(image, region, look)
                if distant.logits.max() > DISTANT_MATCH:
                    track.response = distant

    def _correct(self, picture: Picture, sightings: dict[int, Sighting], interval: float) -> None:
        unsized = []
        for index, track in enumerate(self._tracks):
            if (sighting := sightings.get(index)) is None:
                track.miss(min(interval, LONGEST_MISS), self.settings.tracker)
            else:
                track.survey(picture.intensity, sighting.x, sighting.y, self._fringe)
                track.see(_measured(sighting, track.sign, picture), self.settings.tracker)
                if track.appearance and track.response and not sighting.is_shared:
                    is_like = sighting.match > GOOD_MATCH
                    if sighting.detector > 0 or (track.locked and is_like):
                        place = sighting.x, sighting.y
                        track.appearance.update(track.response, *place, sighting.detector > 0)
                    if sighting.detector <= -1 and is_like and track.size >= RESOLVED_PIXELS:
                        unsized.append((track, track.appearance))
            if not _is_in_view(picture, track.filter.x, track.filter.y, masked_counts=True):
                track.state = TrackState.LOST
        if self._attention is not None:
            # Where the detector is too unsure to give a size, the search over scale does.
            regions, looks = [t.region() for t, _ in unsized], [look for _, look in unsized]
            factors = self._attention.growth(picture.conditioned, regions, looks) ** 0.2
            for (track, _), factor in zip(unsized, factors.tolist(), strict=True):
                if 1 < track.size * factor < 64:
                    track.width, track.height = track.width * factor, track.height * factor

    def _start(self, picture: Picture, unmatched: Array, threshold: float) -> None:
        mode, polarity = self.settings.tracker.mode, self.settings.input.polarity
        floor = threshold if mode == "none" else threshold - START_MARGIN
        seen = [t for t in self._tracks if t.state == TrackState.CONFIRMED]
        starts = unmatched[(unmatched[:, 2] > 0) & (unmatched[:, 4] >= floor)]
        for x, y, width, height, logit in starts.tolist():
            if any(math.dist((x, y), (t.filter.x, t.filter.y)) < 4 + t.size for t in seen):
                continue  # a wing or a tail
            sign = _sign_at(picture, x, y) if polarity == "both" else 1
            track = Hypothesis(next(self._ids), MotionFilter(x, y, 0.25), width, height, sign)
            track.strength = logit - threshold
            track.survey(picture.intensity, x, y, self._fringe)
            track.gather(track.strength, self.settings.tracker)
            if mode == "none":
                track.state = TrackState.CONFIRMED
            self._tracks.append(track)
        limit = self.settings.tracker.max_tracks
        living = [track for track in self._tracks if track.state != TrackState.LOST]
        if len(living) > limit:
            self._warn_once(f"more than {limit} tracks (tracker.max_tracks)")
            for track in sorted(living, key=lambda t: (t.locked, t.evidence))[:-limit]:
                track.state = TrackState.LOST

    def _learn(self, picture: Picture) -> None:
        new = [t for t in self._tracks if t.appearance is None and t.state == TrackState.CONFIRMED]
        if self._attention is not None:
            looks = self._attention.learn(picture.conditioned, [track.region() for track in new])
            for track, look in zip(new, looks, strict=True):
                track.appearance = look

    def _report(self, origin: Array, threshold: float) -> Tracked:
        tracks = [to_track(t, origin, threshold) for t in self._tracks]
        detections = [
            to_detection(out) for t, out in zip(self._tracks, tracks, strict=True) if t.is_reported
        ]
        responses = [track.response for track in self._tracks if track.response is not None]
        carries_over = self.settings.tracker.mode != "none"
        self._tracks = [t for t in self._tracks if t.state != TrackState.LOST and carries_over]
        return Tracked(detections, tracks, responses)

    def _warn_once(self, excess: str) -> None:
        if excess not in self._warned:
            self._warned.add(excess)
            logger.warning("%s in one frame; keeping the strongest", excess)


def _is_in_view(picture: Picture, x: float, y: float, masked_counts: bool = False) -> bool:
    height, width = picture.conditioned.shape
    if not (-0.5 <= x < width - 0.5 and -0.5 <= y < height - 0.5):
        return False
    return masked_counts or picture.visible is None or bool(picture.visible[round(y), round(x)])


def _measured(sighting: Sighting, sign: int, picture: Picture) -> Sighting:
    """The network sees a compressed picture, in which a wide, soft target looks wider still."""
    size = max(sighting.width, sighting.height)
    if size < 2 * RESOLVED_PIXELS:
        return sighting
    box = sighting.x, sighting.y, 1.5 * size, 1.5 * size
    _, _, width, height = tighten(picture.intensity, box, sign)
    is_plausible = 0.6 < max(width, height) / size < 1.2
    return sighting._replace(width=width, height=height) if is_plausible else sighting


def _sign_at(picture: Picture, x: float, y: float) -> int:
    """1 where the object at a pixel is hot, and -1 where it is cold."""
    row, column = round(y), round(x)
    patch = picture.conditioned[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    return 1 if patch.max() >= -patch.min() else -1
