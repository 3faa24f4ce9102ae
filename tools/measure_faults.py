"""Prints F1 on labelled 8-bit footage under each image form and sensor fault.

Usage: python tools/measure_faults.py FOLDER
"""

import sys
from pathlib import Path

from irst_ros.evaluation.faults import FAULTS, FORMS, Change, applied
from irst_ros.evaluation.scoring import Score, score_sequence
from irst_ros.io.labels.loading import required_labels
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import ReadOptions, open_sequence
from irst_ros.pipeline import Pipeline
from irst_ros.running import process_all
from irst_ros.settings import Settings

SETTLING_SECONDS = 2.0

for name, change in ({"unchanged": Change()} | FORMS | FAULTS).items():
    pipeline, total = Pipeline(Settings().updated(change.settings)), Score()
    for path in find_sequences([Path(sys.argv[1])]):
        sequence = open_sequence(path)
        labels = required_labels(sequence, ReadOptions())
        pipeline.reset()
        total += score_sequence(
            (result.detections, labels.get(frame.number, []))
            for frame, result in process_all(pipeline, applied(change, sequence))
            if frame.stamp >= SETTLING_SECONDS
        )
    print(f"| {name} | {100 * total.f1:.1f} | {total.false_alarms} | {total.misses} |", flush=True)
