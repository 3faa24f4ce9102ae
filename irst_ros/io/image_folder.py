"""Frames from a folder of images."""

import itertools
import logging
import statistics
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.imaging.image_files import read_image
from irst_ros.io.frame import DEFAULT_FPS, Frame
from irst_ros.io.frame_names import frame_numbers, series_of, stamps_in
from irst_ros.io.paths import IMAGE_SUFFIXES, files_in, listed
from irst_ros.io.tiff_stack import is_stack

logger = logging.getLogger(__name__)


class ImageFolder:
    """Images in the order of the times or numbers in their names.

    A frame's number is the last whole number in its name, or its position if those do not rise.
    """

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        self.files = _frame_files(path)
        self.length = len(self.files)
        self._stamps: list[Decimal] = []
        if stamps := stamps_in(self.files):
            self.files = [file for _, file in sorted(zip(stamps, self.files, strict=True))]
            self._stamps = [] if fps else sorted(stamps)
        gaps = [later - earlier for earlier, later in itertools.pairwise(self._stamps)]
        self.fps = fps or (float(1 / statistics.median(gaps)) if gaps else DEFAULT_FPS)
        self.numbers = frame_numbers(self.files) or list(range(self.length))

    def __iter__(self) -> Iterator[Frame]:
        for position, (number, file) in enumerate(zip(self.numbers, self.files, strict=True)):
            if self._stamps:
                stamp = self._stamps[position]
                yield Frame(number, float(stamp), read_image(file), nanoseconds=int(stamp * 10**9))
            else:
                yield Frame(number, position / self.fps, read_image(file))


def _frame_files(folder: Path) -> list[Path]:
    """The frames' files. If most names follow one pattern, the other images are skipped."""
    files = files_in(folder, IMAGE_SUFFIXES)
    if stacks := set(filter(is_stack, files)):
        if len(stacks) == len(files):
            raise InputError(
                f"{folder}: each TIFF file here is a separate sequence; give one of them"
            )
        logger.warning(
            "%s: skipping %s: a TIFF stack is a separate sequence", folder, listed(stacks)
        )
        files = [file for file in files if file not in stacks]
    if not files:
        raise InputError(f"{folder}: no images here ({', '.join(sorted(IMAGE_SUFFIXES))})")
    most, *others = series_of(files)
    if others and 2 * len(most) > len(files):
        skipped = listed(itertools.chain(*others))
        logger.warning("%s: skipping %s: not named like the frames", folder, skipped)
        files = most
    elif others and len(others[0]) > 1:
        examples = listed(series[0] for series in (most, *others))
        logger.warning("%s: reading images named like %s as one sequence", folder, examples)
    if len({file.stem for file in files}) < len(files):
        kinds = " and ".join(sorted({file.suffix for file in files}))
        raise InputError(f"{folder}: frames are here twice, as {kinds}; keep one kind")
    return files
