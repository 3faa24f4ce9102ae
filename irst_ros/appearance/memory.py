"""Each track's template, and the background to subtract from its search region."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from irst_ros.appearance.corner_matching import CornerTemplate
from irst_ros.appearance.crops import Region, region_around
from irst_ros.appearance.matching import Appearance, AttentionTracker
from irst_ros.appearance.response import Response
from irst_ros.arrays import Array
from irst_ros.settings import TrackerSettings
from irst_ros.tracking.constants import WIDE_PIXELS
from irst_ros.tracking.kalman import carry
from irst_ros.tracking.measurements import Measurement, Roi, Step

SNAPSHOT_SECONDS, SNAPSHOTS = 1 / 3, 6
CLEAR_CELLS = 5
REFRESH_SECONDS = 0.25
"""How often a clearly detected target is still searched for, to update its template."""
MAX_NEW_TEMPLATES, MAX_REFRESHED = 4, 2
"""Per frame, to limit the time. A swarm's templates are spread over several frames."""
TEMPLATE_SECONDS = 0.3
"""The time constant of the template update."""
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
    model: Appearance | CornerTemplate
    stale: float = 0.0
    background: _Snapshot | None = None
    """The newest image in which the target was elsewhere. It is kept while the target is at rest.
    """


class AppearanceMemory:
    """Subtracting the background stops a template from drifting to similar clutter."""

    def __init__(self, settings: TrackerSettings, gpu: int) -> None:
        self._attention = AttentionTracker(settings, gpu)
        self.clear()

    def clear(self) -> None:
        self._targets: dict[int, _Target] = {}
        self._snapshots: deque[_Snapshot] = deque(maxlen=SNAPSHOTS)
        self._since_snapshot = math.inf

    def advance(self, step: Step) -> None:
        """Moves on by one frame. Background images that can no longer be aligned are dropped."""
        self._since_snapshot += step.seconds
        kept = [t.background for t in self._targets.values() if t.background is not None]
        to_previous = np.linalg.inv(step.to_current)
        for snapshot in {id(s): s for s in (*self._snapshots, *kept)}.values():
            snapshot.from_current = snapshot.from_current @ to_previous
        for target in self._targets.values():
            target.stale += step.seconds
            target.background = None if step.uncertainty == 1 else target.background
        if step.uncertainty == 1:
            self._snapshots.clear()

    def search(self, image: Array, rois: Sequence[Roi], found: set[int]) -> dict[int, Response]:
        """Responses by track id.

        Tracks that the detector has `found` are searched only at intervals.
        """
        responses, wanted, stale = {}, [], []
        for roi in (roi for roi in rois if roi.track_id in self._targets):
            target = self._targets[roi.track_id]
            if isinstance(target.model, CornerTemplate):
                responses[roi.track_id] = target.model.search(image, roi.x, roi.y)
            elif roi.is_locked or roi.track_id not in found:
                wanted.append((roi, target.model))
            elif target.stale > REFRESH_SECONDS:
                stale.append((roi, target.model))
        stale.sort(key=lambda pair: -self._targets[pair[0].track_id].stale)
        wanted += stale[:MAX_REFRESHED]
        regions = [self._region(roi) for roi, _ in wanted]
        answers = self._attention.search(image, regions, [model for _, model in wanted])
        return responses | {roi.track_id: r for (roi, _), r in zip(wanted, answers, strict=True)}

    def search_everywhere(self, image: Array, roi: Roi, places: Array) -> list[Response]:
        """Searches at these points, and at the image's strongest spots of the target's size."""
        model = self._targets[roi.track_id].model
        points = np.vstack([places, _strongest_spots(image, roi)]).tolist()
        if isinstance(model, CornerTemplate):
            return [model.search(image, x, y) for x, y in points]
        regions = [region_around(x, y, roi.size, roi.sign) for x, y in points]
        return self._attention.search(image, regions, [model] * len(regions))

    def box(self, image: Array, roi: Roi, response: Response, place: Array) -> Array:
        """The target's width and height, from a response at this position."""
        model, before = self._targets[roi.track_id].model, np.array([roi.width, roi.height])
        if isinstance(model, CornerTemplate):
            return model.box(response)
        if response.at(place[None], 0)[0] > GOOD_MATCH and roi.size >= RESOLVED_PIXELS:
            region = region_around(place[0], place[1], roi.size, roi.sign)
            return before * self._attention.growth(image, [region], [model])[0]
        return before

    def refresh(
        self, image: Array, roi: Roi, response: Response, found: Measurement, is_sure: bool
    ) -> None:
        target = self._targets[roi.track_id]
        rate = -math.expm1(-min(target.stale, REFRESH_SECONDS) / TEMPLATE_SECONDS)
        similarity = found.similarity.get(roi.serial, -math.inf)
        if not isinstance(target.model, CornerTemplate):
            if is_sure or (roi.is_locked and similarity > GOOD_MATCH + 2):
                target.model.update(response, found.x, found.y, is_sure, rate)
                target.stale = 0.0
        elif is_sure and (
            similarity < 0 or _sizes_differ(target.model.box(response).max(), roi.size)
        ):
            del self._targets[roi.track_id]  # it will be learned again
        elif similarity > 0:
            target.model.update(image, response, rate if is_sure else rate / 2)
            target.stale = 0.0

    def learn(self, image: Array, rois: Sequence[Roi]) -> None:
        """Creates templates for newly confirmed tracks, and drops those of ended tracks."""
        self._targets = {
            roi.track_id: target
            for roi in rois
            if (target := self._targets.get(roi.track_id)) and not _has_outgrown(roi, target.model)
        }
        new = [
            r for r in rois if r.is_confirmed and not (r.is_missing or r.track_id in self._targets)
        ]
        new = sorted(new, key=lambda roi: not roi.is_locked)[:MAX_NEW_TEMPLATES]
        narrow = [roi for roi in new if roi.size < WIDE_PIXELS]
        regions = [region_around(roi.x, roi.y, roi.size, roi.sign) for roi in narrow]
        for roi, model in zip(narrow, self._attention.learn(image, regions), strict=True):
            self._targets[roi.track_id] = _Target(model)
        for roi in (roi for roi in new if roi.size >= WIDE_PIXELS):
            self._targets[roi.track_id] = _Target(CornerTemplate(image, roi))
        if self._since_snapshot > SNAPSHOT_SECONDS - 1e-3:
            self._snapshots.append(_Snapshot(image, {r.track_id: (r.x, r.y) for r in rois}))
            self._since_snapshot = 0.0

    def _region(self, roi: Roi) -> Region:
        target = self._targets[roi.track_id]
        region = region_around(roi.x, roi.y, roi.size, roi.sign)
        kept = [] if target.background is None else [target.background]
        for snapshot in (*reversed(self._snapshots), *kept):
            if (place := snapshot.places.get(roi.track_id)) is not None:
                here = carry(snapshot.from_current.tolist(), roi.x, roi.y)
                if math.dist(here, place) > CLEAR_CELLS * region.cell:
                    target.background = snapshot
                    return region._replace(background=(snapshot.image, snapshot.from_current))
        return region


def _has_outgrown(roi: Roi, model: Appearance | CornerTemplate) -> bool:
    """Whether the target's size now needs the other kind of template."""
    if isinstance(model, Appearance):
        return roi.is_clear and roi.size >= WIDE_PIXELS
    return roi.is_clear and roi.size < 0.75 * WIDE_PIXELS


def _sizes_differ(one: float, other: float) -> bool:
    return max(one / other, other / one) > 1.4


def _strongest_spots(image: Array, roi: Roi, count: int = 12) -> Array:
    side = 2 * round(roi.size / 4) + 1
    spots = roi.sign * (cv2.blur(image, (side, side)) - cv2.blur(image, (3 * side + 2,) * 2))
    places = []
    for _ in range(count):
        places.append(cv2.minMaxLoc(spots)[3])
        cv2.circle(spots, places[-1], 4 * side + 4, 0, -1)
    return np.array(places, float)
