"""Frames from videos, image folders and bags."""

import itertools
import logging
from collections.abc import Iterator
from pathlib import Path

import cv2

from irst_ros.errors import InputError
from irst_ros.imaging.image_files import read_image
from irst_ros.imaging.intensity import check_size
from irst_ros.io.frame import DEFAULT_FPS, Frame, Sequence
from irst_ros.io.paths import IMAGE_SUFFIXES, files_in, is_bag, numbers_in
from irst_ros.settings import CameraSettings

logger = logging.getLogger(__name__)

GREY_16 = int.from_bytes(b"Y1\x00\x10", "little")


class ImageFolder:
    """Images in numeric order. A frame's number is the last number in its file's name."""

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        self.fps = fps or DEFAULT_FPS
        self.files = files_in(path, IMAGE_SUFFIXES)
        if not self.files:
            raise InputError(f"{path}: no images here ({', '.join(sorted(IMAGE_SUFFIXES))})")
        self.length = len(self.files)
        self.numbers = [(numbers_in(file) or [-1])[-1] for file in self.files]
        if not all(a < b for a, b in itertools.pairwise([-1, *self.numbers])):
            self.numbers = list(range(self.length))

    def __iter__(self) -> Iterator[Frame]:
        for position, (number, file) in enumerate(zip(self.numbers, self.files, strict=True)):
            yield Frame(number, position / self.fps, read_image(file))


class Video:
    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        self.files = [path]
        self.numbers: list[int] = []
        capture = self._open()
        try:
            check_size(
                int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)),
                int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)),
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self.fps = fps or capture.get(cv2.CAP_PROP_FPS) or DEFAULT_FPS
        self.length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)

    def __iter__(self) -> Iterator[Frame]:
        capture = self._open()
        for number in itertools.count():
            found, image = capture.read()
            if not found:
                if number == 0:
                    raise InputError(f"{self.path}: no frame of this video can be decoded")
                if number < 0.9 * self.length:
                    logger.warning(
                        "%s ends after %d of its %d frames", self.path, number, self.length
                    )
                return
            yield Frame(number, number / self.fps, image)

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_FFMPEG)
        if not capture.isOpened():
            raise InputError(f"{self.path}: not a video that OpenCV can read")
        # Left alone, OpenCV cuts 16-bit grey to 8 bits, and a raw thermal scene to a few levels.
        is_deep = capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) == GREY_16
        if is_deep and not capture.set(cv2.CAP_PROP_CONVERT_RGB, 0):
            raise InputError(
                f"{self.path}: OpenCV {cv2.__version__} would cut this 16-bit video to 8 bits;"
                " make images of it with `ffmpeg -i VIDEO -start_number 0 FOLDER/%d.png`"
            )
        return capture


def open_sequence(
    path: Path, fps: float | None = None, topic: str = "", camera: CameraSettings | None = None
) -> Sequence:
    """`fps` times a video or a folder. `topic` and `camera` are for a bag."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if is_bag(path):
        from irst_ros.io.bags.frames import Bag  # rosbags takes a while to import

        return Bag(path, topic, camera)
    return ImageFolder(path, fps) if path.is_dir() else Video(path, fps)
