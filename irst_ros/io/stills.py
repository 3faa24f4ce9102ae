"""A folder of unrelated still images, and how to distinguish it from a sequence."""

import itertools
import logging
from pathlib import Path

import cv2
import numpy as np

from irst_ros.imaging.image_files import read_image
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.frame import DEFAULT_FPS, Sequence
from irst_ros.io.frame_names import frame_numbers, series_of, stamps_in
from irst_ros.io.image_folder import ImageFolder
from irst_ros.io.labels.layouts import find_set_labels
from irst_ros.io.paths import IMAGE_SUFFIXES, files_in, find_labels, is_bag
from irst_ros.io.sequences import ReadOptions, open_sequence
from irst_ros.settings import CameraSettings

logger = logging.getLogger(__name__)

PAIRS, THUMBNAIL = 7, (16, 16)
MAX_CHANGE = 0.35
"""From one frame to the next, as a fraction of the image's own contrast."""


class Stills(ImageFolder):
    """Every image of the folder, whatever its name."""

    def __init__(self, path: Path, files: list[Path]) -> None:
        self.path, self.files, self.length = path, files, len(files)
        self.fps, self._stamps = DEFAULT_FPS, []
        self.numbers = frame_numbers(files) or list(range(self.length))


def open_footage(
    path: Path, options: ReadOptions, camera: CameraSettings | None = None
) -> Sequence:
    """As `open_sequence`, but images with COCO or YOLO labels may be stills."""
    files = files_in(path, IMAGE_SUFFIXES) if path.is_dir() and not is_bag(path) else []
    are_stills = options.stills
    if files and are_stills is None and not find_labels(path) and find_set_labels(path, files):
        are_stills = not (_are_named_as_frames(files) and _follow_each_other(files))
        taken, other = ("stills", "--sequence") if are_stills else ("a sequence", "--stills")
        logger.info("%s: taking its images as %s; if they are not, give %s", path, taken, other)
    if files and are_stills:
        return Stills(path, files)
    return open_sequence(path, options.fps, options.topic, camera)


def _are_named_as_frames(files: list[Path]) -> bool:
    if len(files) < 2 or len(series_of(files)) > 1:
        return False
    numbers = frame_numbers(files) or []
    is_counted = any(b - a == 1 for a, b in itertools.pairwise(numbers))
    return bool(stamps_in(files)) or (is_counted and numbers[-1] - numbers[0] < 1.2 * len(files))


def _follow_each_other(files: list[Path]) -> bool:
    starts = range(0, len(files) - 1, max(len(files) // PAIRS, 1))
    return 2 * sum(_are_alike(*files[k : k + 2]) for k in starts) > len(starts)


def _are_alike(*files: Path) -> bool:
    one, other = (to_intensity(read_image(file)) for file in files)
    if one.shape != other.shape:
        return False
    change = cv2.resize(one - other, THUMBNAIL, interpolation=cv2.INTER_AREA)
    return bool(np.std(change) <= MAX_CHANGE * np.std(one))
