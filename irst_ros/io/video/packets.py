"""Decodes a topic of H.264 or H.265 packets, whether rclpy or a bag delivered them."""

import itertools
from typing import Any, Generic, TypeVar

import av

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.intensity import MAX_PIXELS
from irst_ros.io.image_messages import codec_of
from irst_ros.io.video.pixels import VideoPixels

Tag = TypeVar("Tag")

MAX_DELAY = 64
"""A packet that has given no image after this many more packets is dropped."""


class PacketDecoder(Generic[Tag]):
    """Use one per topic, and give it every message in order, because frames depend on each other.

    Each message holds one frame in Annex B format. Images are returned in display order, each with
    the tag of its own message. Only a stream with B-frames is delayed.
    """

    def __init__(self) -> None:
        self._context: Any = None
        self._pixels = VideoPixels()
        self._tags: dict[int, Tag] = {}
        self._numbers = itertools.count()
        self._packets_without_picture = 0

    def decode(self, message: Any, tag: Tag) -> list[tuple[Tag, Array]]:
        """The images that this message completes. After an InputError, decoding can go on."""
        codec = codec_of(message)
        if self._context is None or self._context.name != codec:
            self._context = av.CodecContext.create(codec, "r")
            self._context.thread_count = 1
            self._context.options = {"max_pixels": str(MAX_PIXELS)}
        if not len(message.data):  # FFmpeg would take it for the end of the stream
            raise InputError(f"a packet of {codec} video is empty")
        packet = av.Packet(bytes(message.data))
        packet.pts = number = next(self._numbers)
        self._tags[number] = tag
        self._tags.pop(number - MAX_DELAY, None)
        pictures = self._pictures(packet)
        self._packets_without_picture = 0 if pictures else self._packets_without_picture + 1
        if self._packets_without_picture > MAX_DELAY:
            raise InputError(f"the {codec} video gives no images until it sends a key frame")
        return pictures

    def flush(self) -> list[tuple[Tag, Array]]:
        """The images that are still held back, at the end of a recording."""
        pictures = [] if self._context is None else self._pictures(None)
        self._context = None
        return pictures

    def _pictures(self, packet: av.Packet | None) -> list[tuple[Tag, Array]]:
        try:
            frames = self._context.decode(packet)
        except av.FFmpegError as error:
            raise InputError(
                f"a packet of {self._context.name} video is damaged, or came before a key frame"
            ) from error
        return [(self._tags.pop(f.pts), self._pixels(f)) for f in frames if f.pts in self._tags]
