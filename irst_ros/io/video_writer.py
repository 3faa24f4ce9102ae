"""Writes colour pictures as a video."""

from pathlib import Path

import cv2

from irst_ros.arrays import Array
from irst_ros.errors import InputError

CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


class VideoWriter:
    def __init__(self, path: Path, fps: float) -> None:
        if path.suffix.lower() not in CODECS:
            raise InputError(f"{path}: a video's name must end in one of {', '.join(CODECS)}")
        self._path, self._fps = path, fps
        self._writer: cv2.VideoWriter | None = None

    def write(self, picture: Array) -> None:
        """A picture of another size is scaled to the first one's."""
        if self._writer is None:
            self._size = picture.shape[1::-1]
            codec = cv2.VideoWriter.fourcc(*CODECS[self._path.suffix.lower()])
            self._writer = cv2.VideoWriter(str(self._path.resolve()), codec, self._fps, self._size)
            if not self._writer.isOpened():
                raise InputError(f"{self._path}: cannot write a video there")
        self._writer.write(cv2.resize(picture, self._size))

    def close(self) -> None:
        if self._writer is not None:
            self._writer.release()
