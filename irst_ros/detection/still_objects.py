"""Runs the class networks, which find objects by appearance and so need no motion."""

from collections.abc import Sequence

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.candidates import LOGIT, SIGN, SIZE, XY, is_part, non_max_suppression
from irst_ros.detection.class_planes import STRIDE, class_planes, padded
from irst_ros.detection.engines import Engine
from irst_ros.detection.fusion import ScoredCandidates
from irst_ros.imaging.front_end import Picture
from irst_ros.imaging.geometry import enlargement, transform
from irst_ros.imaging.motion import Motion

EVERY = 5
"""The class networks run on one frame in this many. Optical flow tracks the objects between."""
MIN_LOGIT, MAX_CELLS = -1.0, 1500
NMS_PIXELS, NMS_SIZES = 1.0, 0.25
GAIN, BIAS = 4.0, -0.15
"""They convert a class network's logit, which the focal loss compresses, to log-odds.

They were chosen on the validation set.
"""
LIKELY = -1.5
"""Above these log-odds, a moving target at the same position gets the object's class."""
MAX_STEP = 3.0
"""In thumbnail pixels. Optical flow that differs more from the camera motion is rejected."""


class StillObjects:
    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self.found = ScoredCandidates.none()
        self._previous: Picture | None = None
        self._age, self._is_mirrored = 0, False

    def update(self, engine: Engine, picture: Picture, motion: Motion) -> None:
        if not self._classes:
            return
        self._age += 1
        if self._previous is None or motion.lost or self._age >= EVERY:
            self.found, self._age = self._find(engine, picture), 0
        elif len(rows := self.found.rows.copy()):
            rows[:, XY] = _followed(rows[:, XY], self._previous, picture, motion)
            self.found = self.found._replace(rows=rows)
        self.found = self.found.only(picture.shows(self.found.rows[:, XY]))
        self._previous = picture

    def _find(self, engine: Engine, picture: Picture) -> ScoredCandidates:
        median = float(np.median(picture.coarse_intensity[::4, ::4]))
        planes = padded(class_planes(picture.intensity, picture.conditioned, median, picture.level))
        # Mirror every second input. A false alarm seldom appears in both, so its track scores
        # lower.
        self._is_mirrored = not self._is_mirrored
        planes = np.ascontiguousarray(planes[..., ::-1]) if self._is_mirrored else planes
        heatmaps = (
            engine.heatmap_type(engine.classify(name, planes), STRIDE, planes.shape[1:])
            for name in self._classes
        )
        # Two people side by side make one peak, but their cells point to different centres.
        cells = [heatmap.peaks(MIN_LOGIT, MAX_CELLS, side=1) for heatmap in heatmaps]
        rows, kinds = np.vstack(cells), np.repeat(self._classes, [len(some) for some in cells])
        if self._is_mirrored:
            rows[:, 0] = planes.shape[2] - 1 - rows[:, 0]
        rows[:, LOGIT] = GAIN * rows[:, LOGIT] + BIAS
        last = np.array(picture.thumbnail.shape[::-1]) - 1
        x, y = (rows[:, XY] // picture.shrink).astype(int).clip(0, last).T
        rows[:, SIGN] = np.where(picture.thumbnail[y, x] < 128, -1, 1)
        found = ScoredCandidates(rows, np.full((len(rows), 2), -np.inf), kinds.tolist())
        found = found.only(non_max_suppression(rows, NMS_PIXELS, NMS_SIZES))
        return found.only(~is_part(found.rows))


def _followed(points: Array, previous: Picture, picture: Picture, motion: Motion) -> Array:
    """Moves the points by optical flow, because a person may walk."""
    enlarge = enlargement(picture.shrink)
    shrink = np.linalg.inv(enlarge)
    before = transform(shrink, points).astype(np.float32)
    expected = transform(shrink @ np.linalg.inv(motion.to_previous), points).astype(np.float32)
    after, status, _ = cv2.calcOpticalFlowPyrLK(
        previous.thumbnail,
        picture.thumbnail,
        before,
        expected.copy(),
        winSize=(11, 11),
        maxLevel=0,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    is_near = np.abs(after - expected).max(1, keepdims=True) < MAX_STEP
    return transform(enlarge, np.where(is_near & (status == 1), after, expected))


def merged(targets: ScoredCandidates, objects: ScoredCandidates) -> ScoredCandidates:
    """Merges moving targets and class objects, so that each real object has one row.

    A walking person keeps the class network's box and the higher of the two log-odds.
    """
    if not len(objects.rows):
        return targets
    moving, still = targets.rows[:, None], objects.rows.copy()
    reach = still[:, SIZE] / 2 + moving[..., SIZE] / 4 + 2
    distance = (np.abs(moving[..., XY] - still[:, XY]) / reach).max(2)
    # Only a part of the target.
    distance[moving[..., SIZE].max(2) > 3 * still[:, SIZE].max(1)] = np.inf
    wins = (still[:, LOGIT] > LIKELY) | (still[:, LOGIT] > moving[..., LOGIT])
    nearest = np.where(wins, distance, np.inf).argmin(1)
    is_merged = (wins & (distance < 1)).any(1)
    np.maximum.at(still[:, LOGIT], nearest[is_merged], targets.rows[is_merged, LOGIT])
    is_suppressed = (~wins & (distance < 1))[~is_merged].any(0)
    return targets.only(~is_merged).joined(objects._replace(rows=still).only(~is_suppressed))
