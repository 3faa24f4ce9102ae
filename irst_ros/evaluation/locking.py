"""Scores a lock: one track against the one target that it was locked on."""

import itertools
import math
from collections.abc import Iterable, Iterator

from irst_ros.errors import InputError
from irst_ros.io.frame import Frame
from irst_ros.io.labels import Labels
from irst_ros.pipeline import Pipeline
from irst_ros.running import process_all
from irst_ros.tracking.tracks import Detection


def first_target(labels: Labels) -> Labels:
    """The first target's labels. Without ids, it follows the nearest label in each frame."""
    if not labels:
        raise InputError("there is no label to lock on")
    target, last = Labels(), labels[min(labels)][0]
    for number in sorted(labels):
        if same := [label for label in labels[number] if label.track_id == last.track_id]:
            _, index = min((math.hypot(t.x - last.x, t.y - last.y), k) for k, t in enumerate(same))
            last = same[index]
            target[number] = [last]
    return target


def locked_detections(
    pipeline: Pipeline, frames: Iterable[Frame], target: Labels
) -> Iterator[tuple[Frame, list[Detection]]]:
    """From the target's first label to its last. It may be out of sight in between."""
    for frame, result in process_all(pipeline, _while_locked(pipeline, frames, target)):
        locked = {track.id for track in result.tracks if track.locked}
        yield frame, [found for found in result.detections if found.track_id in locked]


def _while_locked(pipeline: Pipeline, frames: Iterable[Frame], target: Labels) -> Iterator[Frame]:
    from_first = itertools.dropwhile(lambda frame: frame.number not in target, frames)
    last = max(target)
    for position, frame in enumerate(itertools.takewhile(lambda f: f.number <= last, from_first)):
        if position == 0:
            pipeline.lock(target[frame.number][0].x, target[frame.number][0].y)
        yield frame
