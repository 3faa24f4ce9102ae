"""Each track's template, and the scenery to take out from under its target."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from irst_ros.appearance.crops import Region, region_around
from irst_ros.appearance.matching import Appearance, AttentionTracker
from irst_ros.appearance.response import Response
from irst_ros.arrays import Array
from irst_ros.settings import TrackerSettings
from irst_ros.tracking.kalman import carry
from irst_ros.tracking.measurements import Measurement, Roi, Step

SNAPSHOT_SECONDS, SNAPSHOTS = 1 / 3, 6
CLEAR_CELLS = 5
REFRESH_SECONDS = 0.25
"""How often a target that the detector sees clearly is looked at, to keep its template fresh."""
MOST_NEW_TEMPLATES, MOST_REFRESHED = 4, 2
"""In one frame. A swarm's templates are learnt and refreshed over several."""
GOOD_MATCH = 1.0
RESOLVED_PIXELS = 3.0


@dataclass
class _Snapshot:
    image: Array
    places: dict[int, tuple[float, float]]
    """Where each track was, by id."""
    from_current: Array = field(default_factory=lambda: np.eye(3))


@dataclass
class _Target:
    look: Appearance
    stale: float = 0.0
    ground: _Snapshot | None = None
    """The newest picture in which it was elsewhere. It is kept for as long as the target rests."""


class AppearanceMemory:
    """Without the scenery, a template cannot slide on to clutter that looks like its target."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._attention = AttentionTracker(settings)
        self.clear()

    def clear(self) -> None:
        self._targets: dict[int, _Target] = {}
        self._snapshots: deque[_Snapshot] = deque(maxlen=SNAPSHOTS)
        self._since_snapshot = math.inf

    def advance(self, step: Step) -> None:
        """Scenery that can no longer be aligned is forgotten."""
        self._since_snapshot += step.seconds
        kept = [t.ground for t in self._targets.values() if t.ground is not None]
        to_previous = np.linalg.inv(step.to_current)
        for snapshot in {id(s): s for s in (*self._snapshots, *kept)}.values():
            snapshot.from_current = snapshot.from_current @ to_previous
        for target in self._targets.values():
            target.stale += step.seconds
            target.ground = None if step.doubt == 1 else target.ground
        if step.doubt == 1:
            self._snapshots.clear()

    def search(self, image: Array, rois: Sequence[Roi], found: set[int]) -> dict[int, Response]:
        """Responses by track id. Tracks that the detector has `found` are mostly left out."""
        wanted, stale = [], []
        for roi in (roi for roi in rois if roi.track_id in self._targets):
            target = self._targets[roi.track_id]
            if roi.is_locked or roi.track_id not in found:
                wanted.append((roi, target))
            elif target.stale > REFRESH_SECONDS:
                stale.append((roi, target))
        wanted += sorted(stale, key=lambda pair: -pair[1].stale)[:MOST_REFRESHED]
        regions = [self._region(roi, target) for roi, target in wanted]
        responses = self._attention.search(image, regions, [target.look for _, target in wanted])
        return {roi.track_id: r for (roi, _), r in zip(wanted, responses, strict=True)}

    def search_everywhere(self, image: Array, roi: Roi, places: Array) -> list[Response]:
        """At these places, and at the picture's strongest spots of the target's size."""
        if (target := self._targets.get(roi.track_id)) is None:
            return []
        places = np.vstack([places, _strongest_spots(image, roi)])
        regions = [region_around(x, y, roi.size, roi.sign) for x, y in places.tolist()]
        return self._attention.search(image, regions, [target.look] * len(regions))

    def growth(self, image: Array, roi: Roi, x: float, y: float) -> float:
        """The factor by which the target at this place seems to have grown since the last frame."""
        if not RESOLVED_PIXELS <= roi.size < min(image.shape) / 4:
            return 1.0
        region, look = region_around(x, y, roi.size, roi.sign), self._targets[roi.track_id].look
        return float(self._attention.growth(image, [region], [look])[0])

    def refresh(self, roi: Roi, response: Response, found: Measurement, is_sure: bool) -> None:
        target = self._targets[roi.track_id]
        if is_sure or (roi.is_locked and found.likeness.get(roi.serial, 0) > GOOD_MATCH + 2):
            rate = -math.expm1(-min(target.stale, REFRESH_SECONDS) / 0.3)
            target.look.update(response, found.x, found.y, is_sure, rate)
            target.stale = 0.0

    def learn(self, image: Array, rois: Sequence[Roi]) -> None:
        """Keep a template for each of these tracks that is confirmed, and for no other."""
        self._targets = {r.track_id: t for r in rois if (t := self._targets.get(r.track_id))}
        new = [
            r for r in rois if r.is_confirmed and not (r.is_missing or r.track_id in self._targets)
        ]
        new = sorted(new, key=lambda roi: not roi.is_locked)[:MOST_NEW_TEMPLATES]
        regions = [region_around(roi.x, roi.y, roi.size, roi.sign) for roi in new]
        for roi, look in zip(new, self._attention.learn(image, regions), strict=True):
            self._targets[roi.track_id] = _Target(look)
        if self._since_snapshot > SNAPSHOT_SECONDS - 1e-3:
            self._snapshots.append(_Snapshot(image, {r.track_id: (r.x, r.y) for r in rois}))
            self._since_snapshot = 0.0

    def _region(self, roi: Roi, target: _Target) -> Region:
        region = region_around(roi.x, roi.y, roi.size, roi.sign)
        kept = [] if target.ground is None else [target.ground]
        for snapshot in (*reversed(self._snapshots), *kept):
            if (place := snapshot.places.get(roi.track_id)) is not None:
                here = carry(snapshot.from_current.tolist(), roi.x, roi.y)
                if math.dist(here, place) > CLEAR_CELLS * region.cell:
                    target.ground = snapshot
                    return region._replace(ground=(snapshot.image, snapshot.from_current))
        return region


def _strongest_spots(image: Array, roi: Roi, count: int = 12) -> Array:
    side = 2 * round(roi.size / 4) + 1
    spots = roi.sign * (cv2.blur(image, (side, side)) - cv2.blur(image, (3 * side + 2,) * 2))
    places = []
    for _ in range(count):
        places.append(cv2.minMaxLoc(spots)[3])
        cv2.circle(spots, places[-1], 4 * side + 4, 0, -1)
    return np.array(places, float)
