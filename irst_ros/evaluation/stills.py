"""Scores stills, each through a short synthetic flight, because the pipeline needs a sequence."""

import logging
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from irst_ros.imaging.geometry import translation, warp
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.frame import DEFAULT_FPS, Frame
from irst_ros.io.labels import Labels
from irst_ros.io.labels.classes import is_plain
from irst_ros.pipeline import Pipeline
from irst_ros.tracking.tracks import Detection
from irst_ros.training.labels import IGNORED_CLASSES

logger = logging.getLogger(__name__)

FRAMES, NOISE = 15, 1.5


def detections_in_stills(
    pipeline: Pipeline, stills: Iterable[Frame]
) -> Iterator[tuple[Frame, list[Detection]]]:
    """Each still moves 1 px per frame to its true position. The last frame gives the detections."""
    rng = np.random.default_rng(0)
    for position, still in enumerate(stills):
        grey = to_intensity(still.image)
        pipeline.reset()
        for k in range(FRAMES):
            shift = translation(k + 1 - FRAMES, 0)
            view = warp(grey, shift, grey.shape, borderMode=cv2.BORDER_REFLECT)
            noise = NOISE * rng.standard_normal(view.shape, np.float32)
            result = pipeline.process(view + noise, k / DEFAULT_FPS)
        # Drop the ids, so that no tracking metrics are computed.
        found = [replace(detection, track_id=0) for detection in result.detections]
        yield replace(still, stamp=position * FRAMES / DEFAULT_FPS), found


def labels_to_score(labels: Labels, classes: Collection[str]) -> Labels:
    """Keeps the plain targets and these classes, or all labels if no class is given."""
    kept, kinds = Labels(), labels.classes()
    kept.ignored = {number: list(boxes) for number, boxes in labels.ignored.items()}
    if kinds and not any(kind in classes or is_plain(kind) for kind in kinds):
        logger.warning(
            "detector.still_targets names none of the labels' classes: %s", ", ".join(kinds)
        )
    for number, here in labels.items():
        for index, label in enumerate(here):
            if label.kind in IGNORED_CLASSES and label.kind not in classes:
                kept.ignored.setdefault(number, []).append(label)
            elif not classes or label.kind in classes or is_plain(label.kind):
                kept.add(number, replace(label, track_id=f"{number}.{index}"))
    return kept
