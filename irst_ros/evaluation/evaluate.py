"""Scores the pipeline on labelled sequences."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.evaluation.scoring import RADIUS, Score, score_sequence
from irst_ros.io.frame import Frame
from irst_ros.io.labels import Labels, find_labels, read_labels
from irst_ros.pipeline import Pipeline
from irst_ros.running import process_all


def labels_for(sequence: Path) -> Labels:
    if (path := find_labels(sequence)) is None:
        name = sequence.name if sequence.is_dir() else sequence.stem
        raise InputError(f"{sequence}: no labels; expected {name}.csv or {name}.txt beside it")
    return read_labels(path)


def evaluate(
    pipeline: Pipeline,
    frames: Iterable[Frame],
    labels: Labels,
    radius: float = RADIUS,
    lock_first: bool = False,
) -> Score:
    """With `lock_first`, lock on the first label, and score until that target leaves."""
    pipeline.reset()
    if lock_first:
        frames = _while_locked(pipeline, frames, labels)
    results = process_all(pipeline, frames)
    return score_sequence(((r.detections, labels.get(f.number, [])) for f, r in results), radius)


def _while_locked(pipeline: Pipeline, frames: Iterable[Frame], labels: Labels) -> Iterator[Frame]:
    from_first = itertools.dropwhile(lambda frame: frame.number not in labels, frames)
    for position, frame in enumerate(itertools.takewhile(lambda f: f.number in labels, from_first)):
        if position == 0:
            pipeline.lock(labels[frame.number][0].x, labels[frame.number][0].y)
        yield frame
