"""Counts the still hot spots found in synthetic landscapes, and those that real scenes give.

Each landscape spans 9 K. The spot is 3 px wide at half height, and 10 K above the ground under it.

Usage: measure_hot_spots.py [FOLDER_OR_VIDEO ...]
"""

import sys
import time
from pathlib import Path

import numpy as np

from irst_ros import Pipeline, Settings
from irst_ros.hot_spots import hot_boxes
from irst_ros.imaging.front_end import FrontEnd
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.sequences import open_sequence
from irst_ros.settings import HOT_SPOT
from irst_ros.simulation.scenes import make_scene

SCENES, SIDE, RATE, COUNTS_PER_KELVIN = 50, 256, 10, 100
settings = Settings().updated({"detector.still_targets": HOT_SPOT})
pipeline, rng, (rows, columns) = (
    Pipeline(settings),
    np.random.default_rng(0),
    np.indices((SIDE,) * 2),
)
delays, false_scenes = [], 0
for seed in range(1000, 1000 + SCENES):
    scene = make_scene(np.random.default_rng(seed), SIDE).pictures[0]
    scene, (x, y) = 280 + 9 * (scene - scene.min()) / np.ptp(scene), rng.uniform(10, SIDE - 10, 2)
    spot = 10 * 0.5 ** (((columns - x) ** 2 + (rows - y) ** 2) / 1.5**2)
    for kelvin in (scene, scene + spot):
        pipeline.reset()
        found = []
        for k in range(RATE):
            image = np.rint(COUNTS_PER_KELVIN * rng.normal(kelvin, 0.04)).astype(np.uint16)
            found += [
                (k, d) for d in pipeline.process(image, k / RATE).detections if d.kind == HOT_SPOT
            ]
        if kelvin is scene:
            false_scenes += bool(found)
        else:
            delays += [k for k, d in found if np.hypot(d.x - x, d.y - y) < 2][:1]
print(
    f"of {SCENES} landscapes: the spot is found within a second in {len(delays)}, after"
    f" {max(delays)} frames at most; {false_scenes} give a hot spot without it"
)
for name in sys.argv[1:]:
    counts, seconds = [], 0.0
    for frame in open_sequence(Path(name)):
        intensity = to_intensity(frame.image)
        picture = FrontEnd(settings.input, None, intensity.shape)(intensity)
        started = time.thread_time()
        counts.append(len(hot_boxes(picture, settings)))
        seconds += time.thread_time() - started
    print(
        f"{name}: hot spots in {np.count_nonzero(counts)} of {len(counts)} frames;"
        f" {1000 * seconds / len(counts):.1f} ms per frame"
    )
