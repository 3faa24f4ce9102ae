"""Ground truth as mask images: each patch that is not black is one target."""

import logging
from pathlib import Path

import cv2
import numpy as np

from irst_ros.errors import InputError
from irst_ros.imaging.image_files import read_image
from irst_ros.io.frame import Sequence
from irst_ros.io.frame_names import numbers_in
from irst_ros.io.image_folder import ImageFolder
from irst_ros.io.labels import Label, Labels
from irst_ros.io.paths import IMAGE_SUFFIXES, files_in, listed

logger = logging.getLogger(__name__)


def read_masks(folder: Path, sequence: Sequence) -> Labels:
    files, labels = files_in(folder, IMAGE_SUFFIXES), Labels()
    if not (pairs := _paired(files, sequence)):
        raise InputError(f"{folder}: no mask here is named or numbered like a frame")
    if unpaired := set(files) - set(pairs):
        logger.warning("%s: skipping %s: no frame is named like that", folder, listed(unpaired))
    for position, (file, number) in enumerate(pairs.items()):
        mask = np.atleast_3d(read_image(file)).max(2)
        if position == 0 and mask.shape != (shape := _shape_of(sequence, number)):
            sizes = f"{mask.shape[1]}×{mask.shape[0]}, and its frame {shape[1]}×{shape[0]}"
            raise InputError(f"{file}: the mask is {sizes}")
        # JPEG leaves faint ripples around each patch.
        threshold = 127 if file.suffix.lower() in (".jpg", ".jpeg") else 0
        _, _, boxes, _ = cv2.connectedComponentsWithStats((mask > threshold).astype(np.uint8))
        for left, top, width, height, _ in boxes[1:].tolist():
            labels.add(number, Label.from_corner(left, top, width, height, ""))
    return labels


def _shape_of(sequence: Sequence, number: int) -> tuple[int, ...]:
    if isinstance(sequence, ImageFolder):  # whose stills may differ in size
        return read_image(sequence.files[sequence.numbers.index(number)]).shape[:2]
    return next(iter(sequence)).image.shape[:2]


def _paired(masks: list[Path], sequence: Sequence) -> dict[Path, int]:
    """Maps each mask to its frame: by name, else by its numbers, else by its last number."""
    if not isinstance(sequence, ImageFolder):
        return {mask: numbers_in(mask)[-1] for mask in masks if numbers_in(mask)}
    for key in (_stem, _numbers, _last_number):
        frames = dict(zip(map(key, sequence.files), sequence.numbers, strict=True))
        pairs = {mask: frames[key(mask)] for mask in masks if key(mask) in frames}
        is_one_to_one = len(frames) == sequence.length and len(set(pairs.values())) == len(pairs)
        if pairs and is_one_to_one:
            return pairs
    return {}


def _stem(file: Path) -> object:
    return file.stem.removesuffix("_mask")


def _numbers(file: Path) -> object:
    return tuple(numbers_in(file))


def _last_number(file: Path) -> object:
    return tuple(numbers_in(file)[-1:])
