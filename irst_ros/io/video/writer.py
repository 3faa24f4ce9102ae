"""Writes colour images as a video, which can be played even if the writer is killed."""

import contextlib
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.io.timeline import Timeline
from irst_ros.io.video.file import open_video

# An MP4 is written in fragments of half a second, and gets its usual index when it is closed.
MP4 = {"movflags": "hybrid_fragmented", "frag_duration": "500000"}
CONTAINER_OPTIONS = {".mp4": MP4, ".mov": MP4, ".mkv": {"cluster_time_limit": "500"}, ".avi": {}}
H264 = {"preset": "veryfast", "tune": "zerolatency", "crf": "18", "g": "60"}
TICK = Fraction(1, 90_000)
SIGNATURE = "Annotated by irst as "


def tag_for(path: Path) -> str:
    return ascii(path.name)


def annotated_name(path: Path) -> str:
    """The tag of the name under which `VideoWriter` wrote it; empty for any other file."""
    with contextlib.suppress(InputError), open_video(path) as container:
        tags = {key.lower(): value for key, value in container.metadata.items()}
        return tags.get("comment", "").partition(SIGNATURE)[2]
    return ""


class VideoWriter:
    def __init__(self, path: Path, fps: float) -> None:
        if path.suffix.lower() not in CONTAINER_OPTIONS:
            suffixes = ", ".join(CONTAINER_OPTIONS)
            raise InputError(f"{path}: a video's name must end in one of {suffixes}")
        self._path, self._rate = path, Fraction(fps).limit_denominator(1001)
        self._container: Any = None
        self._timeline, self._count, self._ticks = Timeline(), 0, -1

    def write(self, picture: Array, stamp: float | None = None) -> None:
        """Without timestamps the images come at `fps`. Each is scaled to the first one's size."""
        with self._errors_explained():
            if self._container is None:
                self._open(*picture.shape[1::-1])
            # Browsers need 4:2:0 colour, and that needs even sides.
            extra = (0, self._size[1] % 2, 0, self._size[0] % 2)
            even = cv2.copyMakeBorder(cv2.resize(picture, self._size), *extra, cv2.BORDER_REPLICATE)
            frame = av.VideoFrame.from_ndarray(even, "bgr24")  # type: ignore[arg-type]
            seconds = self._count / self._rate if stamp is None else self._timeline.place(stamp)
            frame.time_base = self._tick
            frame.pts = self._ticks = max(round(seconds / self._tick), self._ticks + 1)
            self._count += 1
            self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._container is not None:
            container, self._container = self._container, None
            with self._errors_explained(), container:
                container.mux(self._stream.encode(None))

    def _open(self, width: int, height: int) -> None:
        suffix = self._path.suffix.lower()
        options = CONTAINER_OPTIONS[suffix] | {"flush_packets": "1"}
        self._size, self._tick = (width, height), 1 / self._rate if suffix == ".avi" else TICK
        container = av.open(str(self._path.absolute()), "w", container_options=options)
        container.metadata["comment"] = SIGNATURE + tag_for(self._path)
        self._stream: Any = container.add_stream("libx264", self._rate, H264)
        codec = self._stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2
        codec.pix_fmt, codec.time_base = "yuv420p", self._tick
        self._container = container

    @contextlib.contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise InputError(f"{self._path}: cannot write the video: {error.strerror}") from error
