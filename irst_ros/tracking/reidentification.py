"""Re-identification: a still target gets its earlier id when the camera returns to it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from irst_ros.arrays import Array
from irst_ros.locating.results import Position
from irst_ros.tracking.measurements import TARGET
from irst_ros.tracking.report import is_reported
from irst_ros.tracking.tracks import Track, TrackState

GATE = 13.8
"""The squared Mahalanobis distance that holds 99.9% of true matches."""
BODY_METRES = 0.25
"""The standard deviation of a target's apparent centre between views."""
VELOCITY_SECONDS = 1.0
MIN_PIXELS = 5.0
"""A target is still if it moves less than its size per second. This is the minimum size used."""
MAX_KNOWN_TARGETS = 10_000


@dataclass
class _KnownTarget:
    kind: str
    position: Position
    """The most exact position so far.

    Errors within a flight are correlated, so a mean is no better.
    """
    velocity: Array
    is_still: bool = True


class Reidentifier:
    """Maps the tracker's internal ids, which never change, to the public ids that users see."""

    def __init__(self, new_id: Callable[[], int]) -> None:
        self._new_id = new_id
        self._public: dict[int, int] = {}
        """The public id for each internal id, where the two differ."""
        self._known: dict[int, _KnownTarget] = {}
        """By public id."""
        self._matches: dict[int, tuple[_KnownTarget, float]] = {}
        """By internal id: the known target before the match, and the track's position variance
        then.
        """
        self._listed: set[int] = set()
        """The internal ids of the current tracks that have been confirmed."""

    def public_id(self, own: int) -> int:
        return self._public.get(own, own)

    def own_id(self, public: int) -> int:
        return next((own for own, known in self._public.items() if known == public), public)

    def places(self) -> list[Position]:
        """The positions of all still targets so far, in view or not."""
        return [known.position for known in self._known.values() if known.is_still]

    def forget(self) -> None:
        self._known.clear()
        self._matches.clear()

    def update(self, tracks: list[Track], seconds: float) -> list[Track]:
        """Returns the tracks with their public ids. `seconds` is the time since the last update."""
        seen = [t for t in tracks if t.state == TrackState.CONFIRMED and t.position]
        seen = [t for t in seen if t.kind != TARGET or self._may_be_known(t)]
        self._listed |= {t.id for t in tracks if t.state == TrackState.CONFIRMED}
        ended = [lost for track in seen if (lost := self._undo_wrong_match(track))]
        if new := [t for t in seen if self.public_id(t.id) not in self._known]:
            holders = {self.public_id(track.id): track for track in tracks}
            busy = {key for key, track in holders.items() if is_reported(track)}
            for track, earlier in self._match(new, busy):
                # The track's previous id must be reported as lost, like every id that ends.
                if holder := holders.get(earlier):
                    self._public[holder.id] = self.public_id(track.id)
                else:
                    ended.append(replace(track, id=self.public_id(track.id), state=TrackState.LOST))
                self._public[track.id] = earlier
                assert track.position is not None
                self._matches[track.id] = (
                    replace(self._known[earlier]),
                    track.position.covariance.trace(),
                )
        for track in seen:
            if track.kind != TARGET:
                self._remember(track, seconds)
        renamed = [replace(t, id=self._public[t.id]) if t.id in self._public else t for t in tracks]
        for track in (track for track in tracks if track.state == TrackState.LOST):
            self._matches.pop(track.id, None)
            self._listed.discard(track.id)
            key = self._public.pop(track.id, track.id)
            if key in self._known and not self._known[key].is_still:
                del self._known[key]
        return ended + renamed

    def _may_be_known(self, track: Track) -> bool:
        """A track without a class is matched too.

        Its class may come after its id has been published.
        """
        is_new = track.id not in self._listed
        return track.id in self._matches or (is_new and _is_still(track, track.velocity))

    def _undo_wrong_match(self, track: Track) -> Track | None:
        """Undoes a match that a more exact position contradicts. Returns the lost track, if any.

        An uncertain position, such as one from late tf, can match a neighbour.
        """
        assert track.position is not None
        known, variance = self._matches.get(track.id, (None, 0.0))
        if known is None:
            return None
        if track.kind in (TARGET, known.kind):
            if track.position.covariance.trace() >= variance / 2:
                return None
            self._matches[track.id] = known, track.position.covariance.trace()
            point, spread = known.position.point[None, :2], known.position.covariance[None, :2, :2]
            if _squared_distances(track.position, point, spread)[0] < GATE:
                return None
        del self._matches[track.id]
        taken, self._public[track.id] = self.public_id(track.id), self._new_id()
        self._known[taken] = known
        return replace(track, id=taken, state=TrackState.LOST)

    def _match(self, new: list[Track], busy: set[int]) -> list[tuple[Track, int]]:
        free = {key: p for key, p in self._known.items() if p.is_still and key not in busy}
        if not free:
            return []
        points = np.array([known.position.point[:2] for known in free.values()])
        spreads = np.array([known.position.covariance[:2, :2] for known in free.values()])
        kinds = np.array([known.kind for known in free.values()])
        gains = []
        for track in new:
            assert track.position is not None
            squared = _squared_distances(track.position, points, spreads)
            gains.append(
                (GATE - squared).clip(0) * ((kinds == track.kind) | (track.kind == TARGET))
            )
        keys, pairs = list(free), zip(*linear_sum_assignment(gains, maximize=True), strict=True)
        return [(new[row], keys[column]) for row, column in pairs if gains[row][column] > 0]

    def _remember(self, track: Track, seconds: float) -> None:
        assert track.position is not None
        first = _KnownTarget(track.kind, track.position, np.zeros(2))
        known = self._known.setdefault(self.public_id(track.id), first)
        known.velocity = known.velocity + (track.velocity - known.velocity) * -math.expm1(
            -seconds / VELOCITY_SECONDS
        )
        known.is_still = _is_still(track, known.velocity)
        is_better = track.position.covariance.trace() < known.position.covariance.trace()
        # Update the position of a target that moves slowly enough to count as still.
        has_left = math.dist(track.position.point, known.position.point) ** 2 > (
            track.position.covariance.trace() + BODY_METRES**2
        )
        if is_better or has_left or not known.is_still:
            known.position = track.position
        known.kind = track.kind
        if len(self._known) > MAX_KNOWN_TARGETS:
            del self._known[next(iter(self._known))]


def _is_still(track: Track, velocity: Array | tuple[float, float]) -> bool:
    return math.hypot(*velocity) < max(track.width, track.height, MIN_PIXELS)


def _squared_distances(position: Position, points: Array, spreads: Array) -> Array:
    """Squared Mahalanobis distances to points (N, 2) with covariances (N, 2, 2)."""
    apart = points - position.point[:2]
    spread = spreads + position.covariance[:2, :2] + BODY_METRES**2 * np.eye(2)
    return np.asarray((apart * np.linalg.solve(spread, apart[..., None])[..., 0]).sum(1))
