"""Scores weights on a sample of the footage that training held out."""

import itertools
from collections.abc import Collection

from irst_ros.detection.architecture import read_detector
from irst_ros.evaluation.evaluate import Evaluation, Watch, unwatched
from irst_ros.evaluation.metrics import Metrics, measure
from irst_ros.evaluation.stills import FRAMES, detections_in_stills, sought
from irst_ros.pipeline import Pipeline
from irst_ros.running import process_all
from irst_ros.settings import Settings
from irst_ros.training.sources import Source

MOST_SOURCES, MOST_FRAMES = 10, 3000
"""So that scoring takes much less time than training."""


def sample_of(sources: list[Source]) -> list[Source]:
    """Evenly spaced among those that are held out, or among all if none is."""
    own = [source for source in sources if not source.is_backdrop]
    some = [source for source in own if source.held_out_from is not None] or own
    return some[:: -(-len(some) // MOST_SOURCES) or 1]


def score_weights(
    weights: str,
    sources: list[Source],
    classes: Collection[str],
    settings: Settings,
    watch: Watch = unwatched,
) -> Metrics:
    """Labels of these classes count even if the weights do not know them."""
    known = [name for name in read_detector(weights).architecture.classes if name in classes]
    settings = settings.updated({"detector.weights": weights, "detector.still_targets": known})
    pipeline, outcomes = Pipeline(settings), []
    for source in watch(sources, len(sources)):
        first, labels = source.held_out_from or 0, source.labels
        count = MOST_FRAMES // len(sources) // (FRAMES if source.is_stills else 1)
        frames = itertools.islice(source.sequence, first, first + count)
        if source.is_stills:
            labels, found = sought(labels, classes), detections_in_stills(pipeline, frames)
        else:
            results = process_all(Pipeline(settings), frames)
            found = ((frame, result.detections) for frame, result in results)
        outcomes.append(Evaluation(settings).scored(found, labels))
    return measure(outcomes)
