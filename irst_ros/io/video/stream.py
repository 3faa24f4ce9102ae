"""Frames from a camera's RTSP stream: always the newest, and it reconnects when needed."""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import av

from irst_ros.errors import InputError
from irst_ros.io.frame import DEFAULT_FPS, Frame
from irst_ros.io.video.address import StreamAddress
from irst_ros.io.video.file import LENIENT
from irst_ros.io.video.pixels import VideoPixels

logger = logging.getLogger(__name__)

# Over UDP a lost packet smears the image, and the smears look like targets.
OPTIONS = {"rtsp_transport": "tcp", "allowed_media_types": "video", "analyzeduration": "500000"}
OPENING_SECONDS, SILENT_SECONDS = 10.0, 5.0
FIRST_PAUSE, MAX_PAUSE = 0.25, 4.0
MAX_DELAY = 2.0
"""Seconds. A frame with a longer delay is stale, or the camera's clock has jumped."""
REFUSALS = (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError)


class _Refused(InputError):
    """A refused login. It is not retried, because some cameras would lock the account."""


class Stream:
    """Iterate over it only once. Frames are numbered as they arrive, so skipped ones leave gaps.

    Timestamps are this machine's time, with the camera's own intervals. The stream ends `seconds`
    after the first frame, or when `stopping` is set. An unreachable camera at the start is an
    error, unless `awaited` is true.
    """

    def __init__(
        self,
        address: StreamAddress,
        seconds: float = math.inf,
        stopping: threading.Event | None = None,
        awaited: bool = False,
    ) -> None:
        self.path, self.length = Path(address.shown), 0
        self.files: list[Path] = []
        self.numbers: list[int] = []
        self._address, self._seconds = address, seconds
        self._stopping = stopping or threading.Event()
        self._arrival = threading.Condition()
        self._newest: tuple[int, float, av.VideoFrame] | None = None
        # Unlike the time of day, this clock never steps back.
        self._epoch = time.time() - time.monotonic()
        self._container = self._connect_with_retries() if awaited else self._connect()
        rate = self._container and self._container.streams.video[0].guessed_rate
        self.fps = float(rate) if rate and 1 <= rate <= 240 else DEFAULT_FPS

    def now(self) -> float:
        """The present time, on the clock of the timestamps."""
        return self._epoch + time.monotonic()

    def __iter__(self) -> Generator[Frame, None, None]:
        pixels, end = VideoPixels(), math.inf
        reader = threading.Thread(target=self._read, daemon=True)
        reader.start()
        try:
            while reader.is_alive() and not self._stopping.is_set() and self.now() < end:
                with self._arrival:
                    self._arrival.wait_for(lambda: self._newest, 0.2)
                    newest, self._newest = self._newest, None
                if newest is not None:
                    number, stamp, picture = newest
                    end = min(end, self.now() + self._seconds)
                    yield Frame(number, stamp, pixels(picture))
            if not self._stopping.is_set() and self.now() < end:
                raise InputError(f"{self._address.shown}: reading the stream failed")
        finally:
            self._stopping.set()
            reader.join(1)

    def _connect(self) -> Any:
        shown, timeout = self._address.shown, (OPENING_SECONDS, SILENT_SECONDS)
        try:
            container = av.open(self._address.secret, options=OPTIONS, timeout=timeout, **LENIENT)
        # FFmpeg's errors hold the whole address, so none is passed on.
        except REFUSALS:
            raise _Refused(f"{shown}: the camera refuses this user or password") from None
        except av.FFmpegError as error:
            raise InputError(f"{shown}: cannot open the stream: {_cause(error)}") from None
        if not container.streams.video or container.streams.video[0].codec_context is None:
            container.close()
            raise InputError(f"{shown}: the stream has no video that FFmpeg can decode")
        return container

    def _connect_with_retries(self, has_worked: bool = False) -> Any:
        """A connection, or None once stopped."""
        pause, last_error = FIRST_PAUSE, ""
        while not self._stopping.wait(pause):
            try:
                return self._connect()
            except InputError as error:
                if isinstance(error, _Refused) and not has_worked:
                    raise
                if str(error) != last_error:
                    logger.warning("%s; trying again until it works", error)
                last_error = str(error)
            pause = min(2 * pause, MAX_PAUSE)
        return None

    def _read(self) -> None:
        """Decodes every frame, even those that are skipped, because later frames depend on them."""
        number, stamp, container = 0, 0.0, self._container
        while container is not None:
            cause = "it ended"
            try:
                with container:
                    for taken, picture in self._stamped(container):
                        stamp = max(taken, stamp + 0.001)
                        with self._arrival:
                            self._newest = number, stamp, picture
                            self._arrival.notify()
                        number += 1
            except av.FFmpegError as error:
                cause = _cause(error)
            if self._stopping.is_set():
                return
            logger.warning("%s: lost the stream: %s; reconnecting", self._address.shown, cause)
            if (container := self._connect_with_retries(has_worked=True)) is not None:
                logger.info("%s: connected again", self._address.shown)

    def _stamped(self, container: Any) -> Iterator[tuple[float, av.VideoFrame]]:
        """Maps the camera's clock to ours, using the frame with the least delay."""
        offset, stream = math.inf, container.streams.video[0]
        for packet in container.demux(stream):
            if self._stopping.is_set():
                return
            with contextlib.suppress(av.FFmpegError):  # a damaged packet costs only its frame
                for picture in packet.decode():
                    now = self.now()
                    if picture.time is None:
                        yield now, picture
                        continue
                    if not 0 <= (delay := now - (picture.time + offset)) <= MAX_DELAY:
                        offset = now - picture.time
                    if delay <= MAX_DELAY:
                        yield picture.time + offset, picture


def _cause(error: av.FFmpegError) -> str:
    return "no answer" if isinstance(error, av.error.ExitError) else str(error.strerror)
