"""Stand-in for message_filters: a cache that is fed by hand."""

from collections import deque
from typing import Any

from rclpy.time import Time


class SimpleFilter:
    pass


class Cache:
    def __init__(self, f: SimpleFilter, cache_size: int = 1) -> None:
        self._entries: deque[tuple[Time, Any]] = deque(maxlen=cache_size)

    def add(self, msg: Any) -> None:
        self._entries.append((Time.from_msg(msg.header.stamp), msg))

    def getElemBeforeTime(self, stamp: Time) -> Any:
        return next((msg for time, msg in reversed(self._entries) if time <= stamp), None)

    def getElemAfterTime(self, stamp: Time) -> Any:
        return next((msg for time, msg in self._entries if time >= stamp), None)
