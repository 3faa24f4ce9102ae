"""Matches detections to labels, one to one in each frame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from irst_ros.arrays import Array
from irst_ros.io.labels import Label
from irst_ros.tracking.tracks import Detection

RADIUS = 3.0
BOX_MARGIN = 2.0


@dataclass(frozen=True)
class Score:
    hits: int = 0
    false_alarms: int = 0
    misses: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.hits + other.hits,
            self.false_alarms + other.false_alarms,
            self.misses + other.misses,
        )

    @property
    def precision(self) -> float:
        return _ratio(self.hits, self.hits + self.false_alarms)

    @property
    def recall(self) -> float:
        return _ratio(self.hits, self.hits + self.misses)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.hits, 2 * self.hits + self.false_alarms + self.misses)


def distances(detections: Sequence[Detection], labels: Sequence[Label], radius: float) -> Array:
    """(detections, labels). 1 is `radius` from a point label, or the edge of an enlarged box."""
    found = np.array([(d.x, d.y) for d in detections]).reshape(-1, 1, 2)
    truth = np.array([(t.x, t.y, t.width, t.height) for t in labels]).reshape(-1, 4)
    offset = np.abs(found - truth[:, :2])
    to_box = (offset / (truth[:, 2:] / 2 + BOX_MARGIN)).max(2)
    return np.where(truth[:, 2:].any(1), to_box, np.linalg.norm(offset, axis=2) / radius)


def match(detections: Sequence[Detection], apart: Array) -> dict[int, int]:
    """Maps each hit's detection index to its label index.

    Among the largest matchings it prefers higher scores, so that any threshold keeps as many hits
    as possible. Among those it prefers shorter distances.
    """
    rank = np.unique([d.score for d in detections], return_inverse=True)[1][:, None]
    gains = np.where(apart <= 1, 1 + rank - apart / (len(detections) + 1), 0)
    pairs = np.transpose(linear_sum_assignment(gains, maximize=True)).tolist()
    return {detection: label for detection, label in pairs if apart[detection, label] <= 1}


def counted(
    detections: Sequence[Detection],
    labels: Sequence[Label],
    ignored: Sequence[Label],
    radius: float = RADIUS,
) -> Sequence[Detection]:
    """The detections to score: all except the unmatched ones inside an ignore box."""
    if not ignored:
        return detections
    hits = match(detections, distances(detections, labels, radius))
    apart = distances(detections, ignored, radius)
    return [found for k, found in enumerate(detections) if k in hits or apart[k].min() > 1]


def score_sequence(
    frames: Iterable[tuple[Sequence[Detection], Sequence[Label]]], radius: float = RADIUS
) -> Score:
    total = Score()
    for detections, labels in frames:
        hits = len(match(detections, distances(detections, labels, radius)))
        total += Score(hits, len(detections) - hits, len(labels) - hits)
    return total


def _ratio(part: int, whole: int) -> float:
    """1 if there is nothing to count."""
    return part / whole if whole else 1.0
