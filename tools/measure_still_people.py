"""Prints precision, recall and F1 for people in stills that have a COCO file.

Each still drifts 1 px a frame for 15 frames, with noise, and the last frame is scored.

Usage: measure_still_people.py FOLDER
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from irst_ros import Pipeline, Settings
from irst_ros.evaluation.scoring import Score, counted, score_sequence
from irst_ros.imaging.geometry import translation, warp
from irst_ros.imaging.image_files import read_image
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.coco import read_objects
from irst_ros.io.labels import Label
from irst_ros.io.paths import IMAGE_SUFFIXES, files_in
from irst_ros.training.labels import IGNORED_CLASSES

FRAMES, NOISE = 15, 1.5
folder, rng, total = Path(sys.argv[1]), np.random.default_rng(0), Score()
pipeline = Pipeline(
    Settings().updated({"detector.weights": "two-stage", "detector.still_targets": "person"})
)
objects = read_objects(folder)
for file in files_in(folder, IMAGE_SUFFIXES):
    still, boxes = to_intensity(read_image(file)), objects.get(file.name, {})
    pipeline.reset()
    for k in range(FRAMES):
        view = warp(
            still, translation(k + 1 - FRAMES, 0), still.shape, borderMode=cv2.BORDER_REFLECT
        )
        result = pipeline.process(
            view + NOISE * rng.standard_normal(view.shape, np.float32), k / 30
        )
    people = [Label(*box) for box in boxes.get("person", [])]
    ignored = [Label(*box) for name in IGNORED_CLASSES for box in boxes.get(name, [])]
    total += score_sequence([(counted(result.detections, people, ignored), people)])
print(*(f"{name} {100 * getattr(total, name):.1f}" for name in ("precision", "recall", "f1")))
