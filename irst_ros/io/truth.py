"""Finds a sequence's ground truth, in whichever form it comes."""

from dataclasses import dataclass
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.io.frame import Sequence
from irst_ros.io.labels import Label, Labels, read_labels
from irst_ros.io.masks import read_masks
from irst_ros.io.paths import find_labels, ignore_places, is_bag, name_of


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
    labels.ignored = _ignored(sequence)
    return labels


def _ignored(sequence: Sequence) -> dict[int, list[Label]]:
    path = next(filter(Path.exists, ignore_places(sequence.path)), None)
    return dict(_within(sequence, read_labels(path), path)) if path else {}


def _targets(sequence: Sequence, choices: Choices) -> Labels | None:
    """From the topic that was named, else from files beside it, else from a bag's only labels."""
    path = None if choices.label_topic else find_labels(sequence.path)
    if path is not None:
        return _within(sequence, read_masks(path) if path.is_dir() else read_labels(path), path)
    if is_bag(sequence.path):
        from irst_ros.io.bags.annotations import bag_labels  # rosbags takes a while to import

        return bag_labels(sequence, choices.label_topic, choices.recorded_topic)
    if choices.label_topic:
        raise InputError(f"{sequence.path}: only a bag has a label topic")
    return None


def _within(sequence: Sequence, labels: Labels, path: Path) -> Labels:
    """Labels by the sequence's own frame numbers."""
    numbers = sequence.numbers
    if labels.counts_from_one:
        last = len(numbers) or max(labels, default=0)
        return Labels({(numbers or range(last))[k - 1]: labels[k] for k in labels if k <= last})
    if labels and numbers and labels.keys().isdisjoint(numbers):
        raise InputError(
            f"{path}: it labels frames {min(labels)} to {max(labels)}, and the sequence has"
            f" frames {numbers[0]} to {numbers[-1]}"
        )
    return labels
