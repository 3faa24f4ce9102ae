"""Frames from a video file."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np

from irst_ros.errors import InputError
from irst_ros.imaging.intensity import check_size
from irst_ros.io.frame import DEFAULT_FPS, Frame
from irst_ros.io.video.pixels import VideoPixels

logger = logging.getLogger(__name__)

# Cameras write tags in any encoding, and until version 19 PyAV fails on those unless told not to.
LENIENT: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def open_video(path: Path) -> Any:
    """A container with at least one video stream."""
    try:
        container = av.open(str(path.resolve()), **LENIENT)
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a video that FFmpeg can read: {error.strerror}") from error
    if not container.streams.video or container.streams.best("video").codec_context is None:
        container.close()
        raise InputError(f"{path}: not a video that FFmpeg can read: it has no video stream")
    return container


class Video:
    """Frames keep their own timestamps, counted from the first, unless `fps` replaces them."""

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        self.files = [path]
        self.numbers: list[int] = []
        self._has_own_stamps = not fps
        with open_video(path) as container:
            stream = container.streams.best("video")
            try:
                check_size(stream.codec_context.width, stream.codec_context.height)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
            self._rate = float(stream.guessed_rate or DEFAULT_FPS)
            self._seconds = (container.duration or 0) / av.time_base
            self._stated_length = stream.frames
        self.fps = fps or self._rate
        self.length = self._stated_length or round(self._seconds * self._rate)

    def __iter__(self) -> Iterator[Frame]:
        pixels, decoding = VideoPixels(), _Decoding()
        count, last_number, last_time, is_steady = 0, 0, None, True
        elapsed: Any = 0  # a fraction, so that no rounding adds up
        with open_video(self.path) as container:
            for number, time, frame in decoding.frames(container):
                if count:
                    is_known = None not in (time, last_time) and time > last_time
                    elapsed += time - last_time if is_known else (number - last_number) / self._rate
                count, last_number, last_time = count + 1, number, time
                # Damage can hide how many packets were lost. At a constant frame rate, the time
                # shows it.
                due = round(elapsed * self._rate)
                is_steady = is_steady and (decoding.is_damaged or number == due)
                number = max(number, due) if is_steady else number
                # Phones store the image as the sensor saw it, with a rotation to apply.
                image = np.ascontiguousarray(np.rot90(pixels(frame), round(frame.rotation / 90)))
                stamp = float(elapsed) if self._has_own_stamps else number / self.fps
                yield Frame(number, stamp, image)
        if not count:
            raise InputError(f"{self.path}: no frame of this video can be decoded")
        if decoding.is_damaged:
            logger.warning("%s is damaged; read %d of its %d frames", self.path, count, self.length)
        elif count < 0.9 * self.length and elapsed + 1 / self._rate < 0.9 * self._seconds:
            logger.warning("%s ends after %d of its %d frames", self.path, count, self.length)


class _Decoding:
    """Skips damaged packets. A lost frame still uses its number, so that labels stay aligned."""

    def __init__(self) -> None:
        self.is_damaged = False

    def frames(self, container: Any) -> Iterator[tuple[int, Any, av.VideoFrame]]:
        """Each frame, with its number and its time in seconds, if it has one."""
        stream = container.streams.best("video")
        stream.codec_context.thread_count = 1  # more threads lose good frames beside a bad one
        is_avi = container.format.name == "avi"  # which stores only the order of decoding
        number, waiting, has_begun = -1, [], False
        for packet in self._packets(container, stream):
            has_begun = has_begun or packet is None or packet.is_keyframe
            is_timed = packet is not None and packet.pts is not None and not is_avi
            if has_begun and is_timed and not packet.is_discard:
                waiting.append(packet.pts)
            try:
                frames = stream.codec_context.decode(packet)
            except av.FFmpegError:
                self.is_damaged |= has_begun
                number += has_begun and not is_timed
                continue
            for frame in frames:
                self.is_damaged |= frame.is_corrupt
                ticks = frame.dts if is_avi else frame.pts
                if ticks is not None and not is_avi:
                    # In an undamaged file too, some packets give no frame: interlaced fields.
                    if self.is_damaged and ticks not in waiting:
                        continue  # it is out of order, and was counted as lost
                    number += self.is_damaged * sum(pts < ticks for pts in waiting)
                    waiting = [pts for pts in waiting if pts > ticks]
                number += 1
                yield number, None if ticks is None else ticks * stream.time_base, frame

    def _packets(self, container: Any, stream: Any) -> Iterator[Any]:
        """The last item is None, which flushes the decoder."""
        try:
            yield from (packet for packet in container.demux(stream) if packet.size)
        except av.FFmpegError:
            self.is_damaged = True
        yield None
