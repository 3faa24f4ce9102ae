"""Uses one camera where several share a topic, because mixed frames give wrong tracks."""

import logging
import math
from typing import Any

from irst_ros.errors import InputError
from irst_ros.locating.headers import camera_name

logger = logging.getLogger(__name__)

# Seconds of silence after which another camera takes over. The longer time applies once both have
# been sending, so that a shutter calibration does not switch the camera.
TAKEOVER_SECONDS, SHARED_TAKEOVER_SECONDS = 1.0, 5.0
MIN_LEAD = 3
"""Sequence numbers separate two cameras only if one has sent this many more messages."""


class CameraSelector:
    """Distinguishes cameras by frame_id and image size, and uses the first one that publishes.

    If both are equal, it uses the camera with the higher middleware sequence number, which counts a
    publisher's messages.
    """

    def __init__(self, topic: str) -> None:
        self.switches = 0
        """It rises whenever the next accepted frame may come from another camera."""
        self._topic = topic
        self._name, self._size, self._last_heard = "", (0, 0), -math.inf
        self._number: int | None = None
        self._ignored_name: str | None = None
        self._both_send = False
        self._ambiguous_until = -math.inf

    def accepts(
        self, message: Any, seconds: float, publishers: int = 1, number: int | None = None
    ) -> bool:
        """`number` is the sequence number. Raises InputError while cameras cannot be told apart."""
        name = camera_name(message.header)
        size = getattr(message, "width", 0), getattr(message, "height", 0)
        # A single publisher may change its image size, and may restart its count.
        is_same = name == self._name and (publishers <= 1 or size == self._size)
        if is_same and publishers > 1 and number is not None and self._number is not None:
            is_same = self._is_ahead(number - self._number, seconds)
        if is_same:
            self._warn_once_both_send()
        elif not self._takes_over(name, seconds):
            return False
        self._name, self._size, self._number, self._last_heard = name, size, number, seconds
        if seconds < self._ambiguous_until:
            raise InputError(
                "two cameras with the same frame_id and size share the topic, and their frames"
                " cannot be told apart; give each camera its own topic"
            )
        return True

    def _is_ahead(self, step: int, seconds: float) -> bool:
        if -MIN_LEAD < step <= 0:
            self._ambiguous_until = seconds + TAKEOVER_SECONDS
            self.switches += 1
        elif step > MIN_LEAD:  # the camera with the higher count has just appeared
            self.switches += 1
        return step > 0

    def _takes_over(self, name: str, seconds: float) -> bool:
        wait = SHARED_TAKEOVER_SECONDS if self._both_send else TAKEOVER_SECONDS
        if seconds - self._last_heard < wait:
            self._ignored_name = name
            return False
        if math.isfinite(self._last_heard):
            self.switches += 1
            logger.info("%s now comes from the camera '%s'", self._topic, name)
        self._ignored_name, self._both_send = None, False
        return True

    def _warn_once_both_send(self) -> None:
        if self._ignored_name is not None and not self._both_send:
            self._both_send = True
            logger.warning(
                "two cameras share %s: using '%s' and ignoring '%s'. Give each its own topic",
                *(self._topic, self._name, self._ignored_name),
            )
