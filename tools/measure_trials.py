"""Prints F1 in each kind of simulated trial, counting every frame.

Usage: measure_trials.py FIRST_SEED FLIGHTS [KIND …] [SETTING=VALUE …]
"""

import sys

from irst_ros import Pipeline
from irst_ros.evaluation.metrics import measure
from irst_ros.evaluation.replay import record, replay, scored
from irst_ros.io.labels import Labels
from irst_ros.settings import load_settings
from irst_ros.simulation.trials import KINDS, trial

first, flights = map(int, sys.argv[1:3])
pipeline = Pipeline(load_settings(None, [word for word in sys.argv[3:] if "=" in word]))
for kind in [word for word in sys.argv[3:] if "=" not in word] or KINDS:
    outcomes = []
    for seed in range(first, first + flights):
        labels = Labels()
        recording = list(record(pipeline, trial(kind, seed).frames(labels)))
        found = replay(pipeline.new_tracker(pipeline.settings), recording)
        outcomes.append(scored(recording, found, labels))
    figures = measure(outcomes)
    rates = " | ".join(f"{100 * figures[name]:.1f}" for name in ("precision", "recall", "f1"))
    print(f"| {kind} | {rates} | {figures['false_tracks']} |", flush=True)
