"""The metrics of one or more sequences. Rates are fractions, and None means undefined."""

import bisect
import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.evaluation.outcome import DetectionRow, FrameRow, Outcome
from irst_ros.evaluation.scoring import Score

Metrics = dict[str, Any]
SCR_EDGES = {"global": (0, 0.5, 1, 2, 3, 5, 10), "local": (0, 2, 3, 5, 8, 15, 30)}
SCORE_EDGES = tuple(k / 10 for k in range(11))


class Curve(NamedTuple):
    """Precision and recall at each score that occurs, from the highest down."""

    thresholds: Array
    precision: Array
    recall: Array

    @property
    def f1(self) -> Array:
        return 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-12)


def measure(outcomes: Sequence[Outcome]) -> Metrics:
    frames = [frame for outcome in outcomes for frame in outcome.frames]
    score = sum((Score(f.hits, f.false_alarms, f.misses) for f in frames), Score())
    errors = [d.error for outcome in outcomes for d in outcome.detections if d.error is not None]
    seconds = sum(outcome.seconds for outcome in outcomes)
    delays = [delay for outcome in outcomes for delay in _first_detections(outcome)]
    found = [delay for delay in delays if delay is not None]
    false_tracks = _false_tracks(outcomes)
    return {
        "frames": len(frames),
        "seconds": seconds,
        **vars(score),
        "precision": score.precision,
        "recall": score.recall,
        "f1": score.f1,
        "pd": score.recall,
        "fa": 1 - score.precision,
        "false_alarms_per_frame": _share(score.false_alarms, len(frames)),
        **_by_frames(frames),
        **_by_threshold(curve(outcomes)),
        "position_error": statistics.fmean(errors) if errors else None,
        "false_tracks": false_tracks,
        "false_tracks_per_minute": false_tracks and _share(60 * false_tracks, seconds),
        "false_tracks_per_hour": false_tracks and _share(3600 * false_tracks, seconds),
        "targets": len(delays),
        "targets_never_found": len(delays) - len(found),
        "time_to_first_detection": statistics.median(found) if found else None,
        **{f"recall_by_{kind}_scr": _recall_by_scr(outcomes, kind) for kind in SCR_EDGES},
        "reliability": _reliability(outcomes),
    }


def curve(outcomes: Sequence[Outcome]) -> Curve | None:
    if not (labels := sum(len(outcome.labels) for outcome in outcomes)):
        return None
    rows = [(d.score, d.error is not None) for outcome in outcomes for d in outcome.detections]
    scores, is_hit = np.array(rows, float).reshape(-1, 2).T
    negated, level = np.unique(-scores, return_inverse=True)
    hits, offered = np.bincount(level, is_hit).cumsum(), np.bincount(level).cumsum()
    return Curve(-negated, hits / offered, hits / labels)


def _by_threshold(points: Curve | None) -> Metrics:
    if points is None:
        return dict.fromkeys(("average_precision", "best_f1"))
    area = np.diff(points.recall, prepend=0) @ points.precision
    return {"average_precision": float(area), "best_f1": float(points.f1.max(initial=0))}


def _by_frames(frames: Sequence[FrameRow]) -> Metrics:
    """The tracker paper's measures. A frame with no target is the negative."""
    positives = [frame.hits > 0 for frame in frames if frame.hits or frame.misses]
    negatives = [frame.false_alarms == 0 for frame in frames if not (frame.hits or frame.misses)]
    return {
        "sensitivity": _share(sum(positives), len(positives)),
        "specificity": _share(sum(negatives), len(negatives)),
        "accuracy": _share(sum(positives) + sum(negatives), len(frames)),
    }


def _false_tracks(outcomes: Sequence[Outcome]) -> int | None:
    """Tracks that miss the labels more often than they hit them."""
    balance: dict[tuple[int, int], int] = defaultdict(int)
    for index, outcome in enumerate(outcomes):
        for detection in outcome.detections:
            if not detection.track_id:
                return None
            balance[index, detection.track_id] += -1 if detection.error is None else 1
    return sum(value < 0 for value in balance.values())


def _first_detections(outcome: Outcome) -> Iterator[float | None]:
    """Each target's delay. Without ids, each unbroken run of labelled frames is one target."""
    targets = defaultdict(list)
    run, previous = 0, -1
    for label in outcome.labels:
        run, previous = run + (label.position > previous + 1), label.position
        targets[label.identity or run].append(label)
    for labels in targets.values():
        start = outcome.frames[labels[0].position].seconds
        hits = (outcome.frames[label.position].seconds - start for label in labels if label.is_hit)
        yield next(hits, None)


def _recall_by_scr(outcomes: Sequence[Outcome], kind: str) -> list[Metrics]:
    edges = SCR_EDGES[kind]
    bins: list[list[bool]] = [[] for _ in edges]
    for label in itertools.chain.from_iterable(outcome.labels for outcome in outcomes):
        if (ratio := getattr(label, f"{kind}_scr")) >= 0:
            bins[bisect.bisect(edges, ratio) - 1].append(label.is_hit)
    return [
        {"from": low, "to": high, "labels": len(hits), "recall": _share(sum(hits), len(hits))}
        for low, high, hits in zip(edges, (*edges[1:], None), bins, strict=True)
    ]


def _reliability(outcomes: Sequence[Outcome]) -> list[Metrics]:
    """With calibrated scores, each bin's precision is near its mean score."""
    bins: list[list[DetectionRow]] = [[] for _ in SCORE_EDGES[1:]]
    for row in itertools.chain.from_iterable(outcome.detections for outcome in outcomes):
        bins[bisect.bisect(SCORE_EDGES[1:-1], row.score)].append(row)
    return [
        {
            "from": low,
            "to": high,
            "detections": len(rows),
            "mean_score": _share(sum(row.score for row in rows), len(rows)),
            "precision": _share(sum(row.error is not None for row in rows), len(rows)),
        }
        for (low, high), rows in zip(itertools.pairwise(SCORE_EDGES), bins, strict=True)
    ]


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
