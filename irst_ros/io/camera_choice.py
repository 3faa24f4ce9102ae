"""Keeps to one camera where several share a topic, since a mix of their frames shows nothing."""

import logging
import math
from typing import Any

from irst_ros.locating.headers import camera_name

logger = logging.getLogger(__name__)

# Seconds of silence after which another camera takes over. One that has sent beside the chosen
# camera waits longer, so that a shutter's pause does not hand the topic to it.
SUCCESSOR_SECONDS, RIVAL_SECONDS = 1.0, 5.0


class CameraChoice:
    """It takes the first camera that it hears, and tells cameras apart by their frame_id."""

    def __init__(self, topic: str) -> None:
        self.switches = 0
        self._topic = topic
        self._name, self._size, self._heard = "", (0, 0), -math.inf
        self._other: str | None = None
        self._has_rival = False

    def accepts(self, message: Any, seconds: float, by_size: bool = False) -> bool:
        """`by_size` also tells cameras apart by their images' size, which one may change."""
        name = camera_name(message.header)
        size = getattr(message, "width", 0), getattr(message, "height", 0)
        if name != self._name or (by_size and size != self._size):
            if seconds - self._heard < (RIVAL_SECONDS if self._has_rival else SUCCESSOR_SECONDS):
                self._other = name
                return False
            if math.isfinite(self._heard):
                self.switches += 1
                logger.info("%s now comes from the camera '%s'", self._topic, name)
            self._other, self._has_rival = None, False
        elif self._other is not None and not self._has_rival:
            self._has_rival = True
            logger.warning(
                "two cameras share %s: using '%s' and ignoring '%s'. Give each its own topic",
                *(self._topic, name, self._other),
            )
        self._name, self._size, self._heard = name, size, seconds
        return True
