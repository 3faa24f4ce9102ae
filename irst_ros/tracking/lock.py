"""The lock: a policy that keeps one track on an object, even if the detector misses it."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.tracking import constants as c
from irst_ros.tracking.hypothesis import Hypothesis
from irst_ros.tracking.kalman import carry
from irst_ros.tracking.measurements import Step
from irst_ros.tracking.tracks import TrackState


def locked_llr(track: Hypothesis, llr: Array, similarity: Array) -> Array:
    """The user chose this object, so a good template match is enough to raise its score."""
    best = np.maximum(llr + 0.3 * similarity.clip(-4, 0), np.where(similarity, similarity, -np.inf))
    return best - c.SEARCH_PENALTY * (track.state == TrackState.COASTING)


def ranks(tracks: Sequence[Hypothesis]) -> Array:
    """Confirmed tracks are matched first, unless they started while the lock was coasting."""
    missing = max(
        (t.time_since_update for t in tracks if t.state == TrackState.COASTING and t.locked),
        default=0,
    )
    return np.array([t.state == TrackState.TENTATIVE or t.age < missing for t in tracks], int)


def successor(locked: Hypothesis, tracks: Sequence[Hypothesis], width: int) -> Hypothesis | None:
    """The new track on the locked target, if the lock itself is stuck on clutter.

    The lock is stuck if its target was clearly detected, is now missed, and was never detected at
    rest at this position. The new track may have either polarity, because a change of polarity can
    cause the loss.
    """
    is_stuck = locked.recent_margin < -c.CLEAR_MARGIN and locked.trust < c.STUCK_TRUST
    if locked.clear_seconds < c.MATURITY_SECONDS or not is_stuck:
        return None
    here, reach = (locked.filter.x, locked.filter.y), c.SLEW_WIDTHS * width
    candidates = [
        track
        for track in tracks
        if track.state == TrackState.CONFIRMED
        and track.recent_margin > c.CLEAR_MARGIN
        and track.age < locked.time_since_clear
        and 0.4 < max(track.size, c.POINT_PIXELS) / max(locked.size, c.POINT_PIXELS) < 2.5
        and math.dist(here, (track.filter.x, track.filter.y)) < reach
    ]
    return candidates[0] if len(candidates) == 1 else None


class _ShownFrame(NamedTuple):
    stamp: float
    step: Step
    places: dict[int, tuple[float, float, float]]
    """Each reported track's x, y and size."""


class RecentFrames:
    """The tracks of the last few frames, because a user clicks on an image that is already old."""

    def __init__(self) -> None:
        self._frames: deque[_ShownFrame] = deque()
        self._seconds = 0.0

    def add(self, stamp: float, step: Step, tracks: Sequence[Hypothesis]) -> None:
        places = {t.id: (t.filter.x, t.filter.y, t.size) for t in tracks if t.confidence > 0.5}
        self._frames.appendleft(_ShownFrame(stamp, step, places))
        self._seconds += step.seconds
        while self._seconds - self._frames[-1].step.seconds > c.CLICK_SECONDS:
            self._seconds -= self._frames.pop().step.seconds

    def track_at(self, x: float, y: float, stamp: float | None, living: set[int]) -> int:
        """The id of the track at a pixel, in the frame with that timestamp or a recent one; 0 for
        none.
        """
        frames, age = [*self._frames] if stamp is None else [self._frames[self._index(stamp)]], 0.0
        for frame in frames:
            gaps = [
                (math.dist((x, y), place) - size / 2, track_id)
                for track_id, (*place, size) in frame.places.items()
                if track_id in living
            ]
            if gaps and min(gaps)[0] < c.CLICK_PIXELS:
                return min(gaps)[1]
            if (age := age + frame.step.seconds) > c.REACTION_SECONDS:
                break
        return 0

    def now(self, x: float, y: float, stamp: float | None) -> tuple[float, float]:
        """Maps a background pixel of the frame with that timestamp to the latest frame."""
        for index in reversed(range(0 if stamp is None else self._index(stamp))):
            x, y = carry(self._frames[index].step.to_current.tolist(), x, y)
        return x, y

    def _index(self, stamp: float) -> int:
        gap, index = min((abs(frame.stamp - stamp), k) for k, frame in enumerate(self._frames))
        if not gap <= max(self._frames[index].step.seconds, c.MAX_STEP_SECONDS):
            raise InputError(
                f"cannot lock: no image of the last {c.CLICK_SECONDS:g} s has the timestamp"
                f" {stamp:.3f}"
            )
        return index
