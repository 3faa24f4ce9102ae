"""Copies labelled videos, adding NAME.ignore.csv around moving objects that have no label.

Public data sets label one drone and skip the birds, which training would then learn as clutter.
The boxes are model-labelled: they are the detector's own tracks that travel steadily both over
the scene and over the sensor.

Usage: mark_movers.py SOURCE_FOLDER NEW_FOLDER [SETTING=VALUE …]
"""

import shutil
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from irst_ros import Pipeline, Settings, TrackState
from irst_ros.io.labels.text import read_labels
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import open_sequence
from irst_ros.settings import load_settings

MIN_FRAMES, MIN_TRAVEL, MIN_CONTRAST = 4, 6.0, 3.0


def mover_rows(video: Path, settings: Settings) -> list[str]:
    pipeline, sequence = Pipeline(settings), open_sequence(video)
    labels, paths = read_labels(video.with_suffix(".csv")), defaultdict(list)
    for frame in sequence:
        for t in pipeline.process(frame.image, frame.stamp).tracks:
            if t.state != TrackState.LOST:
                size, is_seen = max(t.width, t.height), t.state == TrackState.CONFIRMED
                row = frame.number, t.x, t.y, size, *t.velocity, t.signal_to_clutter, is_seen
                paths[t.id].append(row)
    rows = []
    for path in map(np.array, paths.values()):
        if len(seen := path[path[:, 7] == 1]) < MIN_FRAMES:
            continue
        over_scene = np.linalg.norm(seen[:, 4:6].sum(0)) / sequence.fps
        over_sensor = np.ptp(seen[:, 1:3], axis=0).max()
        size, contrast = np.median(seen[:, [3, 6]], 0)
        if min(over_scene, over_sensor) < MIN_TRAVEL + size or contrast < MIN_CONTRAST:
            continue
        for number, x, y, *_ in path:
            here = labels.get(int(number), [])
            if not any(abs(x - t.x) < t.width / 2 and abs(y - t.y) < t.height / 2 for t in here):
                rows.append(f"{number:.0f},{x:.1f},{y:.1f},{size + 8:.0f},{size + 8:.0f}\n")
    return rows


def main(source: str, target: str, *assignments: str) -> None:
    settings = load_settings(None, ["detector.threshold=0.5", *assignments])
    Path(target).mkdir(parents=True)
    for video in find_sequences([Path(source)]):
        for file in (video, video.with_suffix(".csv")):
            shutil.copy(file, target)
        rows = mover_rows(video, settings)
        Path(target, f"{video.stem}.ignore.csv").write_text("frame,x,y,w,h\n" + "".join(rows))
        print(f"{video.name}: {len(rows)} boxes", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
