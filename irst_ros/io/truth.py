"""Finds a sequence's ground truth, in whichever form it comes."""

import logging
from dataclasses import dataclass
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.io.detection_csv import has_result_columns
from irst_ros.io.frame import Sequence
from irst_ros.io.label_checks import check_frames, check_places, refuse_other_formats
from irst_ros.io.labels import Label, Labels, read_labels
from irst_ros.io.masks import read_masks
from irst_ros.io.paths import find_labels, ignore_places, is_bag, name_of

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choices:
    """What the user said about how to read the sequences."""

    fps: float | None = None
    topic: str = ""
    label_topic: str = ""
    recorded_topic: str = ""
    """Of detections to score in place of running the pipeline."""


def labels_of(sequence: Sequence, choices: Choices) -> Labels | None:
    """The targets and the boxes to ignore; None if the sequence has neither."""
    labels, ignored = _targets(sequence, choices), _ignored(sequence)
    if ignored:
        labels = labels or Labels()
        labels.ignored = ignored
    return labels


def required_labels(sequence: Sequence, choices: Choices) -> Labels:
    if (labels := _targets(sequence, choices)) is None:
        name = name_of(sequence.path)
        expected = f"{name}.csv, {name}.txt or {name}_masks/"
        raise InputError(f"{sequence.path}: no labels; expected {expected} beside it")
    if (path := find_labels(sequence.path)) and has_result_columns(path):
        logger.warning(
            "%s was written by `irst detect`: unless it was corrected, the scores mean nothing",
            path,
        )
    labels.ignored = _ignored(sequence)
    return labels


def _ignored(sequence: Sequence) -> dict[int, list[Label]]:
    path = next(filter(Path.exists, ignore_places(sequence.path)), None)
    # Such boxes often run on past the last frame and the picture's edge, where they do no harm.
    return dict(_numbered(path, sequence)) if path else {}


def _targets(sequence: Sequence, choices: Choices) -> Labels | None:
    """From the topic that was named, else from files beside it, else from a bag's only labels."""
    if not choices.label_topic and (path := find_labels(sequence.path)):
        labels = _numbered(path, sequence)
        check_frames(labels, sequence, path)
        if path.is_file():
            check_places(labels, sequence, path)
        return labels
    if is_bag(sequence.path):
        from irst_ros.io.bags.annotations import bag_labels  # rosbags takes a while to import

        return bag_labels(sequence, choices.label_topic, choices.recorded_topic)
    if choices.label_topic:
        raise InputError(f"{sequence.path}: only a bag has a label topic")
    if sequence.path.is_dir():
        refuse_other_formats(sequence.path, sequence.files)
    return None


def _numbered(path: Path, sequence: Sequence) -> Labels:
    """Labels by the sequence's own frame numbers."""
    labels = read_masks(path, sequence) if path.is_dir() else read_labels(path)
    if labels.counts_from_one:
        labels = Labels({_number_at(k - 1, sequence.numbers): here for k, here in labels.items()})
    return labels


def _number_at(position: int, numbers: list[int]) -> int:
    """Past the last frame, the numbers go on by one."""
    last = min(position, len(numbers) - 1)
    return numbers[last] + position - last if numbers else position
