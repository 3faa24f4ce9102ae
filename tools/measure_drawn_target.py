"""Lists the tracks in real footage, then draws a bright 2 px target across it and gives its recall.

Usage: measure_drawn_target.py FOOTAGE X,Y X,Y
"""

import math
import sys
from pathlib import Path

import numpy as np

from irst_ros import Pipeline
from irst_ros.imaging.conditioning import clutter_level, high_pass
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.sequences import open_sequence
from irst_ros.simulation.sprites import Sprite

PEAK_LEVELS, SETTLING_FRAMES = 15, 10
frames, pipeline = list(open_sequence(Path(sys.argv[1]))), Pipeline()
tracks = {
    found.track_id: f"({found.x:.0f}, {found.y:.0f}) in frame {frame.number}"
    for frame in frames
    for found in pipeline.process(frame.image, frame.stamp).detections
}
print(f"{len(tracks)} tracks, last seen at:", *tracks.values(), sep="\n  ")

pipeline.reset()
start, end = (np.array(text.split(","), float) for text in sys.argv[2:4])
sprite, hits = Sprite(np.random.default_rng(0), 2.0, 0.5), []
for frame, place in zip(frames, np.linspace(start, end, len(frames)), strict=True):
    image = to_intensity(frame.image)
    sprite.draw(image, place, PEAK_LEVELS * clutter_level(high_pass(image)), np.zeros(2))
    detections = pipeline.process(image, frame.stamp).detections
    hits.append(any(math.dist((found.x, found.y), place) <= 3 for found in detections))
print(
    f"the drawn target: {100 * np.mean(hits[SETTLING_FRAMES:]):.0f}% of the frames after the tenth"
)
