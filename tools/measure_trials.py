"""Prints F1 in each kind of simulated trial, counting every frame.

Usage: measure_trials.py SEEDS [KIND …] [SETTING=VALUE …]
SEEDS are inclusive ranges, such as 3000-3005,4000-4005. Their flights are pooled.
"""

import sys

from irst_ros import Pipeline
from irst_ros.evaluation.metrics import measure
from irst_ros.evaluation.replay import record, replay, scored
from irst_ros.io.labels import Labels
from irst_ros.settings import load_settings
from irst_ros.simulation.trials import KINDS, trial

ranges = [[int(end) for end in text.split("-")] for text in sys.argv[1].split(",")]
seeds = [seed for ends in ranges for seed in range(ends[0], ends[-1] + 1)]
pipeline = Pipeline(load_settings(None, [word for word in sys.argv[2:] if "=" in word]))
for kind in [word for word in sys.argv[2:] if "=" not in word] or KINDS:
    outcomes = []
    for seed in seeds:
        labels = Labels()
        recording = list(record(pipeline, trial(kind, seed).frames(labels)))
        found = replay(pipeline.new_tracker(pipeline.settings), recording)
        outcomes.append(scored(recording, found, labels))
    figures = measure(outcomes)
    rates = " | ".join(f"{100 * figures[name]:.1f}" for name in ("precision", "recall", "f1"))
    print(f"| {kind} | {rates} | {figures['false_tracks']} |", flush=True)
