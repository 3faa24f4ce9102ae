"""Records a sequence's measurements once, so that trackers can be tried on them in seconds."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from irst_ros.evaluation.outcome import Outcome
from irst_ros.evaluation.scoring import RADIUS
from irst_ros.io.frame import Frame
from irst_ros.io.labels import Labels
from irst_ros.pipeline import Pipeline
from irst_ros.running import process_all
from irst_ros.tracking.measurements import Scan
from irst_ros.tracking.report import is_reported, to_detection, to_track
from irst_ros.tracking.tracker import Tracker
from irst_ros.tracking.tracks import Detection


class Recorded(NamedTuple):
    number: int
    stamp: float
    scan: Scan | None
    """None for a repeated frame."""


def record(pipeline: Pipeline, frames: Iterable[Frame]) -> Iterator[Recorded]:
    pipeline.reset()
    for frame, result in process_all(pipeline, frames):
        yield Recorded(frame.number, frame.stamp, result.scan)


def replay(tracker: Tracker, recording: Iterable[Recorded]) -> Iterator[list[Detection]]:
    """Yields each frame's detections, in pixels of the cropped image."""
    found: list[Detection] = []
    for _, _, scan in recording:
        if scan is not None:
            tracks = (to_track(track, 0, 0, (0, 0, 0)) for track in tracker.replay(scan))
            found = [to_detection(track) for track in tracks if is_reported(track)]
        yield found


def scored(recording: list[Recorded], found: Iterable[list[Detection]], labels: Labels) -> Outcome:
    outcome = Outcome(RADIUS)
    for (number, stamp, _), detections in zip(recording, found, strict=True):
        here, ignored = labels.get(number, []), labels.ignored.get(number, [])
        outcome.add(number, stamp, None, detections, here, ignored)
    return outcome
