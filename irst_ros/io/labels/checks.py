"""Refuses labels that do not fit their sequence, and label formats that would be ignored."""

import logging
from collections.abc import Iterator
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.io.frame import Sequence
from irst_ros.io.labels import Label, Labels
from irst_ros.io.labels.layouts import is_coco

logger = logging.getLogger(__name__)

MAX_OUTSIDE = 0.2
"""The fraction of labels that may lie outside the image, as when a target leaves it."""
EDGE = 3.0


def check_frames(labels: Labels, sequence: Sequence, path: Path) -> None:
    numbers = sequence.numbers or range(sequence.length)
    if not (numbers and (absent := labels.keys() - set(numbers))):
        return
    facts = (
        f"{path}: it labels frames {min(labels)} to {max(labels)}, and the sequence has"
        f" frames {numbers[0]} to {numbers[-1]}"
    )
    if len(absent) == len(labels):
        raise InputError(facts)
    if (min(labels), max(labels)) == (numbers[0] + 1, numbers[-1] + 1):
        raise InputError(f"{facts}; subtract 1 from each label's frame")
    logger.warning("%s; skipping the labels of %d frames", facts, len(absent))


def check_coordinates(labels: Labels, sequence: Sequence, path: Path) -> None:
    height, width = next(iter(sequence)).image.shape[:2]
    every = [label for here in labels.values() for label in here]
    values = [value for t in every for value in (t.x, t.y, t.width, t.height)]
    if any(value % 1 for value in values) and max(map(abs, values)) <= 1:
        raise InputError(
            f"{path}: no value is above 1, so these are fractions of the image size, not pixels;"
            f" multiply x and w by {width}, and y and h by {height}"
        )
    if outside := sum(_is_outside(label, width, height) for label in every):
        facts = (
            f"{path}: {outside} of {len(every)} labels lie outside the {width}×{height} image;"
            f" x reaches {max(t.x for t in every):g}, and y {max(t.y for t in every):g}"
        )
        if outside <= MAX_OUTSIDE * len(every):
            logger.warning("%s", facts)
        elif all(frame.image.shape[:2] == (height, width) for frame in sequence):
            raise InputError(f"{facts}. They must be in pixels of this image's size")


def refuse_other_formats(folder: Path, images: list[Path]) -> None:
    """A labelled set of images must not be mistaken for one without targets."""
    for kind, file in _other_labels(folder.absolute(), images):
        raise InputError(
            f"{folder}: {file} holds {kind} labels, which cannot be read in this format or place;"
            " put a COCO file, or YOLO's text files, in the folder with the images"
        )


def _is_outside(label: Label, width: int, height: int) -> bool:
    sides = ((label.x, label.width, width), (label.y, label.height, height))
    return any(abs(at - (side - 1) / 2) > (side + size) / 2 + EDGE for at, size, side in sides)


def _other_labels(folder: Path, images: list[Path]) -> Iterator[tuple[str, Path]]:
    above = folder.parent
    # The usual layouts are SET/images/, SET/images/train/ and SET/train/.
    roots = (above, above.parent)
    names = ("labels", "annotations", "Annotations")
    folders = [folder, *(above / name for name in names)]
    folders += [root / name / folder.name for root in roots for name in names]
    stems = {image.stem for image in images}
    for candidate in filter(Path.is_dir, folders):
        for suffix, kind in ((".txt", "YOLO"), (".xml", "Pascal VOC"), (".json", "JSON")):
            yield from ((kind, file) for file in candidate.glob(f"*{suffix}") if file.stem in stems)
    for candidate in (folder, above, *(root / name for root in roots for name in names)):
        for file in filter(Path.is_file, candidate.glob("*.json")):
            if is_coco(file, images):
                yield "COCO", file
