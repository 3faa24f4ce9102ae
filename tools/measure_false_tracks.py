"""Counts the tracks reported on simulated flights that have no targets.

Usage: python tools/measure_false_tracks.py FIRST_SEED FLIGHTS SECONDS [NAME=VALUE ...]
"""

import sys

from irst_ros.io.frame import DEFAULT_FPS, Frame
from irst_ros.pipeline import Pipeline
from irst_ros.running import process_all
from irst_ros.settings import load_settings
from irst_ros.simulation.scenario import Scenario, raw_frames

first, flights, seconds = map(int, sys.argv[1:4])
pipeline, total = Pipeline(load_settings(None, sys.argv[4:])), 0
for seed in range(first, first + flights):
    pipeline.reset()
    images = raw_frames(Scenario(targets=0, seed=seed).flight(), round(seconds * DEFAULT_FPS))
    frames = (Frame(k, k / DEFAULT_FPS, image) for k, (image, _) in enumerate(images))
    tracks: dict[int, str] = {}
    for frame, result in process_all(pipeline, frames):
        for found in result.detections:
            place = f"frame {frame.number}, ({found.x:.0f}, {found.y:.0f})"
            tracks.setdefault(found.track_id, f"seed {seed}, {place}, score {found.score:.2f}")
    total += len(tracks)
    print(*tracks.values(), sep="\n", end="\n" * bool(tracks), flush=True)
print(f"{total} false tracks in {flights} flights, {flights * seconds / 60:.1f} minutes in all")
