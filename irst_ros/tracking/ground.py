"""Older pictures of the ground, to take out from under a moving target."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.motion import Motion
from irst_ros.tracking.crops import Region
from irst_ros.tracking.kalman import carry

SNAPSHOT_FRAMES, SNAPSHOTS = 10, 4
CLEAR_CELLS = 5
FRINGE_PIXELS, STILL_PIXELS = 40.0, 2.0


@dataclass
class _Snapshot:
    image: Array
    places: dict[int, tuple[float, float]]
    """Where each track was, by id."""
    from_current: Array


class GroundMemory:
    """Without the ground, a template cannot slide onto clutter that looks like its target."""

    def __init__(self) -> None:
        self._snapshots: deque[_Snapshot] = deque(maxlen=SNAPSHOTS)
        self._frames = 0

    @property
    def fringe(self) -> float:
        """The width of the border in which a moving camera shows new ground; 0 for a still one."""
        if not self._snapshots:
            return 0.0
        shape = self._snapshots[0].image.shape
        x, y = shape[1] / 2, shape[0] / 2
        shifts = (math.dist((x, y), carry(s.from_current.tolist(), x, y)) for s in self._snapshots)
        return min(FRINGE_PIXELS, min(shape) / 8) if max(shifts) > STILL_PIXELS else 0.0

    def advance(self, motion: Motion) -> None:
        if motion.lost:
            self._snapshots.clear()
        for snapshot in self._snapshots:
            snapshot.from_current = snapshot.from_current @ motion.to_previous

    def remember(self, image: Array, places: dict[int, tuple[float, float]]) -> None:
        if self._frames % SNAPSHOT_FRAMES == 0:
            self._snapshots.append(_Snapshot(image, places, np.eye(3)))
        self._frames += 1

    def under(self, region: Region, track_id: int) -> Region:
        """The region with the newest picture in which its target was elsewhere, if there is one."""
        for snapshot in reversed(self._snapshots):
            if (place := snapshot.places.get(track_id)) is not None:
                here = carry(snapshot.from_current.tolist(), *region.centre.tolist())
                if math.dist(here, place) > CLEAR_CELLS * region.cell:
                    return region._replace(ground=(snapshot.image, snapshot.from_current))
        return region
