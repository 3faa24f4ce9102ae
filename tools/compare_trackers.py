"""Prints IDF1 for our tracker, ByteTrack and Norfair, all given our detector's measurements.

Each peer gets the best of several settings for each folder, and ours only its defaults.
They need `pip install norfair trackers`.

Usage: compare_trackers.py FOLDER …
"""

import functools
import itertools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import norfair
import numpy as np
import supervision
import trackers
from norfair.camera_motion import HomographyTransformation
from scipy.special import expit

from irst_ros import Detection, Pipeline, Settings
from irst_ros.arrays import Array
from irst_ros.evaluation import identity
from irst_ros.evaluation.replay import Recorded, record, replay, scored
from irst_ros.io.labels.loading import required_labels
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import ReadOptions, open_sequence

Method = Callable[[list[Recorded]], Iterator[list[Detection]]]
THRESHOLDS = (0.5, 0.7, 0.9)


def tables(recording: list[Recorded]) -> Iterator[Array]:
    """Rows of x, y, width, height and score. A repeated frame has the same again."""
    rows = []
    for _, _, scan in recording:
        if scan is not None:
            rows = [(m.x, m.y, m.width, m.height, expit(m.log_odds)) for m in scan.measurements]
        yield np.array(rows).reshape(-1, 5)


def byte_track(
    threshold: float, margin: float, recording: list[Recorded]
) -> Iterator[list[Detection]]:
    """It matches by overlap, so small boxes are grown by a margin."""
    tracker = trackers.ByteTrackTracker(
        track_activation_threshold=threshold, high_conf_det_threshold=threshold
    )
    for rows in tables(recording):
        centres, reach = rows[:, :2], rows[:, 2:4] / 2 + margin
        boxes = np.hstack([centres - reach, centres + reach])
        out = tracker.update(supervision.Detections(boxes, confidence=rows[:, 4]))
        yield [
            Detection((left + right) / 2, (top + bottom) / 2, 0, 0, 1, int(track_id) + 1)
            for (left, top, right, bottom), track_id in zip(out.xyxy, out.tracker_id, strict=True)
            if track_id >= 0
        ]


def nor_fair(threshold: float, gate: float, recording: list[Recorded]) -> Iterator[list[Detection]]:
    """It is given our estimate of the camera's motion too."""
    tracker = norfair.Tracker("euclidean", gate, hit_counter_max=30, initialization_delay=3)
    to_current = np.eye(3)
    for (_, _, scan), rows in zip(recording, tables(recording), strict=True):
        to_current = to_current if scan is None else scan.step.to_current @ to_current
        found = [norfair.Detection(row[None, :2]) for row in rows if row[4] > threshold]
        objects = tracker.update(found, coord_transformations=HomographyTransformation(to_current))
        seen = [each for each in objects if each.last_detection in found]
        places = (each.last_detection.points[0] for each in seen)
        yield [Detection(x, y, 0, 0, 1, o.id) for o, (x, y) in zip(seen, places, strict=True)]


pipeline = Pipeline(Settings())
METHODS: dict[str, list[Method]] = {
    "irst_ros": [lambda recording: replay(pipeline.new_tracker(pipeline.settings), recording)],
    "ByteTrack": [
        functools.partial(byte_track, *p) for p in itertools.product(THRESHOLDS, (4, 16))
    ],
    "Norfair": [functools.partial(nor_fair, *p) for p in itertools.product(THRESHOLDS, (20, 80))],
}
for folder in sys.argv[1:]:
    sequences = [open_sequence(path) for path in find_sequences([Path(folder)])]
    cases = [(list(record(pipeline, s)), required_labels(s, ReadOptions())) for s in sequences]
    for name, methods in METHODS.items():
        counts = ([identity.count(scored(r, m(r), labels)) for r, labels in cases] for m in methods)
        best = max(identity.pooled(partials)["idf1"] or 0 for partials in counts)
        print(f"| {Path(folder).name} | {name} | {100 * best:.1f} |", flush=True)
