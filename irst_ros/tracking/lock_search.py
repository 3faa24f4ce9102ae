"""A more careful search for the locked target, which the detector may be no help with."""

from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.geometry import transform
from irst_ros.imaging.motion import Motion
from irst_ros.tracking.appearance import Appearance, AttentionTracker
from irst_ros.tracking.correlation import REACH
from irst_ros.tracking.crops import Region
from irst_ros.tracking.response import NEIGHBOURS, Response

SNAPSHOT_FRAMES = 10
# In log-odds: below this the target is sought further out, where a match must be better.
DOUBTFUL_MATCH, DISTANT_MATCH = -1.0, 0.5
NO_MATCH = -3.0
TILES = np.argwhere(np.ones((5, 5))) - 2


@dataclass
class _Snapshot:
    image: Array
    target: Array
    from_current: Array


class LockSearch:
    """What already looked like the target in an older frame, while the target was elsewhere, is
    clutter. Taking that off the response keeps a lock from sliding onto it."""

    def __init__(self, attention: AttentionTracker) -> None:
        self._attention = attention
        self._snapshots: deque[_Snapshot] = deque(maxlen=2)
        self._frames = 0

    def search(self, image: Array, motion: Motion, region: Region, look: Appearance) -> Response:
        if motion.lost:
            self._snapshots.clear()
        for snapshot in self._snapshots:
            snapshot.from_current = snapshot.from_current @ motion.to_previous
        (response,) = self._search(image, [region], look)
        if response.logits.max() >= DOUBTFUL_MATCH:
            return response
        steps = np.round(2 * REACH * region.cell) * TILES
        around = [region._replace(centre=region.centre + step) for step in steps]
        best = max(self._search(image, around, look), key=lambda found: found.logits.max())
        return best if best.logits.max() > DISTANT_MATCH else response

    def remember(self, image: Array, x: float, y: float) -> None:
        """Note where the target is in this frame."""
        if self._frames % SNAPSHOT_FRAMES == 0:
            self._snapshots.append(_Snapshot(image, np.array([x, y]), np.eye(3)))
        self._frames += 1

    def _search(self, image: Array, regions: list[Region], look: Appearance) -> list[Response]:
        looks = [look] * len(regions)
        responses = self._attention.search(image, regions, looks)
        if not self._snapshots:
            return responses
        older = self._snapshots[0]
        centres = transform(older.from_current, np.array([region.centre for region in regions]))
        then = [r._replace(centre=np.round(c)) for r, c in zip(regions, centres, strict=True)]
        echoes = self._attention.search(older.image, then, looks)
        return [_without(r, echo, older.target) for r, echo in zip(responses, echoes, strict=True)]


def _without(response: Response, echo: Response, target: Array) -> Response:
    xs, ys = echo.grid()
    is_elsewhere = np.hypot(xs - target[0], ys - target[1]) > 3.5 * echo.cell
    clutter = (cv2.dilate(echo.logits, NEIGHBOURS) - NO_MATCH).clip(0) * is_elsewhere
    return replace(response, logits=response.logits - clutter)
