"""Frames from videos, image folders and bags."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.imaging.image_files import read_image
from irst_ros.io.frame import DEFAULT_FPS, Frame, Sequence
from irst_ros.io.paths import IMAGE_SUFFIXES, files_in, is_bag, numbers_in
from irst_ros.io.video import Video
from irst_ros.settings import CameraSettings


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
