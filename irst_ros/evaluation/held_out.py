"""Scores weights on a sample of the footage that training held out."""

import itertools
import math
from collections.abc import Collection, Iterator

from irst_ros.detection.architecture import read_detector
from irst_ros.evaluation.metrics import Metrics, measure
from irst_ros.evaluation.outcome import Outcome
from irst_ros.evaluation.scoring import RADIUS
from irst_ros.evaluation.stills import FRAMES, detections_in_stills, labels_to_score
from irst_ros.io.frame import Frame
from irst_ros.pipeline import Pipeline
from irst_ros.running import ProgressHook, no_progress, process_all
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import Detection
from irst_ros.training.sources import Source

MAX_SOURCES, MAX_FRAMES = 10, 1500
"""So that scoring takes much less time than training."""
ALL = "(all)"
"""No class can have this name."""


def sample_of(sources: list[Source]) -> list[Source]:
    """Evenly spaced held-out sources, or any sources if none is held out."""
    own = [source for source in sources if not source.is_background]
    some = [source for source in own if source.held_out_from is not None] or own
    return some[:: -(-len(some) // MAX_SOURCES) or 1]


def score_weights(
    weights: str,
    sources: list[Source],
    classes: Collection[str],
    settings: Settings,
    progress: ProgressHook = no_progress,
) -> dict[str, Metrics]:
    """Metrics for all labels, and for each class, even if the weights do not have that class."""
    known = [name for name in read_detector(weights).architecture.classes if name in classes]
    settings = settings.updated({"detector.weights": weights, "detector.still_targets": known})
    outcomes: dict[str, list[Outcome]] = {name: [] for name in (ALL, *classes)}
    for source in progress(sources, len(sources)):
        labels = labels_to_score(source.labels, classes) if source.is_stills else source.labels
        for name in outcomes:
            outcomes[name].append(Outcome(RADIUS))
        for frame, detections in _detections(source, settings, MAX_FRAMES // len(sources)):
            here, ignored = labels.get(frame.number, []), labels.ignored.get(frame.number, [])
            for name, (*_, outcome) in outcomes.items():
                found = [detection for detection in detections if name in (ALL, detection.kind)]
                truth = [label for label in here if name in (ALL, label.kind)]
                outcome.add(frame.number, frame.stamp, None, found, truth, ignored)
    return {name: measure(parts) for name, parts in outcomes.items()}


def _detections(
    source: Source, settings: Settings, max_frames: int
) -> Iterator[tuple[Frame, list[Detection]]]:
    first, pipeline = source.held_out_from or 0, Pipeline(settings)
    if source.is_stills:
        spacing = math.ceil((source.sequence.length - first) * FRAMES / max_frames)
        stills = itertools.islice(source.sequence, first, None, spacing)
        return detections_in_stills(pipeline, stills)
    frames = itertools.islice(source.sequence, first, first + max_frames)
    return ((frame, result.detections) for frame, result in process_all(pipeline, frames))
