"""Matches detections to labels, one to one in each frame."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from irst_ros.arrays import Array
from irst_ros.io.labels import Label
from irst_ros.results import Detection

RADIUS = 3.0
BOX_MARGIN = 2.0


@dataclass(frozen=True)
class Score:
    frames: int = 0
    hits: int = 0
    false_alarms: int = 0
    misses: int = 0
    identity_hits: int = 0
    """Hits under the best one-to-one pairing of whole tracks with labelled identities."""
    identities_offered: int = 0
    """Detections plus labels, in sequences whose labels have identities."""

    def __add__(self, other: "Score") -> "Score":
        return Score(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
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

    @property
    def idf1(self) -> float | None:
        return 2 * self.identity_hits / self.identities_offered if self.identities_offered else None

    def as_dict(self) -> dict[str, float | None]:
        counts = ("frames", "hits", "false_alarms", "misses")
        return {
            name: getattr(self, name) for name in (*counts, "precision", "recall", "f1", "idf1")
        }


def reaches(detections: Sequence[Detection], labels: Sequence[Label], radius: float) -> Array:
    """(detections, labels): within `radius` of a point label, or inside a slightly grown box."""
    found = np.array([(d.x, d.y) for d in detections]).reshape(-1, 1, 2)
    truth = np.array([(t.x, t.y, t.width, t.height) for t in labels]).reshape(-1, 4)
    offset = np.abs(found - truth[:, :2])
    in_box = (offset <= truth[:, 2:] / 2 + BOX_MARGIN).all(2)
    return np.where(truth[:, 2:].any(1), in_box, np.linalg.norm(offset, axis=2) <= radius)


def score_sequence(
    frames: Iterable[tuple[Sequence[Detection], Sequence[Label]]], radius: float = RADIUS
) -> Score:
    total, has_identities = Score(), True
    overlaps: Counter[tuple[int, str]] = Counter()
    for detections, labels in frames:
        close = reaches(detections, labels, radius)
        hits = int(close[linear_sum_assignment(close, maximize=True)].sum())
        total += Score(1, hits, len(detections) - hits, len(labels) - hits)
        overlaps.update((detections[d].track_id, labels[t].track_id) for d, t in np.argwhere(close))
        has_identities &= all(label.track_id for label in labels)
    if not has_identities:
        return total
    offered = 2 * total.hits + total.false_alarms + total.misses
    return total + Score(identity_hits=_best_pairing(overlaps), identities_offered=offered)


def _best_pairing(overlaps: Counter[tuple[int, str]]) -> int:
    _, rows = np.unique([track for track, _ in overlaps], return_inverse=True)
    _, columns = np.unique([identity for _, identity in overlaps], return_inverse=True)
    frames = np.zeros((rows.max(initial=0) + 1, columns.max(initial=0) + 1), int)
    frames[rows, columns] = list(overlaps.values())
    return int(frames[linear_sum_assignment(frames, maximize=True)].sum())


def _ratio(part: int, whole: int) -> float:
    """With nothing to get wrong, nothing was wrong."""
    return part / whole if whole else 1.0
