"""Finds a sequence's ground truth, in whichever form it comes."""

import logging
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.files import contains
from irst_ros.io.detection_csv import has_result_columns
from irst_ros.io.frame import Sequence
from irst_ros.io.image_folder import ImageFolder
from irst_ros.io.labels import Labels
from irst_ros.io.labels.anti_uav import read_anti_uav
from irst_ros.io.labels.checks import check_coordinates, check_frames, refuse_other_formats
from irst_ros.io.labels.coco import read_coco
from irst_ros.io.labels.layouts import find_set_labels
from irst_ros.io.labels.masks import read_masks
from irst_ros.io.labels.text import read_labels
from irst_ros.io.labels.yolo import read_yolo
from irst_ros.io.paths import find_labels, ignore_paths, is_bag, name_of
from irst_ros.io.sequences import ReadOptions

logger = logging.getLogger(__name__)


def labels_of(sequence: Sequence, options: ReadOptions) -> Labels | None:
    """The targets and the ignore boxes; None if the sequence has neither."""
    labels = _targets(sequence, options)
    both = _with_ignored(Labels() if labels is None else labels, sequence)
    return both if both.ignored else labels


def required_labels(sequence: Sequence, options: ReadOptions) -> Labels:
    if (labels := _targets(sequence, options)) is None:
        name = name_of(sequence.path)
        expected = f"{name}.csv, {name}.txt, {name}.json or {name}_masks/ beside it"
        others = ", or COCO or YOLO files" * isinstance(sequence, ImageFolder)
        raise InputError(f"{sequence.path}: no labels; expected {expected}{others}")
    if (path := find_labels(sequence.path)) and has_result_columns(path):
        logger.warning(
            "%s was written by `irst detect`: unless it was corrected, the scores mean nothing",
            path,
        )
    return _with_ignored(labels, sequence)


def _with_ignored(labels: Labels, sequence: Sequence) -> Labels:
    # Not checked: ignore boxes often extend past the last frame or the image edge, with no harm.
    if path := next(filter(Path.exists, ignore_paths(sequence.path)), None):
        boxes = _numbered(path, sequence)
        for number, here in (*boxes.items(), *boxes.ignored.items()):
            labels.ignored.setdefault(number, []).extend(here)
    return labels


def _targets(sequence: Sequence, options: ReadOptions) -> Labels | None:
    """From the topic that was named, else from files beside it, else from a bag's only labels."""
    if not options.label_topic and (path := find_labels(sequence.path)):
        labels = _numbered(path, sequence)
        check_frames(labels, sequence, path)
        if path.is_file():
            check_coordinates(labels, sequence, path)
        return labels
    if is_bag(sequence.path):
        from irst_ros.io.bags.annotations import bag_labels  # rosbags takes a while to import

        return bag_labels(sequence, options.label_topic, options.recorded_topic)
    if options.label_topic:
        raise InputError(f"{sequence.path}: only a bag has a label topic")
    if isinstance(sequence, ImageFolder):
        if path := find_set_labels(sequence.path, sequence.files):
            labels = read_yolo(path, sequence) if path.is_dir() else read_coco(path, sequence)
            check_coordinates(labels, sequence, path)
            return labels
        refuse_other_formats(sequence.path, sequence.files)
    return None


def _numbered(path: Path, sequence: Sequence) -> Labels:
    """Labels by the sequence's own frame numbers."""
    if not (labels := _read(path, sequence)).counts_from_one:
        return labels
    targets, ignored = (
        {_number_at(k - 1, sequence.numbers): here for k, here in boxes.items()}
        for boxes in (labels, labels.ignored)
    )
    labels = Labels(targets)
    labels.ignored = ignored
    return labels


def _read(path: Path, sequence: Sequence) -> Labels:
    if path.is_dir():
        return read_masks(path, sequence)
    if path.suffix != ".json":
        return read_labels(path)
    if contains(path, b'"annotations"'):
        return read_coco(path, sequence)
    return read_anti_uav(path, sequence.length)


def _number_at(position: int, numbers: list[int]) -> int:
    """The frame number at this position. It counts on by one after the last frame."""
    last = min(position, len(numbers) - 1)
    return numbers[last] + position - last if numbers else position
