"""Loads stills and labelled footage as scenes for the simulator."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.blobs import Box, tighten
from irst_ros.imaging.conditioning import condition, thumbnail
from irst_ros.imaging.motion import MotionEstimator
from irst_ros.io.labels import Label, find_labels, read_labels
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import open_sequence
from irst_ros.simulation.scenes import Scene, on_8_bit_scale

POINT_BOX = 7.0


def load_scenes(sequence: Path) -> Iterator[Scene]:
    """One scene for a labelled sequence, or one for each ground still of an unlabelled folder."""
    frames = open_sequence(sequence)
    if (label_file := find_labels(sequence)) is None:
        if not sequence.is_dir():
            raise InputError(f"{sequence}: a training video needs a label file beside it")
        for frame in frames:
            yield Scene([on_8_bit_scale(frame.image)], sky=np.zeros(frame.image.shape[:2], bool))
        return
    labels = read_labels(label_file)
    estimator = MotionEstimator()
    pictures, targets, to_first = [], [], [np.eye(3)]
    for frame in frames:
        picture = on_8_bit_scale(frame.image)
        pictures.append(picture)
        to_first.append(to_first[-1] @ estimator.update(*thumbnail(condition(picture))).to_previous)
        boxes = [_tight_box(picture, label) for label in labels.get(frame.number, [])]
        targets.append(np.array(boxes).reshape(-1, 4))
    yield Scene(pictures, to_first[1:], targets)


def find_training_data(folders: list[Path]) -> list[Path]:
    found = []
    for folder in folders:
        if not (sequences := find_sequences(folder)):
            raise InputError(f"{folder}: no videos or images here")
        found += sequences
    return found


def _tight_box(picture: Array, label: Label) -> Box:
    return tighten(picture, (label.x, label.y, label.width or POINT_BOX, label.height or POINT_BOX))
