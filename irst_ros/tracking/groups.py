"""Targets that touch give one merged measurement. This splits it among their tracks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from irst_ros.arrays import Array
from irst_ros.tracking import constants as c
from irst_ros.tracking.hypothesis import Hypothesis
from irst_ros.tracking.measurements import TARGET, Measurement


def split_groups(tracks: Sequence[Hypothesis], found: list[Measurement]) -> list[Measurement]:
    """Replaces each measurement that covers several tracks with one measurement per track."""
    members = [
        t
        for t in tracks
        if t.is_established and t.size > c.RESOLVED_PIXELS and t.time_since_update < c.GROUP_SECONDS
    ]
    # A measurement with a class is always one object, even if several tracks are on it.
    likely = [m for m in found if m.log_odds > c.MIN_GROUP_LOG_ODDS and m.kind == TARGET]
    if len(members) < 2 or not likely:
        return found
    own = np.array([(t.filter.x, t.filter.y, t.width, t.height) for t in members])
    boxes = np.array([(m.x, m.y, m.width, m.height) for m in likely])
    offsets = (
        np.abs(own[:, None, :2] - boxes[:, :2]) / (boxes[:, 2:] / 2 + c.POINT_PIXELS / 2)
    ).max(2)
    nearest, is_inside = offsets.argmin(1), offsets.min(1) < 1
    shares: dict[int, list[Measurement]] = {}
    for index in np.flatnonzero(np.bincount(nearest[is_inside]) > 1).tolist():
        rows, whole = np.flatnonzero(is_inside & (nearest == index)), likely[index]
        if whole.width * whole.height > c.GROUP_AREA * np.median(own[rows, 2:].prod(1)):
            places = _fitted(own[rows], boxes[index]).tolist()
            shares[whole.serial] = [
                _share(whole, members[row], *place) for row, place in zip(rows, places, strict=True)
            ]
    return [part for m in found for part in shares.get(m.serial, [m])]


def _fitted(predicted: Array, box: Array) -> Array:
    """The positions nearest to the predictions at which the targets exactly span the box."""
    room = (box[2:] - predicted[:, 2:]).clip(0) / 2
    low, high, places = box[:2] - room, box[:2] + room, predicted[:, :2]
    is_first, is_last = places == places.min(0), places == places.max(0)
    return np.where(is_first, low, np.where(is_last, high, places.clip(low, high)))


def _share(whole: Measurement, track: Hypothesis, x: float, y: float) -> Measurement:
    return replace(
        whole,
        serial=track.latest.serial,
        x=x,
        y=y,
        variance=(c.GROUP_DEVIATION * track.size) ** 2,
        width=track.width,
        height=track.height,
        similarity={},
    )
